// Package confinement_test shows, through the built binary, that the OS keeps the project safe and that a pass is earned.
package confinement_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

type files = map[string]string

// delegate runs a shell line as the delegate, and requires the given status.
func delegate(w *rig.World, want record.Status, line string, flags ...string) record.Result {
	w.T.Helper()
	r := w.Result("run", append([]string{"--command", line}, flags...)...)
	wantStatus(w, r, want)
	return r
}

func wantStatus(w *rig.World, r record.Result, want record.Status) {
	w.T.Helper()
	if r.Status != want || r.Confinement != w.Env["LOCUM_SANDBOX"] {
		w.T.Fatalf("want %s, got %s under %q\n%s\n%s", want, r.Status, r.Confinement, w.Locum("show", r.ID), w.CheckLogs(r))
	}
}

// passes requires a verified patch of exactly the given paths.
func passes(w *rig.World, line, paths string, flags ...string) record.Result {
	w.T.Helper()
	r := delegate(w, record.PatchReady, line, flags...)
	if !r.Verified || !slices.Equal(r.ChangedPaths, strings.Fields(paths)) {
		w.T.Fatalf("verified: %v, changed: %q, want %s", r.Verified, r.ChangedPaths, paths)
	}
	return r
}

// fails requires the delegate's patch to break a check.
func fails(w *rig.World, line string, flags ...string) {
	w.T.Helper()
	blamesThePatch(w, delegate(w, record.ChecksFailed, line, flags...))
}

// blamesThePatch requires a check to have failed because of the patch, and not of the confinement: it passes on the base.
func blamesThePatch(w *rig.World, r record.Result) {
	w.T.Helper()
	wantStatus(w, r, record.ChecksFailed)
	if r.Verified || slices.ContainsFunc(r.Checks, func(c record.Check) bool { return c.FailsOnBase || c.Setup && !c.Passed }) {
		w.T.Fatalf("the failure is not the patch's:\n%s", w.CheckLogs(r))
	}
}
