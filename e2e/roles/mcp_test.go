package roles_test

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/model"
)

func TestNoToolArgumentMakesAVerifierAWriter(t *testing.T) {
	t.Parallel()
	w, _ := withPi(t, map[string]string{"a.txt": "old\n"}, model.Steps(model.Shell("echo new > a.txt"), model.Say("VERDICT: PASS")))
	first := w.Result("run", "--role", "verifier", "--command", "echo VERDICT: PASS")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: w.Command("locum", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	delegate := func(args model.Args) string {
		args["task"], args["continue"], args["engine"] = "now change a.txt", first.ID, "pi"
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "delegate", Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		return reply.Content[0].(*mcp.TextContent).Text
	}
	if reply := delegate(model.Args{"role": "worker"}); !strings.Contains(reply, "keeps its role") {
		t.Errorf("with another role: %s", reply)
	}
	delegate(model.Args{"scope": []string{"a.txt"}})
	if r := w.Result("wait", "last"); r.Continues != first.ID || r.Role != "verifier" || r.Verdict != "PASS" || r.Patch != nil {
		t.Errorf("with a scope: %+v", r)
	}
}
