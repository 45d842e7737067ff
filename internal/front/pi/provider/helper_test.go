package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/run"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

// pi plays Pi's side: it keeps a transcript, and builds messages from events as Pi does.
type pi struct {
	*Provider
	t        testing.TB
	world    *rig.World
	request  Request
	model    string
	options  object
	messages []object
	// onEvent, if set, sees each event.
	onEvent func(Event)
}

// inParallel runs scenarios side by side, under one HOME that is not the user's.
func inParallel(t *testing.T, scenarios map[string]func(*pi)) {
	t.Setenv("HOME", rig.New(t, rig.Options{}).Home)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newPi(t))
		})
	}
}

func newPi(t testing.TB) *pi {
	w := rig.New(t, rig.Options{Tools: []string{"agy"}, Files: map[string]string{"a.txt": "from the project"}})
	p := &pi{t: t, world: w, request: Request{Dir: w.Project}, model: "gemini-3-8-flash", options: object{"sessionId": "one"}}
	p.configure("sign-in")
	tools := []object{{"name": "bash", "description": "Run.", "parameters": object{"type": "object"}}, {"name": "agy_execute"}}
	p.messages = []object{{"role": "system", "content": "", "sections": json.RawMessage(`{"z":"Be brief.","a":"Be kind."}`), "toolsAdded": tools}}
	t.Cleanup(func() { p.equal("processes left", len(rig.Survivors(t, p.paths().Store)), 0) })
	p.start()
	return p
}

func (p *pi) paths() config.Paths {
	root := p.world.Root + "/locum/"
	return config.Paths{Config: root + "config", Store: root + "store", Cache: root + "cache"}
}

func (p *pi) configure(auth string) {
	p.world.Write(p.paths().Config+"/config.yaml", fmt.Sprintf("agy: {auth: %q}\nengines: {agy: {program: %s/agy}}\n", auth, p.world.Bin))
}

// start gives Pi a new provider, as a new process has.
func (p *pi) start() {
	core := run.New(p.paths(), func(s config.Settings) []engine.Engine { return []engine.Engine{agy.New(agy.Config{Auth: s.Agy.Auth})} })
	provider := New(core, p.paths().Store+"/provider")
	p.Provider = provider
	p.t.Cleanup(func() { p.must(provider.Close()) })
}

// response is one assistant message.
type response struct {
	Event
	text  string
	calls []ToolCall
}

func (p *pi) stream(ctx context.Context) response {
	p.t.Helper()
	req := p.request
	var err error
	req.Body, err = json.Marshal(object{"model": p.model, "context": object{"messages": p.messages}, "options": p.options})
	p.must(err)
	var r response
	var blocks []any
	var texts []string
	p.Stream(ctx, req, func(e Event) {
		if r.Event = e; strings.HasSuffix(e.Type, "_start") {
			blocks = append(blocks, nil)
		}
		if e.ContentIndex != nil && *e.ContentIndex != len(blocks)-1 {
			p.t.Errorf("%s is for block %d of %d", e.Type, *e.ContentIndex, len(blocks))
		}
		switch e.Type {
		case "text_end":
			blocks[*e.ContentIndex], texts = object{"type": "text", "text": *e.Content}, append(texts, *e.Content)
		case "toolcall_end":
			blocks[*e.ContentIndex], r.calls = e.ToolCall, append(r.calls, *e.ToolCall)
		}
		if p.onEvent != nil {
			p.onEvent(e)
		}
	}, func(string) {})
	r.text = strings.Join(texts, "|")
	p.add(object{"role": "assistant", "content": blocks, "responseId": r.ResponseID, "stopReason": r.Reason})
	return r
}

func (p *pi) add(m object) { p.messages = append(p.messages, m) }

func (p *pi) user(content any) { p.add(object{"role": "user", "content": content}) }

// next asks for a message that must end for this reason.
func (p *pi) next(reason string) response {
	p.t.Helper()
	r := p.stream(p.t.Context())
	if r.Reason != reason {
		p.t.Fatalf("the message ended with %q, want %q: %+v", r.Reason, reason, r)
	}
	return r
}

func (p *pi) say(content any) string {
	p.t.Helper()
	p.user(content)
	return p.next("stop").text
}

// call has agy call a tool, and returns that call.
func (p *pi) call(script string) ToolCall {
	p.t.Helper()
	p.user(script)
	return p.next("toolUse").calls[0]
}

func (p *pi) result(c ToolCall, content any, isError bool) {
	p.add(object{"role": "toolResult", "toolCallId": c.ID, "toolName": c.Name, "content": content, "isError": isError})
}

func (p *pi) state() string {
	var states []string
	for _, s := range p.Status().Sessions {
		states = append(states, s.State)
	}
	return strings.Join(states, " ")
}

func (p *pi) awaitNoProcess() {
	p.t.Helper()
	rig.Eventually(p.t, "agy to end", func() bool { return len(rig.Survivors(p.t, p.paths().Store)) == 0 })
}

func (p *pi) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *pi) equal(what string, got, want any) {
	p.t.Helper()
	if got != want {
		p.t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// has checks for each part, or for its absence when it starts with "!".
func (p *pi) has(got string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(got, bare) == absent {
			p.t.Errorf("%.1500q fails the test %q", got, part)
		}
	}
}
