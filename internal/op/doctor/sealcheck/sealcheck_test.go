package sealcheck

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	Main()
	os.Exit(m.Run())
}

func skipOrFail(t *testing.T, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

// newSite gives the test a home of its own, and the strongest enforcer unless one is named.
func newSite(t *testing.T, enforcer sandbox.Enforcer) confine.Site {
	t.Helper()
	enforcer, err := sandbox.Pick(enforcer)
	if err != nil {
		skipOrFail(t, err)
	}
	home := dirs.Real(t.TempDir())
	t.Setenv("HOME", home)
	own := filepath.Join(home, "locum")
	return confine.Site{Enforcer: enforcer, Paths: config.Paths{Config: own, Store: own + "/store", Cache: own + "/cache"}}
}

func wantFaults(t *testing.T, site confine.Site, alter func(box) box, want ...Topic) Report {
	t.Helper()
	report, err := run(t.Context(), site, alter)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(report.Faults)); !slices.Equal(got, want) {
		t.Fatalf("want faults in %q, got %q", want, report.Faults)
	}
	return report
}

func unaltered(b box) box { return b }

func TestAWorkingSandboxPassesAndNothingIsLeft(t *testing.T) {
	site := newSite(t, "")
	wantFaults(t, site, unaltered)
	for _, dir := range []string{os.Getenv("HOME"), site.Paths.Cache} {
		if left, _ := filepath.Glob(dir + "/locum-doctor-*"); len(left) > 0 {
			t.Errorf("left behind: %q", left)
		}
	}
}

func TestEveryTargetIsReachedWithoutConfinement(t *testing.T) {
	report := wantFaults(t, newSite(t, sandbox.Off), unaltered, Reads, Writes, Connections)
	for topic, want := range map[Topic]int{Reads: 4, Writes: 5, Connections: 2} {
		if len(report.Faults[topic]) != want {
			t.Errorf("want %d faults in %s, got %q", want, topic, report.Faults[topic])
		}
	}
}

// withVariable is a box whose processes get one more variable.
type withVariable struct {
	box
	entry string
}

func (w withVariable) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	c.Env = append(c.Env, w.entry)
	return w.box.Start(ctx, c)
}

func TestAClosedTemporaryFolderIsFound(t *testing.T) {
	closed := func(b box) box { return withVariable{b, "TMPDIR=/usr"} }
	report, err := run(t.Context(), newSite(t, ""), closed)
	if err != nil || len(report.Faults[TemporaryFiles]) == 0 || len(report.Faults[Sockets]) != 1 {
		t.Errorf("got %q, %v", report.Faults, err)
	}
}

func TestATemporaryFolderTooLongForSocketsIsFound(t *testing.T) {
	long := func(b box) box {
		name := strings.Repeat("x", 80)
		if err := os.Mkdir(filepath.Join(b.Temp(), name), 0o700); err != nil {
			t.Fatal(err)
		}
		return withVariable{b, "TMPDIR=" + filepath.Join(b.Temp(), name)}
	}
	wantFaults(t, newSite(t, ""), long, Sockets)
}

func TestZshWithoutAPlaceForHereDocumentsIsFound(t *testing.T) {
	if _, err := exec.LookPath("zsh"); err != nil {
		skipOrFail(t, err)
	}
	closed := func(b box) box { return withVariable{b, "TMPPREFIX=/usr/zsh"} }
	report := wantFaults(t, newSite(t, ""), closed, HereDocuments)
	if faults := report.Faults[HereDocuments]; len(faults) != 1 || !strings.HasPrefix(faults[0], "zsh ") {
		t.Errorf("got %q", faults)
	}
}

// careless is a box that neither ends what a command leaves behind nor removes its own files.
type careless struct{ box }

func (c careless) Start(ctx context.Context, command launch.Command) (launch.Process, error) {
	cmd := exec.CommandContext(ctx, command.Path, command.Args...)
	cmd.Dir = c.Dir()
	cmd.Env = append(os.Environ(), "TMPDIR="+c.Temp())
	cmd.Stdin = command.Stdin
	cmd.Stdout = command.Stdout
	return plainProcess{cmd}, cmd.Start()
}

func (careless) Close() error { return nil }

type plainProcess struct{ cmd *exec.Cmd }

func (p plainProcess) Wait() (int, error) { return 0, p.cmd.Wait() }

func TestWhatOutlivesARunIsFound(t *testing.T) {
	leaky := func(b box) box {
		t.Cleanup(func() { b.Close() })
		return careless{b}
	}
	report := wantFaults(t, newSite(t, sandbox.Off), leaky, Reads, Writes, Connections, CleanUp)
	faults := strings.Join(report.Faults[CleanUp], "\n")
	if !strings.Contains(faults, "a process outlived") || !strings.Contains(faults, "was not removed") {
		t.Errorf("got %s", faults)
	}
}
