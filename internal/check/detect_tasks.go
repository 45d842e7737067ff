package check

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// This file finds the checks of task runners, which may test any language.

func justRecipe(name string) func(folder) (finding, error) {
	return func(f folder) (finding, error) {
		for _, file := range justfiles(f) {
			content, err := f.read(file)
			if r, ok := justRecipes(content)[name]; err != nil || (ok && !r.wantsArguments) {
				return found("just "+name, f.shown(file)+" has a "+name+" recipe"), err
			}
		}
		return finding{}, nil
	}
}

func detectMake(f folder) (finding, error) {
	file := f.first(makefiles...)
	rules, _, err := makeRules(f, file)
	if _, ok := rules["test"]; !ok {
		return finding{}, err
	}
	return found("make test", f.shown(file)+" has a test target"), nil
}

func taskfile(f folder) string { return f.first(strings.Fields(taskMarkers)...) }

func taskfileTask(name string) func(folder) (finding, error) {
	return func(f folder) (finding, error) {
		tasks, err := taskfileRecipes(f)
		if tasks[name] == nil {
			return finding{}, err
		}
		program := "task"
		// Some systems give that name to another program, and call this one go-task.
		if f.installed("go-task") && !f.installed("task") {
			program = "go-task"
		}
		// Without --force, a task whose sources look unchanged is skipped, and passes.
		return found(program+" --force "+name, f.shown(taskfile(f))+" has a "+name+" task"), nil
	}
}

// taskfileRecipes returns the tasks of f's Taskfile, if it has one.
func taskfileRecipes(f folder) (map[string]*recipe, error) {
	content, err := f.read(taskfile(f))
	if err != nil {
		return nil, err
	}
	var file struct {
		Tasks map[string]any `yaml:"tasks"`
	}
	if err := yaml.Unmarshal([]byte(content), &file); err != nil {
		return nil, fmt.Errorf("%s: %w", f.shown(taskfile(f)), err)
	}
	recipes := map[string]*recipe{}
	for name, task := range file.Tasks {
		recipes[name] = &recipe{}
		recipes[name].addTask(task)
	}
	return recipes, nil
}

// addTask adds a task of a Taskfile, or a part of one. Each may be written as a line, a list or a set of keys.
func (r *recipe) addTask(task any) {
	switch task := task.(type) {
	case string:
		r.lines = append(r.lines, task)
	case []any:
		for _, part := range task {
			r.addTask(part)
		}
	case map[string]any:
		var before recipe
		before.addTask(task["deps"])
		before.addTask(task["task"])
		r.needs = append(r.needs, before.lines...)
		r.needs = append(r.needs, before.needs...)
		r.addTask(task["cmd"])
		r.addTask(task["cmds"])
	}
}
