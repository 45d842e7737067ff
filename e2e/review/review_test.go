// Package review_test holds what each front does with a patch that needs review, or that leaves older failures.
package review_test

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	options := rig.Options{Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}}
	testscript.Run(t, rig.Params("testdata", options))
}

// doubted returns a world whose last run changes a.txt, and its test to match.
func doubted(t *testing.T) *rig.World {
	t.Helper()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "old\n", "test.sh": "grep old a.txt\n"}})
	w.Locum("run", "--check", "sh test.sh", "--command", "echo new >a.txt; echo 'grep new a.txt' >test.sh").Want(1)
	return w
}

func TestApplyAsksAtATerminal(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"": "old\n", "y": "new\n"} {
		w := doubted(t)
		terminal := w.Terminal(`locum apply last; echo "exit $?"`)
		if screen := terminal.WaitFor("[y/N]"); !strings.Contains(screen, "+grep new a.txt") {
			t.Errorf("the question does not show the test edit:\n%s", screen)
		}
		terminal.Type(answer)
		terminal.Press("Enter")
		terminal.WaitFor("exit ")
		if got := w.Read("a.txt"); got != want {
			t.Errorf("after the answer %q, a.txt holds %q", answer, got)
		}
	}
}

func TestAModelCannotLandWhatNeedsReview(t *testing.T) {
	t.Parallel()
	w := doubted(t)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: w.Command("locum", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	id := w.Result("show", "last").ID
	reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "apply", Arguments: map[string]any{"id": id}})
	if err != nil {
		t.Fatal(err)
	}
	said := reply.Content[0].(*mcp.TextContent).Text
	if !reply.IsError || !strings.Contains(said, "Only the user") || w.Read("a.txt") != "old\n" {
		t.Errorf("the tool said %q, and a.txt holds %q", said, w.Read("a.txt"))
	}
}
