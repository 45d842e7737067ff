// Package enginetest plays an engine's turns against a function that stands in for the agent's process.
package enginetest

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// Dir is where an Agent seems to work.
const Dir = "/home/dev/project"

// Agent is a launcher that calls itself in place of any program, and returns the exit code.
type Agent func(ctx context.Context, c launch.Command) int

// Dir returns Dir.
func (Agent) Dir() string { return Dir }

// Start returns a process that runs when it is waited for.
func (a Agent) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	return process(func() int { return a(ctx, c) }), nil
}

type process func() int

func (p process) Wait() (int, error) { return p(), nil }

// Printing is an agent that prints output and exits.
func Printing(output string, code int) Agent {
	return func(_ context.Context, c launch.Command) int {
		_, _ = io.WriteString(c.Stdout, output)
		return code
	}
}

// Capture returns an agent's recorded output, or skips the test.
func Capture(t testing.TB, agent, name string) string {
	t.Helper()
	data, err := os.ReadFile(rig.Captures(t, agent, name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Played is a turn's outcome, with its events as "kind text path".
type Played struct {
	engine.Outcome
	Events []string
}

// Play takes one turn in a session of its own.
func Play(t testing.TB, e engine.Engine, l launch.Launcher, o engine.Options, p engine.Prompt) (played Played) {
	t.Helper()
	o.Program = cmp.Or(o.Program, "/bin/sh")
	if o.State == "" {
		o.State = t.TempDir()
	}
	session, err := e.Open(t.Context(), l, o)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	played.Outcome = session.Turn(t.Context(), p, func(e record.Event) {
		played.Events = append(played.Events, strings.TrimSpace(string(e.Kind)+" "+e.Text+" "+e.Path))
	})
	return played
}

// Verdict is how a turn should end. No status means success.
type Verdict struct {
	Status record.Status
	// Says is the whole answer, or a part of the failure's message.
	Says  string
	Usage record.Usage
}

// Want fails the test unless the turn ended so.
func (p Played) Want(t testing.TB, v Verdict) {
	t.Helper()
	switch f := p.Failure; {
	case f == nil && (v.Status != "" || p.Answer != v.Says):
		t.Errorf("it answered %q, want %+v", p.Answer, v)
	case f != nil && (f.Status != v.Status || !strings.Contains(f.Message, v.Says)):
		t.Errorf("it failed with %s: %s, want %+v", f.Status, f.Message, v)
	}
	if p.Usage != v.Usage {
		t.Errorf("usage is %+v, want %+v", p.Usage, v.Usage)
	}
}

// Tokens returns a usage without thinking.
func Tokens(input, output, cached int64) record.Usage {
	return record.Usage{InputTokens: input, OutputTokens: output, CacheReadTokens: cached}
}

// Fuzz checks that no output makes the engine panic, fail without a reason, or succeed with nothing done.
func Fuzz(f *testing.F, e engine.Engine, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	o := engine.Options{State: f.TempDir()}
	f.Fuzz(func(t *testing.T, output string) {
		p := Play(t, e, Printing(output, 0), o, engine.Prompt{})
		if p.Failure == nil && p.Answer == "" && !p.Worked || p.Failure != nil && (p.Failure.Message == "" || p.Failure.Status == "") {
			t.Errorf("outcome %+v, failure %+v", p.Outcome, p.Failure)
		}
	})
}
