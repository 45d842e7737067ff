package team

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func planFrom(t *testing.T, source string) (Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return readPlan(path)
}

func TestABadPlanSaysWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ tasks, want string }{
		{"", "the plan has no tasks"},
		{strings.Repeat("{id: a, task: x},", TaskLimit+1), "101 tasks, and the limit is 100"},
		{"{task: x}", `task 1 cannot have the id ""`},
		{"{id: ../a, task: x}", `task 1 cannot have the id "../a"`},
		{"{id: a, task: x}, {id: A, task: y}", "two tasks have the id a"},
		{"{id: a, task: ' '}", "task a does not say what to do"},
		{"{id: a, task: x, after: b}", `task a comes after "b", and no task has that id`},
		{"{id: a, task: x, after: a}", "cycle (a after a)"},
		{"{id: a, task: x, after: b}, {id: b, task: x, after: c}, {id: c, task: x, after: b}", "cycle (b after c after b)"},
		{"{id: a, task: x, scoop: y}", "scoop"},
	} {
		_, err := planFrom(t, "tasks: ["+c.tasks+"]")
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "plan.yaml") {
			t.Errorf("got %v, want the file's name and %q", err, c.want)
		}
	}
}

func TestAPlanGetsOneSpellingAndSurvivesSaving(t *testing.T) {
	plan, err := planFrom(t, `tasks: [{id: " API ", command: make}, {id: db, role: tester}, {id: ui, task: x, after: Api, depends_on: [DB]}]`)
	if err != nil {
		t.Fatal(err)
	}
	if last := plan.Tasks[2]; plan.Tasks[0].ID != "api" || !slices.Equal(last.After, []string{"api", "db"}) || last.DependsOn != nil {
		t.Errorf("the plan is %+v", plan)
	}
	saved, err := plan.YAML()
	if err != nil {
		t.Fatal(err)
	}
	if again, err := planFrom(t, saved); err != nil || !reflect.DeepEqual(again, plan) {
		t.Errorf("it reads back as %+v, error %v", again, err)
	}
}

func TestAProposalChoosesNoCommandEngineOrRole(t *testing.T) {
	plan, dropped, err := readProposal(`{goal: g, review: {command: x}, tasks: [{id: a, task: x, command: y, checks: z, engine: e, role: r}]}`)
	if err != nil {
		t.Fatal(err)
	}
	if want := (Plan{Tasks: []Task{{Outline: Outline{ID: "a", Task: "x"}}}}); !reflect.DeepEqual(plan, want) {
		t.Errorf("the plan is %+v", plan)
	}
	if want := []string{"checks", "command", "engine", "review", "role"}; !slices.Equal(dropped, want) {
		t.Errorf("it dropped %q", dropped)
	}
}

func TestABadProposalIsRefused(t *testing.T) {
	for want, source := range map[string]string{
		"does not say what to do": "tasks: [{id: a, command: make}]",
		"longer than the limit":   strings.Repeat("#", 1<<20),
	} {
		if _, _, err := readProposal(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
