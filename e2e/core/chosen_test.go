package core_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/rig"
)

const (
	projectSettings = ".locum/config.yaml"
	edit            = "echo two >a.txt"
)

// makeProject returns a world in which locum can detect the check "make test".
func makeProject(t *testing.T) *rig.World {
	t.Helper()
	o := options()
	o.Tools = append(o.Tools, "make")
	o.Files = map[string]string{"a.txt": "one\n", "Makefile": ".PHONY: test\ntest:\n\ttest -s a.txt\n"}
	return rig.New(t, o)
}

// wantChooser fails the test unless the run has one check, which that party chose.
func wantChooser(t *testing.T, r run, chooser string) {
	t.Helper()
	if len(r.Checks) != 1 || r.Checks[0].ChosenBy != chooser {
		t.Errorf("the checks are %+v, want one chosen by %q", r.Checks, chooser)
	}
}

// delegateAsModel calls the MCP tool as a model would, and returns the run once it has passed.
func delegateAsModel(t *testing.T, w *rig.World, arguments map[string]any) run {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: w.Command("locum", "mcp")}, nil)
	if err != nil {
		t.Fatalf("connect to locum: %v", err)
	}
	defer session.Close()
	arguments["engine"] = "agy"
	reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "delegate", Arguments: arguments})
	if err != nil {
		t.Fatalf("call delegate: %v", err)
	}
	if reply.IsError {
		t.Fatalf("delegate failed: %v", reply.StructuredContent)
	}
	return ask(w, "wait", "last")
}

func TestACheckSaysWhoChoseIt(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name                string
		flags               []string
		variable            string
		personal, inProject string
		want                string
	}{
		{name: "a flag", flags: []string{"--check", "true"}, inProject: "checks: 'false'", want: "user"},
		{name: "a variable", variable: "true", inProject: "checks: 'false'", want: "user"},
		{name: "the user's settings", personal: "checks: 'true'", want: "user"},
		{name: "the project's settings", personal: "checks: 'false'", inProject: "checks: 'true'", want: "project"},
		{name: "no settings", want: "detection"},
		{name: "settings that name no check", inProject: "repair: 1", want: "detection"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := makeProject(t)
			if c.variable != "" {
				w.Env["LOCUM_CHECK"] = c.variable
			}
			if c.personal != "" {
				w.Write(w.Home+"/.config/locum/config.yaml", c.personal)
			}
			if c.inProject != "" {
				w.Commit(map[string]string{projectSettings: c.inProject})
			}
			args := append([]string{"run", "--command", edit}, c.flags...)
			wantChooser(t, ask(w, args...), c.want)
		})
	}
}

// namingACheck returns the arguments of a tool call that picks its own check.
func namingACheck() map[string]any {
	return map[string]any{"task": "fake: write b.txt new", "checks": []string{"true"}}
}

func TestACheckInAToolCallIsTheModels(t *testing.T) {
	t.Parallel()
	wantChooser(t, delegateAsModel(t, makeProject(t), namingACheck()), "model")
}

func TestAModelsCheckStaysItsOwnWhenTheUserContinues(t *testing.T) {
	t.Parallel()
	w := makeProject(t)
	delegateAsModel(t, w, namingACheck())
	wantChooser(t, ask(w, "continue", "last", "--command", edit), "model")
	wantChooser(t, ask(w, "continue", "last", "--command", "echo three >a.txt"), "model")
}

func TestAModelsCheckStaysItsOwnWhenTheUserChecksAgain(t *testing.T) {
	t.Parallel()
	w := makeProject(t)
	delegateAsModel(t, w, namingACheck())
	wantChooser(t, ask(w, "check", "last"), "model")
}

func TestTheUserCanReplaceAModelsCheck(t *testing.T) {
	t.Parallel()
	w := makeProject(t)
	delegateAsModel(t, w, namingACheck())
	wantChooser(t, ask(w, "continue", "last", "--command", edit, "--check", "true"), "user")
}

func TestTheUsersCheckStaysTheirsWhenAModelContinues(t *testing.T) {
	t.Parallel()
	w := makeProject(t)
	first := ask(w, "run", "--command", edit, "--check", "true")
	continued := delegateAsModel(t, w, map[string]any{"task": "fake: write b.txt new", "continue": first.ID})
	wantChooser(t, continued, "user")
}

func TestAToolCallThatNamesNoCheckChoosesNone(t *testing.T) {
	t.Parallel()
	got := delegateAsModel(t, makeProject(t), map[string]any{"task": "fake: write b.txt new"})
	wantChooser(t, got, "detection")
}
