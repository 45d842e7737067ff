package team

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// TaskLimit is the most tasks that one plan may have.
const TaskLimit = 100

// Plan is the file that says what a team does.
type Plan struct {
	Goal string `yaml:"goal,omitempty"`
	// Checks replace the project's own, for the combined result.
	Checks yamlfile.Strings `yaml:"checks,omitempty"`
	Review Delegate         `yaml:"review,omitempty"`
	Tasks  []Task           `yaml:"tasks"`
}

// Delegate says who does a task or the review. A zero field leaves the choice to the flags, the role and the settings.
type Delegate struct {
	Role    string `yaml:"role,omitempty"`
	Engine  string `yaml:"engine,omitempty"`
	Model   string `yaml:"model,omitempty"`
	Effort  string `yaml:"effort,omitempty"`
	Command string `yaml:"command,omitempty"`
}

// Outline is the part of a task that a decomposer may write.
type Outline struct {
	ID    string           `yaml:"id"`
	Task  string           `yaml:"task,omitempty"`
	Scope yamlfile.Strings `yaml:"scope,omitempty"`
	After yamlfile.Strings `yaml:"after,omitempty"`
	// DependsOn is After, as many spell it.
	DependsOn yamlfile.Strings `yaml:"depends_on,omitempty"`
}

// Task is one run's worth of work.
type Task struct {
	Outline  `yaml:",inline"`
	Delegate `yaml:",inline"`
	// Checks must pass on this task's patch, and again on the combined result.
	Checks yamlfile.Strings `yaml:"checks,omitempty"`
}

// readPlan reads a plan that the user answers for.
func readPlan(path string) (Plan, error) {
	var p Plan
	if err := yamlfile.Read(path, &p); err != nil {
		return p, err
	}
	p.normalize()
	if err := p.validate(); err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// readProposal reads a decomposer's plan, which chooses no shell line, engine or role. It also returns the keys that it left out.
func readProposal(source string) (p Plan, dropped []string, err error) {
	var proposal struct {
		Tasks []struct {
			Outline Outline        `yaml:",inline"`
			Others  map[string]any `yaml:",inline"`
		} `yaml:"tasks"`
		Others map[string]any `yaml:",inline"`
	}
	if len(source) > yamlfile.Limit/2 {
		return p, nil, fmt.Errorf("it is longer than the limit of %d bytes", yamlfile.Limit/2)
	}
	if err := yamlfile.Decode(source, &proposal); err != nil {
		return p, nil, err
	}
	others := map[string]any{}
	maps.Copy(others, proposal.Others)
	for _, t := range proposal.Tasks {
		p.Tasks = append(p.Tasks, Task{Outline: t.Outline})
		maps.Copy(others, t.Others)
	}
	delete(others, "goal")
	p.normalize()
	return p, slices.Sorted(maps.Keys(others)), p.validate()
}

// normalize gives ids one spelling, and folds DependsOn into After.
func (p *Plan) normalize() {
	fold := func(id string) string { return strings.ToLower(strings.TrimSpace(id)) }
	for i := range p.Tasks {
		task := &p.Tasks[i]
		task.ID = fold(task.ID)
		task.Task = strings.TrimSpace(task.Task)
		task.After = slices.Concat(task.After, task.DependsOn)
		task.DependsOn = nil
		for n, id := range task.After {
			task.After[n] = fold(id)
		}
	}
}

// validate says what is wrong with a normalized plan, if anything.
func (p Plan) validate() error {
	if len(p.Tasks) == 0 {
		return errors.New("the plan has no tasks: list them under tasks, each with an id and a task")
	}
	if len(p.Tasks) > TaskLimit {
		return fmt.Errorf("the plan has %d tasks, and the limit is %d: merge some, or split the goal", len(p.Tasks), TaskLimit)
	}
	after := map[string][]string{}
	for i, task := range p.Tasks {
		_, taken := after[task.ID]
		switch {
		case !role.ValidName(task.ID):
			return fmt.Errorf("task %d cannot have the id %q: give it one word of letters, digits and dashes", i+1, text.Line(task.ID, 80))
		case taken:
			return fmt.Errorf("two tasks have the id %s: rename one", task.ID)
		case task.Task == "" && task.Command == "" && task.Role == "":
			return fmt.Errorf("task %s does not say what to do: give it a task", task.ID)
		}
		after[task.ID] = task.After
	}
	return p.checkOrder(after)
}

// checkOrder refuses a cycle, and a task that comes after one which does not exist. The map has each task's After by its id.
func (p Plan) checkOrder(after map[string][]string) error {
	sound := map[string]bool{}
	var visit func(id string, path []string) error
	visit = func(id string, path []string) error {
		if i := slices.Index(path, id); i >= 0 {
			return fmt.Errorf("tasks wait for each other in a cycle (%s after %s): remove one of those", strings.Join(path[i:], " after "), id)
		}
		for _, other := range after[id] {
			if _, exists := after[other]; !exists {
				known := text.List(slices.Sorted(maps.Keys(after)), 20)
				return fmt.Errorf("task %s comes after %q, and no task has that id: use one of %s", id, text.Line(other, 80), known)
			}
			if !sound[other] {
				if err := visit(other, append(path, id)); err != nil {
					return err
				}
			}
		}
		sound[id] = true
		return nil
	}
	for _, t := range p.Tasks {
		if err := visit(t.ID, nil); err != nil {
			return err
		}
	}
	return nil
}

const planHeading = `# A plan for "locum team". Edit it and run the team again: only what changed is redone.
# A task takes id, task, scope, after, checks, role, engine, model, effort and command.
`

// YAML is the plan as its file has it.
func (p Plan) YAML() (string, error) {
	body, err := yaml.Dump(p, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false))
	return planHeading + string(body), err
}
