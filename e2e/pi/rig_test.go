// Package pi_test drives the real Pi, with locum's extension, a scripted model and the fake agy.
package pi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

// world has Pi with the extension installed, and a project whose check fails on the word "bad".
type world struct {
	*rig.World
	model *model.Server
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	w := world{model: model.Start(t, script), World: rig.New(t, rig.Options{
		Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"},
		Files: map[string]string{
			"a.txt": "one\n", "a_test.go": "package a\n", "check.sh": "#!/bin/sh\n! grep -l bad *.txt\n",
			".locum/config.yaml": "checks: ./check.sh\n",
		},
	})}
	// A copy, so that it has a scenario of its own.
	agy, err := os.ReadFile(rig.Tool(t, "agy"))
	must(t, err)
	w.Write(w.Bin+"/agy.bytes", string(agy))
	w.Sh("cd " + w.Bin + " && chmod +x agy.bytes && mv agy.bytes agy")
	w.scenario("agent scout")
	w.model.Setup(w.World, "pi")
	w.Locum("install", "pi").Want(0, "extensions/locum")
	return w
}

func (w world) scenario(lines ...string) { w.Write(w.Bin+"/agy.scenario", strings.Join(lines, "\n")) }

func (w world) agentFile(name string) string { return filepath.Join(w.Home, ".pi/agent", name) }

// gate returns a directive that holds the fake agy back, and the function that lets it go on.
func (w world) gate() (directive string, open func()) {
	path := filepath.Join(w.Bin, "gate-"+rig.Marker())
	return "await " + path, func() { w.Write(path, "") }
}

// script calls the tool in a prompt of the form "call NAME JSON". As a delegate, it runs the line after "shell: ".
func script(r model.Request) model.Reply {
	if len(r.Results) > 0 {
		return model.Say("Finished.")
	}
	if rest, ok := strings.CutPrefix(r.Prompt(), "call "); ok {
		name, arguments, _ := strings.Cut(rest, " ")
		var args model.Args
		_ = json.Unmarshal([]byte(arguments), &args) // Pi refuses what is left of bad ones
		return model.Call(name, args)
	}
	if _, line, ok := strings.Cut(r.Prompt(), "shell: "); ok && strings.Contains(r.Prompt(), "# Task") {
		return model.Shell(strings.SplitN(line, "\n", 2)[0])
	}
	return model.Say("Heard.")
}

func callOf(name string, args object) string {
	data, _ := json.Marshal(args) // plain data
	return "call " + name + " " + string(data)
}

// event is a line of Pi's output.
type event struct {
	Type, ID, Method, Title string
	Options                 []string
	Success, IsError        bool
	Result                  message
	Entry                   struct{ Data object }
	// Message is a string in a dialog, and an object elsewhere.
	Message json.RawMessage
	raw     string
}

type message struct {
	Role, StopReason, ErrorMessage string
	Content                        json.RawMessage
	Details                        object
	Usage                          struct{ Input, Output int }
	failed                         bool
}

func (m message) text() (text string) {
	var blocks []struct{ Text string }
	if json.Unmarshal(m.Content, &text) != nil && json.Unmarshal(m.Content, &blocks) == nil {
		for _, b := range blocks {
			text += b.Text
		}
	}
	return text
}

func (m message) detail(key string) string { return fmt.Sprint(m.Details[key]) }

func (e event) message() (m message) {
	_ = json.Unmarshal(e.Message, &m) // a dialog's is none
	return m
}

func (e event) isDialog() bool {
	return e.Method == "confirm" || e.Method == "select" || e.Method == "editor"
}

func parse(output string) (events []event) {
	for line := range strings.Lines(output) {
		e := event{raw: line}
		if strings.HasSuffix(line, "\n") && json.Unmarshal([]byte(line), &e) == nil {
			events = append(events, e)
		}
	}
	return events
}

// session is a Pi in RPC mode.
type session struct {
	t       testing.TB
	process *rig.Process
	in      io.WriteCloser
	// read counts the bytes of output that are in seen or in unread.
	read         int
	seen, unread []event
}

func (w world) start(args ...string) *session {
	cmd := w.Command("pi", append([]string{"--mode", "rpc"}, args...)...)
	in, err := cmd.StdinPipe()
	must(w.T, err)
	s := &session{t: w.T, in: in, process: w.Start(cmd)}
	w.T.Cleanup(func() {
		if out := s.process.SoFar(); w.T.Failed() {
			w.T.Logf("Pi's last output:\n%s\n%s", out.Stdout[max(len(out.Stdout)-6000, 0):], out.Stderr)
		}
	})
	return s
}

func (s *session) send(command object) {
	s.t.Helper()
	must(s.t, json.NewEncoder(s.in).Encode(command))
}

func (s *session) quit() {
	s.t.Helper()
	must(s.t, s.in.Close())
	s.process.Wait().Want(0)
}

// until passes over events up to the wanted one. A dialog or an extension's error on the way fails the test.
func (s *session) until(what string, wanted func(event) bool) (e event) {
	s.t.Helper()
	rig.Eventually(s.t, what, func() bool {
		fresh := s.process.SoFar().Stdout[s.read:]
		s.unread, s.read = append(s.unread, parse(fresh)...), s.read+strings.LastIndexByte(fresh, '\n')+1
		for len(s.unread) > 0 {
			e, s.unread = s.unread[0], s.unread[1:]
			if s.seen = append(s.seen, e); wanted(e) {
				return true
			}
			if e.isDialog() || e.Type == "extension_error" || (e.Type == "response" && !e.Success) {
				s.t.Fatalf("waiting for %s, got %s", what, e.raw)
			}
		}
		return false
	})
	return e
}

func (s *session) await(kind string) event {
	s.t.Helper()
	return s.until(kind, func(e event) bool { return e.Type == kind })
}

func (s *session) awaitText(text string) {
	s.t.Helper()
	s.until(text, func(e event) bool { return strings.Contains(e.raw, text) })
}

func (s *session) prompt(text string) { s.send(object{"type": "prompt", "message": text}) }

// ask sends a command and returns the line of its response.
func (s *session) ask(command object) string {
	s.t.Helper()
	command["id"] = rig.Marker()
	s.send(command)
	return s.until("a response", func(e event) bool { return e.ID == command["id"] && e.Success }).raw
}

// confirm answers the next dialog, and returns it.
func (s *session) confirm(yes bool) string {
	s.t.Helper()
	e := s.until("a dialog", event.isDialog)
	s.send(object{"type": "extension_ui_response", "id": e.ID, "confirmed": yes})
	return e.raw
}

// choose answers the next dialog with the option that starts with value, or in an editor with value itself.
func (s *session) choose(value string) string {
	s.t.Helper()
	e := s.until("a dialog", event.isDialog)
	for _, option := range e.Options {
		if strings.HasPrefix(option, value) {
			value = option
			break
		}
	}
	s.send(object{"type": "extension_ui_response", "id": e.ID, "value": value})
	return e.raw
}

// result waits for a tool's result, and for the end of the turn.
func (s *session) result() message {
	s.t.Helper()
	e := s.await("tool_execution_end")
	s.await("agent_settled")
	e.Result.failed = e.IsError
	return e.Result
}

func (s *session) call(name string, args object) message {
	s.t.Helper()
	s.prompt(callOf(name, args))
	return s.result()
}

// entry returns the next entry that only the user sees.
func (s *session) entry() message {
	s.t.Helper()
	data := s.await("entry_appended").Entry.Data
	content, _ := json.Marshal(data["text"]) // it came as JSON
	return message{Content: content, Details: data}
}

func (s *session) command(line string) message {
	s.t.Helper()
	s.prompt(line)
	return s.entry()
}

// reply returns the model's last message of the turn.
func (s *session) reply() (last message) {
	s.t.Helper()
	s.until("the turn's end", func(e event) bool {
		if m := e.message(); e.Type == "message_end" && m.Role == "assistant" {
			last = m
		}
		return e.Type == "agent_settled"
	})
	return last
}

func (s *session) say(text string) message {
	s.t.Helper()
	s.prompt(text)
	return s.reply()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Fatalf("want %q in:\n%s", want, got)
		}
	}
}

func lacks(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Fatalf("want no %q in:\n%s", text, got)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func refused(t testing.TB, m message, wanted ...string) {
	t.Helper()
	has(t, m.text(), wanted...)
	equal(t, "an error", m.failed, true)
}
