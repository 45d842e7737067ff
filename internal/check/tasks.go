package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// task is a named script, target or recipe that a command starts.
type task struct {
	name     string
	language language
	// body holds its lines, with those of the tasks that it needs or names.
	body string
}

// otherRecipes matches an option, in one word with its value, that takes a runner to the tasks of another file.
var otherRecipes = text.Pattern(`^(-[Cf].|--([\w-]*(dir|directory|file)|config)=)`)

// taskOf returns the task that a command starts, if the command does nothing else and the project defines that task.
func taskOf(f folder, words []string) (task, bool) {
	recipes, l := recipesOf(f, words[0])
	if l != javaScript && slices.ContainsFunc(words, otherRecipes().MatchString) {
		return task{}, false
	}
	if l == javaScript {
		rest := withoutMembers(words)
		if len(rest) < len(words) || slices.ContainsFunc(words, eachPackage().MatchString) {
			recipes = workspaceScripts(f)
		}
		words = rest
	}
	names := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-") || slices.Contains([]string{"run", "run-script", "task"}, word)
	})
	if len(names) != 1 {
		return task{}, false
	}
	if recipes[names[0]] == nil {
		return task{}, false
	}
	return task{name: names[0], language: l, body: bodyOf(recipes, names[0])}, true
}

// memberFlags are the words after which each package manager takes the members of a workspace to run a script in.
var memberFlags = map[string][]string{
	"npm":  {"-w", "--workspace", "--prefix"},
	"pnpm": {"-F", "--filter", "-C", "--dir"},
	"yarn": {"workspace", "--cwd"},
	"bun":  {"-F", "--filter", "--cwd"},
}

// withoutMembers returns a package manager's command without the words that pick members of a workspace.
func withoutMembers(words []string) []string {
	var rest []string
	for i := 0; i < len(words); i++ {
		flag, _, hasValue := strings.Cut(words[i], "=")
		switch {
		case !slices.Contains(memberFlags[words[0]], flag):
			rest = append(rest, words[i])
		case !hasValue:
			i++
		}
	}
	return rest
}

// recipesOf returns the tasks that a program can start in f. What cannot be read has a note from its own detector.
func recipesOf(f folder, program string) (map[string]*recipe, language) {
	switch program {
	case "npm", "pnpm", "yarn", "bun":
		return scriptRecipes(f.nodePackage().scripts()), javaScript
	case "deno":
		config, _ := f.readJSON(denoFile(f))
		return scriptRecipes(member(config, "tasks")), javaScript
	case "composer":
		manifest, _ := f.readJSON("composer.json")
		return scriptRecipes(member(manifest, "scripts")), php
	case "make":
		rules, _, _ := makeRules(f, f.first(makefiles...))
		return rules, anyLanguage
	case "just":
		return justRecipes(f.peek(f.first(justfiles(f)...))), anyLanguage
	case "task", "go-task":
		tasks, _ := taskfileRecipes(f)
		return tasks, anyLanguage
	}
	return nil, anyLanguage
}

// scriptRecipes reads the scripts of a JSON manifest. Each is a line, a list of lines, or an object with a command.
func scriptRecipes(scripts map[string]any) map[string]*recipe {
	recipes := map[string]*recipe{}
	for name, script := range scripts {
		r := &recipe{needs: []string{"pre" + name, "post" + name}}
		r.addTask(script)
		if object, ok := script.(map[string]any); ok {
			r.addTask(object["command"])
		}
		recipes[name] = r
	}
	return recipes
}

// workspaceScripts returns the scripts of all the packages in and below f. Those of the same name are joined.
func workspaceScripts(f folder) map[string]*recipe {
	all := map[string]*recipe{}
	for _, dir := range f.packages {
		if !isWithin(dir, f.dir) {
			continue
		}
		inner := f
		inner.dir = dir
		for name, r := range scriptRecipes(inner.nodePackage().scripts()) {
			if earlier := all[name]; earlier != nil {
				r.lines = append(r.lines, earlier.lines...)
			}
			all[name] = r
		}
	}
	return all
}

// bodyOf joins the lines of a task, and of every task that it needs or that one of those lines may start.
func bodyOf(recipes map[string]*recipe, name string) string {
	var body []string
	seen := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		r := recipes[queue[0]]
		if r == nil || seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		queue = append(queue, r.needs...)
		body = append(body, r.lines...)
		for _, line := range r.lines {
			queue = append(queue, strings.Fields(strings.ReplaceAll(line, "@", " "))...)
		}
	}
	return strings.Join(body, "\n")
}

// isGate reports whether a task is named like a gate. To make, "check" means the tests, and "format" may well rewrite files.
func (t task) isGate() bool {
	if !gateTask().MatchString(t.name) || (t.name == "check" && t.language == anyLanguage) {
		return false
	}
	return !formatTask().MatchString(t.name) || onlyChecks().MatchString(t.name+" "+t.body)
}

// harmless reports whether the task may run unasked. line is the command that starts it in f.
func (t task) harmless(f folder, line string) bool {
	return !changesThings().MatchString(t.body) && !delivers(f, line)
}
