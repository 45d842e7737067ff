// Package toolchains_test shows that checks run as they do in the user's shell, under each enforcer: with the user's
// tools, downloads and trust decisions, and on nothing that was installed or built before the patch.
package toolchains_test

import (
	"slices"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

type files = map[string]string

// run has a shell line as the delegate, and ends the test unless the run has that status and is verified or not.
func run(w *rig.World, status record.Status, verified bool, line string, flags ...string) record.Result {
	w.T.Helper()
	r := w.Result("run", append([]string{"--command", line}, flags...)...)
	if r.Status != status || r.Verified != verified {
		w.T.Fatalf("want %s, verified %v, for %s\n%s\n%s", status, verified, line, w.Locum("show", r.ID), w.CheckLogs(r))
	}
	return r
}

func passes(w *rig.World, line string, flags ...string) record.Result {
	w.T.Helper()
	return run(w, record.PatchReady, true, line, flags...)
}

// fails requires the patch to break a check that passes on the base.
func fails(w *rig.World, line string, flags ...string) record.Result {
	w.T.Helper()
	r := run(w, record.ChecksFailed, false, line, flags...)
	if slices.ContainsFunc(r.Checks, func(c record.Check) bool { return c.FailsOnBase || (c.Setup && !c.Passed) }) {
		w.T.Fatalf("the failure is not the patch's:\n%s", w.CheckLogs(r))
	}
	return r
}

// unverified requires the patch to be left unverified for one reason.
func unverified(w *rig.World, reason record.ReasonKind, line string, flags ...string) record.Result {
	w.T.Helper()
	r := run(w, record.PatchReady, false, line, flags...)
	if len(r.Reasons) == 0 || r.Reasons[0].Kind != reason {
		w.T.Fatalf("want %s, got %+v", reason, r.Reasons)
	}
	return r
}

// forEveryone requires a shell line to work in the user's shell, as a check, and in agy, which has a HOME of its own.
func forEveryone(w *rig.World, line string) {
	w.T.Helper()
	w.Use("agy")
	w.Env["LOCUM_AGY_AUTH"] = "sign-in"
	w.Sh(line)
	r := w.Result("run", "--engine", "agy", "--check", line, "fake: ask ("+line+") 2>&1 && echo ok >worked")
	if !r.Verified || !slices.Equal(r.ChangedPaths, []string{"worked"}) {
		w.T.Fatalf("%s\n%s", w.Locum("show", r.ID), w.CheckLogs(r))
	}
}
