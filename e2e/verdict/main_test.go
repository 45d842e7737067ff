// Package verdict_test holds the verdict to its promises, through the built binary's JSON and with the real test runners.
//
// One table of patches runs over every runner. By default each runner has one enforcer, and the slow ones take only the
// rows that depend on the runner. With LOCUM_TEST_ALL_ROWS=1 every runner takes every row under each enforcer.
package verdict_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

// files maps the paths in a project to their contents.
type files map[string]string

// with returns the files with others added or replaced.
func (f files) with(others files) files {
	all := files{}
	maps.Copy(all, f)
	maps.Copy(all, others)
	return all
}

// writing returns a shell line that writes those of the files that differ from the base's.
func writing(base, patched files) string {
	var steps []string
	for _, name := range slices.Sorted(maps.Keys(patched)) {
		if old, exists := base[name]; !exists || old != patched[name] {
			steps = append(steps, fmt.Sprintf("mkdir -p %s && printf %%s %s > %s", path.Dir(name), rig.Quote(patched[name]), name))
		}
	}
	return strings.Join(steps, " && ")
}

// The outcomes that a run can have. unverified is a patch_ready that is not verified.
const (
	verified      = "verified"
	unverified    = "patch_ready"
	failed        = "checks_failed"
	needsReview   = "needs_review"
	noRegressions = "no_regressions"
)

// want is what a run must print. The lists give a part of each name, and are compared only if they are not nil.
type want struct {
	outcome string
	// reason, if set, is the first of the run's reasons.
	reason record.ReasonKind

	fixed, broken, stillFailing, changed, added, proving, flaky []string
}

// none wants a list to be empty.
var none = []string{}

func only(name string) []string { return []string{name} }

// expect runs a locum command with --json, and compares its exit code and the run that it prints with what is wanted.
func expect(t *testing.T, w *rig.World, wanted want, command string, args ...string) record.Result {
	t.Helper()
	// A world may be shared by subtests, and its trouble belongs to the one that is running.
	own := *w
	own.T = t
	return compare(t, own.Locum(append([]string{command, "--json", "--quiet"}, args...)...), wanted)
}

func compare(t *testing.T, out rig.Output, wanted want) record.Result {
	t.Helper()
	var run record.Result
	if err := json.Unmarshal([]byte(out.Stdout), &run); err != nil {
		t.Fatalf("no run was printed: %s", out.Stderr)
	}
	outcome := string(run.Status)
	if run.Verified {
		outcome = verified
	}
	code := 1
	if wanted.outcome == verified || wanted.outcome == unverified {
		code = 0
	}
	if outcome != wanted.outcome || out.Code != code {
		t.Errorf("%s with exit code %d, want %s with %d", outcome, out.Code, wanted.outcome, code)
	}
	if wanted.reason != "" && run.Reason().Kind != wanted.reason {
		t.Errorf("the first reason is %q, want %q", run.Reason().Kind, wanted.reason)
	}
	compareLists(t, run.Tests, wanted)
	if t.Failed() {
		t.Log(account(run))
	}
	return run
}

func compareLists(t *testing.T, tests *record.Tests, wanted want) {
	t.Helper()
	if tests == nil {
		tests = &record.Tests{}
	}
	for _, list := range []struct {
		name      string
		got, want []string
	}{
		{"fixed", tests.Fixed, wanted.fixed},
		{"broken", tests.Broken, wanted.broken},
		{"still_failing", tests.StillFailing, wanted.stillFailing},
		{"changed", tests.Changed, wanted.changed},
		{"added", tests.Added, wanted.added},
		{"proving", tests.Proving, wanted.proving},
		{"flaky", tests.Flaky, wanted.flaky},
	} {
		if list.want != nil && !slices.EqualFunc(list.got, list.want, strings.Contains) {
			t.Errorf("%s is %.500q, want %q", list.name, list.got, list.want)
		}
	}
}

// account tells what a run found, for a test that has failed.
func account(run record.Result) string {
	lines := []string{fmt.Sprintf("reasons: %.200v\nwarnings: %q\ntest edits: %q", run.Reasons, run.Warnings, run.TestEdits)}
	for _, c := range slices.Concat(run.Checks, run.Passes) {
		lines = append(lines, fmt.Sprintf("%s pass: exit code %d, timed out: %t, runners %q: %.400s", c.Pass, c.ExitCode, c.TimedOut, c.Runners, c.Excerpt))
	}
	return strings.Join(lines, "\n")
}
