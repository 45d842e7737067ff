package agy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

func TestMain(m *testing.M) { rig.Main(m) }

// isolate gives a test and its parallel subtests a HOME of their own, and a dummy key.
func isolate(t *testing.T) (home string) {
	t.Helper()
	home = rig.New(t, rig.Options{}).Home
	t.Setenv("HOME", home)
	t.Setenv(keyVariable, "dummy")
	for _, name := range []string{credentialsVariable, "CLOUDSDK_CONFIG"} {
		t.Setenv(name, "")
	}
	return home
}

// fixture is the engine with the fake agy and a project.
type fixture struct {
	*Engine
	t        *testing.T
	world    *rig.World
	options  engine.Options
	enforcer sandbox.Enforcer
	needs    engine.Needs
	box      *sandbox.Box
	starts   atomic.Int32
	events   []record.Event
}

func setUp(t *testing.T, auth, scenario string) *fixture {
	t.Helper()
	w := rig.New(t, rig.Options{Tools: []string{"agy"}})
	f := &fixture{Engine: New(Config{Auth: auth}), t: t, world: w, enforcer: sandbox.Off}
	f.options = engine.Options{Program: w.Bin + "/agy", State: w.Root + "/state", Cache: w.Root + "/cache"}
	f.script(scenario)
	return f
}

func (f *fixture) script(scenario string) { f.world.Write(f.options.Program+".scenario", scenario) }

func (f *fixture) Dir() string { return f.box.Dir() }

func (f *fixture) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	f.starts.Add(1)
	return f.box.Start(ctx, c)
}

// launcher prepares the engine and confines it as the core does.
func (f *fixture) launcher() launch.Launcher {
	f.t.Helper()
	var err error
	f.needs, err = f.Prepare(f.options)
	must(f.t, err)
	box, err := sandbox.New(f.enforcer, sandbox.Policy{
		Workspace: f.world.Project, Env: f.needs.Env,
		Read: append(f.needs.Read, f.world.Bin), Write: append(f.needs.Write, f.options.State),
	})
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, box.Close()) })
	f.box = box
	return f
}

func (f *fixture) open() engine.Session {
	f.t.Helper()
	s, err := f.Open(f.t.Context(), f.launcher(), f.options)
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, s.Close()) })
	return s
}

func (f *fixture) turn(s engine.Session, prompt string, images ...string) engine.Outcome {
	return s.Turn(f.t.Context(), engine.Prompt{Text: prompt, Images: images}, func(e record.Event) { f.events = append(f.events, e) })
}

// answer is a turn that must succeed.
func (f *fixture) answer(s engine.Session, prompt string, images ...string) string {
	f.t.Helper()
	o := f.turn(s, prompt, images...)
	if o.Failure != nil {
		f.t.Fatalf("%.80q failed: %+v", prompt, o.Failure)
	}
	return o.Answer
}

func statusOf(o engine.Outcome) record.Status {
	if o.Failure == nil {
		return record.Success
	}
	return o.Failure.Status
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.600q lacks %q", got, part)
		}
	}
}

func capture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(rig.Captures(t, "agy"), name))
	must(t, err)
	return data
}
