// Package hosts_test drives the MCP server, alone and from the real hosts.
package hosts_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

type client struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan string
}

func agyWorld(t *testing.T, unprivileged bool) *rig.World {
	return rig.New(t, rig.Options{
		Files: map[string]string{"a.txt": "one\n"}, Tools: []string{"agy"}, Unprivileged: unprivileged,
		Env: map[string]string{"LOCUM_AGY_AUTH": "api-key", "GEMINI_API_KEY": "dummy"},
	})
}

func connect(t *testing.T, w *rig.World, args ...string) client {
	return connectWith(t, w, nil, args...)
}

// connectWith connects a host that shows forms, unless elicit is nil.
func connectWith(t *testing.T, w *rig.World, elicit func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error), args ...string) client {
	c := client{t: t, progress: make(chan string, 1000)}
	host := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ElicitationHandler:          elicit,
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { c.progress <- req.Params.Message },
	})
	var err error
	if c.ClientSession, err = host.Connect(t.Context(), &mcp.CommandTransport{Command: w.Command("locum", append(args, "mcp")...)}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// call returns the text and the structured result, and wants every one of texts in both.
func (c client) call(name string, args map[string]any, isError bool, texts ...string) (string, map[string]any) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		c.t.Fatal(err)
	}
	text, data := result.Content[0].(*mcp.TextContent).Text, result.StructuredContent.(map[string]any)
	if status, _ := data["status"].(string); record.Status(status).Live() && name != "diff" {
		return c.call("wait", map[string]any{"id": data["id"]}, isError, texts...)
	}
	encoded, _ := json.Marshal(data)
	for _, want := range texts {
		if !strings.Contains(text, want) || !strings.Contains(string(encoded), want) {
			c.t.Fatalf("%s: want %q in both of\n%s\n%s", name, want, text, encoded)
		}
	}
	if result.IsError != isError {
		c.t.Fatalf("%s: isError is %v:\n%s", name, result.IsError, text)
	}
	return text, data
}

func TestDefinitionsAreSmallAndTruthful(t *testing.T) {
	t.Parallel()
	list, err := connect(t, agyWorld(t, false)).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names, readOnly, destructive []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
		if *tool.Annotations.DestructiveHint {
			destructive = append(destructive, tool.Name)
		}
	}
	if got := strings.Join(slices.Concat(names, []string{"|"}, readOnly, []string{"|"}, destructive), " "); got != "apply cancel delegate diff runs steer wait | diff runs wait | apply" {
		t.Errorf("tools | read-only | destructive: %s", got)
	}
	// Tokenisers get more than three bytes of English and JSON into a token.
	if encoded, _ := json.Marshal(list.Tools); len(encoded) > 3*1500 {
		t.Errorf("the definitions take %d bytes", len(encoded))
	}
}

func TestDelegateDiffApply(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	type args = map[string]any
	_, run := c.call("delegate", args{"task": `fake: write a.txt "two\n" ;; say Changed it.`, "checks": []string{"grep two a.txt"}},
		false, "patch_ready", "Changed it.", "a.txt", "grep two a.txt", "/runs/")
	c.call("diff", args{"id": run["id"]}, false, "+two")
	c.call("delegate", args{"task": "fake: run seq 9000 >b.txt", "continue": run["id"]}, false, "a.txt", "b.txt")
	c.call("diff", args{"id": "last"}, false, "+two")
	c.call("diff", args{"id": "last", "page": 4}, false, "+9000")
	c.call("diff", args{"id": "last", "page": 5}, true, "only 4 pages")
	c.call("runs", nil, false, run["id"].(string))
	if w.Read("a.txt") != "one\n" {
		t.Fatal("the project changed before apply")
	}
	c.call("apply", applyWith(run), false, "a.txt")
	if w.Read("a.txt") != "two\n" {
		t.Error("the patch did not land")
	}

	c.call("delegate", args{"task": "fake: write a.txt x", "checks": []string{"echo FAIL because; false"}}, false, "checks_failed", "FAIL because")
	c.call("apply", args{"id": "last"}, true, "not trusted")
	c.call("apply", args{"id": "last", "force": true}, true, "force")

	text, data := c.call("delegate", args{"task": "fake: flood 10000000 ;; ask seq 9000", "read_only": true}, false, "success", "answer.txt")
	if encoded, _ := json.Marshal(data); len(text) > 5000 || len(encoded) > 5000 {
		t.Errorf("10 MB of events gave %d and %d bytes", len(text), len(encoded))
	}
	c.call("delegate", args{"task": "fake: write c.txt c", "continue": "last", "read_only": false}, false, "patch_ready", "c.txt")
}

func TestNoArgumentLoosensConfinement(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	type args = map[string]any
	c.call("delegate", args{"task": "x", "engine": "COMMAND"}, true, "only for the command line")
	c.call("delegate", args{"task": "x", "command": "true"}, true, "unknown field")
	c.call("delegate", args{"task": "x", "allow_write": []string{"/"}}, true, "unknown field")
	c.call("delegate", args{"task": "x", "scope": "a.txt"}, true, "cannot be a JSON string")
	w.Locum("run", "--command", "touch b").Want(0)
	c.call("delegate", args{"task": "x", "continue": "last"}, true, "only for the command line")

	w.Write(w.Home+"/open/", "")
	w.Locum("run", "--allow-write", w.Home+"/open", "fake: write b b").Want(0)
	c.call("delegate", args{"task": "fake: run touch " + w.Home + "/open/file", "continue": "last"}, false)
	if w.Exists(w.Home + "/open/file") {
		t.Error("a tool call inherited the exception that the user gave another run")
	}

	w.Write("../other/b.txt", "b")
	other := w.Result("run", "-C", "../other", "--command", "touch c")
	c.call("apply", args{"id": other.ID}, true, "another project")
}

func TestARunOutlivesItsCallAndItsServer(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for message := range c.progress {
			if strings.Contains(message, ": $ true") {
				cancel()
				return
			}
		}
	}()
	params := &mcp.CallToolParams{Name: "delegate", Arguments: map[string]any{"task": "fake: write a.txt two ;; run true ;; hang"}}
	// On a slow machine, delegate's brief wait may end first.
	for ctx.Err() == nil {
		params.SetProgressToken("p")
		if result, err := c.CallTool(ctx, params); err == nil && !strings.Contains(result.Content[0].(*mcp.TextContent).Text, "running") {
			t.Fatalf("the run ended: %v", result.Content[0])
		}
		params = &mcp.CallToolParams{Name: "wait", Arguments: map[string]any{"id": "last"}}
	}
	if err := c.Close(); err != nil {
		t.Fatal(err)
	}
	if r := w.Result("show", "last"); r.Status != record.Running {
		t.Fatalf("the run is %s", r.Status)
	}
	connect(t, w).call("cancel", map[string]any{"id": "last"}, false, "cancelled", "a.txt")
}

func TestADelegateGetsNoTools(t *testing.T) {
	t.Parallel()
	list, err := connect(t, agyWorld(t, false), "exec", "--", "env", "-u", "LOCUM_INSIDE", "locum").ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) > 0 {
		t.Errorf("got %v, %v", list, err)
	}
}
