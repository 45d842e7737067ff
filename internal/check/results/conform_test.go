package results_test

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/results"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// scratch holds the tests' projects, the boxes' own folders and the toolchains' caches. Its name has a space.
var scratch string

func TestMain(m *testing.M) {
	sandbox.Main()
	results.Main()
	dir, err := os.MkdirTemp("", "locum results ")
	if err != nil {
		panic(err)
	}
	scratch = dirs.Real(dir)
	if err := os.Setenv("TMPDIR", scratch); err != nil {
		panic(err)
	}
	code := m.Run()
	if err := dirs.Remove(scratch); err != nil {
		panic(err)
	}
	os.Exit(code)
}

// files maps paths in a project to their contents.
type files map[string]string

// with returns the files with others added or replaced.
func (f files) with(others files) files {
	all := files{}
	maps.Copy(all, f)
	maps.Copy(all, others)
	return all
}

// runner describes a real test runner by its samples. All the named samples are required, except failFast.
type runner struct {
	// name is the runner's name in reports.
	name string
	// tools are the programs that the samples need. See rig.Tool.
	tools []string
	// env adds variables, and read adds readable paths.
	env  map[string]string
	read []string
	// prepare, if set, is called with each project's real path once its files are written.
	prepare func(t *testing.T, tree string)
	// command and files are what a sample has unless it says otherwise.
	command string
	files   files
	// noise matches what differs between two plain runs, other than times and the project's path.
	noise string

	// mixed has a passing, a failing and a skipped test. It also runs behind make, and under every enforcer.
	mixed sample
	// broken does not build, exits ends early with exit code 0, failFast asks to stop at a failure, and empty has no test.
	broken, exits, failFast, empty sample
	// more are any other samples, by name.
	more map[string]sample
}

// sample is a project, and what must be reported for it.
type sample struct {
	// command replaces the runner's, and files and env are added to the runner's.
	command string
	files   files
	env     map[string]string
	// passed, failed and skipped are the IDs of all the tests.
	passed, failed, skipped []string
	// causes has, for some IDs, the place and a part of the message. defined has the file.
	causes  map[string]record.Cause
	defined map[string]string
	// faults are the faults in order, with a part of each message. A place is only compared if it is given.
	faults []record.Fault
	// runners replaces the runner's own name as the list that is wanted. unseen wants that list empty.
	runners []string
	unseen  bool
	// changesOutput is for a sample whose console or exit code rightly differ from a plain run's, as with fail-fast.
	changesOutput bool
	// timeout stops the check.
	timeout time.Duration
}

// fault is short for a wanted fault.
func fault(kind record.FaultKind, suite, place, message string) []record.Fault {
	return []record.Fault{{Kind: kind, Suite: suite, Cause: record.Cause{Place: place, Message: message}}}
}

// conform runs a runner's samples as checks. It compares each report with the sample's, and the console output and exit
// code with those of a plain run.
func conform(t *testing.T, r runner) {
	t.Helper()
	if len(r.mixed.passed) == 0 || len(r.mixed.failed) == 0 || len(r.mixed.skipped) == 0 || len(r.mixed.causes) == 0 {
		t.Fatal("the mixed sample needs a pass, a failure with its cause, and a skip")
	}
	strongest, err := sandbox.Pick("")
	must(t, err)

	behindMake := r.mixed
	recipe := strings.ReplaceAll(cmp.Or(r.mixed.command, r.command), "$", "$$")
	behindMake.files = r.mixed.files.with(files{"Makefile": ".PHONY: test\ntest:\n\t" + recipe + "\n"})
	behindMake.command = "make test"
	samples := map[string]sample{"behind make": behindMake, "broken": r.broken, "exits": r.exits, "empty": r.empty}
	if r.failFast.command != "" || r.failFast.files != nil {
		r.failFast.changesOutput = true
		samples["fail-fast"] = r.failFast
	}
	maps.Copy(samples, r.more)
	for name, s := range samples {
		t.Run(name, func(t *testing.T) { r.try(t, strongest, s) })
	}
	for _, enforcer := range []sandbox.Enforcer{sandbox.Namespace, sandbox.Landlock, sandbox.Seatbelt} {
		if _, err := sandbox.Pick(enforcer); err == nil {
			t.Run("mixed under "+string(enforcer), func(t *testing.T) { r.try(t, enforcer, r.mixed) })
		}
	}
}

// try runs one sample.
func (r runner) try(t *testing.T, enforcer sandbox.Enforcer, s sample) {
	t.Helper()
	command := cmp.Or(s.command, r.command)
	box, tree := r.open(t, enforcer, s)
	options := check.RunOptions{Tree: tree, Log: filepath.Join(tree, "..", "log"), Timeout: cmp.Or(s.timeout, rig.Patience)}
	trial, err := check.Run(t.Context(), box, check.Check{Command: command}, options)
	must(t, err)
	console, err := os.ReadFile(options.Log)
	must(t, err)
	r.compareReport(t, s, trial.Report)
	if t.Failed() {
		t.Logf("console:\n%s", console)
	}
	if s.changesOutput {
		return
	}

	plainBox, _ := r.open(t, enforcer, s)
	var plainConsole bytes.Buffer
	plain := launch.Shell(command)
	plain.Env = []string{"CI=true"}
	plain.Stdout = &plainConsole
	plain.Stderr = &plainConsole
	code, err := launch.Run(t.Context(), plainBox, plain)
	must(t, err)
	if trial.Check.ExitCode != code {
		t.Errorf("exit code %d, but %d in a plain run", trial.Check.ExitCode, code)
	}
	if got, want := r.steady(string(console)), r.steady(plainConsole.String()); got != want {
		t.Errorf("console:\n%s\nbut in a plain run:\n%s", got, want)
	}
}

// open writes a sample's project, and returns a box for it and its real path.
func (r runner) open(t *testing.T, enforcer sandbox.Enforcer, s sample) (*sandbox.Box, string) {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "sample-")
	must(t, err)
	policy := sandbox.Policy{
		Project: filepath.Join(dir, "my project"), Workspace: filepath.Join(dir, "my tree"), Cache: filepath.Join(scratch, "cache"),
		Read: r.read, Loopback: true, Set: map[string]string{},
	}
	must(t, os.Mkdir(policy.Project, 0o700))
	must(t, os.Mkdir(policy.Workspace, 0o700))
	for name, content := range r.files.with(s.files) {
		path := filepath.Join(policy.Workspace, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o700))
	}
	if r.prepare != nil {
		r.prepare(t, policy.Workspace)
	}

	var path []string
	for _, name := range append(slices.Clone(r.tools), "make") {
		tool := rig.Tool(t, name)
		policy.Programs = append(policy.Programs, tool)
		path = append(path, filepath.Dir(tool))
	}
	policy.Set["PATH"] = strings.Join(append(path, "/usr/bin", "/bin"), ":")
	maps.Copy(policy.Set, r.env)
	maps.Copy(policy.Set, s.env)
	box, err := sandbox.New(enforcer, policy)
	must(t, err)
	t.Cleanup(func() { must(t, box.Close()) })
	return box, policy.Workspace
}

var usualNoise = regexp.MustCompile(`\d+(\.\d+)? ?(ms|s|sec|seconds)\b|sample-\d+|locum-\d+|0x[0-9a-f]+`)

// steady takes out of a console's output what differs between any two runs.
func (r runner) steady(console string) string {
	if r.noise != "" {
		console = regexp.MustCompile(r.noise).ReplaceAllString(console, "~")
	}
	return usualNoise.ReplaceAllString(console, "~")
}

func (r runner) compareReport(t *testing.T, s sample, got record.TestReport) {
	t.Helper()
	runners := s.runners
	if runners == nil && !s.unseen {
		runners = []string{r.name}
	}
	if !slices.Equal(got.Runners, runners) {
		t.Errorf("runners %q, want %q", got.Runners, runners)
	}

	byID := map[string]record.Test{}
	byOutcome := map[record.Outcome][]string{}
	for _, test := range got.Tests {
		byID[test.ID()] = test
		byOutcome[test.Outcome] = append(byOutcome[test.Outcome], test.ID())
	}
	sameNames(t, "passed", byOutcome[record.TestPassed], s.passed)
	sameNames(t, "failed", byOutcome[record.TestFailed], s.failed)
	sameNames(t, "skipped", byOutcome[record.TestSkipped], s.skipped)
	for id, want := range s.causes {
		if cause := byID[id].Cause; cause == nil || cause.Place != want.Place || !strings.Contains(cause.Message, want.Message) {
			t.Errorf("%s has the cause %+v, want %+v", id, cause, want)
		}
	}
	for id, want := range s.defined {
		if byID[id].File != want {
			t.Errorf("%s is defined in %q, want %q", id, byID[id].File, want)
		}
	}
	if !slices.EqualFunc(got.Faults, s.faults, faultFits) {
		t.Errorf("faults %+v, want %+v", got.Faults, s.faults)
	}
}

func faultFits(got, want record.Fault) bool {
	samePlace := want.Place == "" || got.Place == want.Place
	return got.Kind == want.Kind && got.Suite == want.Suite && samePlace && strings.Contains(got.Message, want.Message)
}

func sameNames(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s %q, want %q", what, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
