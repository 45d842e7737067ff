package bench_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

// doors does the same work through the command line, MCP and the real Pi. The delegate is the fake agy.
func doors(b *testing.B, out *table) {
	for _, name := range []string{"small", "go"} {
		w, input := named(name).open(b)
		w.Sh("mkdir -p ~/.config/locum && echo 'pi: {apply_verified: true}' >~/.config/locum/config.yaml")
		warm(w)
		viaMCP, viaPi := mcpDoor(b, w), piDoor(b, w)
		task, last := "fake: run "+edit, model.Args{"id": "last"}
		for _, call := range []doorCall{
			{tool: "delegate", args: model.Args{"task": task, "engine": "agy", "checks": []string{"true"}}, cli: []string{"run", "--engine", "agy", "--check", "true", task}},
			{tool: "wait", args: last, cli: []string{"wait", "last"}},
			{tool: "diff", args: last, cli: []string{"diff", "last"}},
			{tool: "runs", args: model.Args{}, cli: []string{"list"}},
			{tool: "apply", args: last, cli: []string{"apply", "last"}},
		} {
			timings := throughDoors(w, viaMCP, viaPi, call)
			timings.input = input
			out.rows = append(out.rows, timings)
			input = ""
		}
	}
}

// doorCall is one operation, as a tool call and as a command line. Without a label, its row is named after the tool.
type doorCall struct {
	tool, label string
	args        model.Args
	cli         []string
}

func throughDoors(w *rig.World, viaMCP func(string, model.Args), viaPi func(string, model.Args) time.Duration, call doorCall) row {
	undo := func() { w.Git("checkout", "-q", "edit.txt") }
	var inPi []time.Duration
	times := race(15,
		contender{run: locum(w, call.cli...), after: undo},
		contender{run: func() { viaMCP(call.tool, call.args) }, after: undo},
		contender{run: func() { inPi = append(inPi, viaPi(call.tool, call.args)) }, after: undo})
	return row{
		measure: cmp.Or(call.label, "`"+call.tool+"`"),
		figure:  "CLI " + short(times[0]),
		against: "MCP " + short(times[1]) + ", Pi " + short(median(inPi)),
		target:  verdict(true, times[1]-times[0] < 10*time.Millisecond, "MCP adds < 10 ms"),
	}
}

func mcpDoor(b *testing.B, w *rig.World) func(string, model.Args) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: w.Command("locum", "mcp")}, nil)
	must(b, err)
	b.Cleanup(func() { _ = session.Close() })
	return func(tool string, args model.Args) {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if must(b, err); result.IsError {
			b.Fatal(result.Content[0])
		}
	}
}

// talk starts a program that speaks lines.
func talk(b *testing.B, w *rig.World, name string, args ...string) (io.WriteCloser, *bufio.Reader, *rig.Process) {
	cmd := w.Command(name, args...)
	in, err := cmd.StdinPipe()
	must(b, err)
	lines, err := cmd.StdoutPipe()
	must(b, err)
	return in, bufio.NewReader(lines), w.Start(cmd)
}

func startUps(b *testing.B, out *table) {
	w, _ := named("small").open(b)
	var stop func()
	firstAnswer := func(w *rig.World, request, want, name string, args ...string) contender {
		return contender{after: func() { stop() }, run: func() {
			in, lines, p := talk(b, w, name, args...)
			stop = func() { must(b, in.Close()); p.Wait() }
			fmt.Fprintln(in, request)
			for line := ""; !strings.Contains(line, want); {
				var err error
				line, err = lines.ReadString('\n')
				must(b, err)
			}
		}}
	}
	initialize := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	out.bound("Start-up", "the MCP server answers `initialize`", race(21, firstAnswer(w, initialize, "serverInfo", "locum", "mcp"))[0], 30*time.Millisecond)

	// The same Pi, in a home without the package and in one with it.
	bare, _ := named("small").open(b)
	server := model.Start(b, model.Steps(model.Say("Done.")))
	server.Setup(bare, "pi")
	server.Setup(w, "pi")
	w.Locum("install", "pi").Want(0)
	const state = `{"type":"get_state"}`
	times := race(31,
		firstAnswer(bare, state, "get_state", "pi", "--mode", "rpc", "--no-session"),
		firstAnswer(w, state, "get_state", "pi", "--mode", "rpc", "--no-session"))
	out.bound("", "the package adds to Pi's "+short(times[0]), times[1]-times[0], 60*time.Millisecond)
}
