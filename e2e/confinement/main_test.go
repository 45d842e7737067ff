// Package confinement_test shows, through the built binary, that the OS keeps the project safe and that a pass is earned.
package confinement_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

type files = map[string]string

// everywhere runs test under each enforcer, as each user.
func everywhere(t *testing.T, o rig.Options, test func(*testing.T, *rig.World)) {
	t.Helper()
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		o := o
		o.Enforcer = enforcer
		asEachUser(t, o, test)
	})
}

// asEachUser runs test as an unprivileged user and, if this one is root, as root too.
// The unprivileged user has the Landlock of Ubuntu 24.04, as most do.
func asEachUser(t *testing.T, o rig.Options, test func(*testing.T, *rig.World)) {
	t.Helper()
	users := map[string]bool{"unprivileged": true}
	if os.Getuid() == 0 {
		users["root"] = false
	}
	for name, unprivileged := range users {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := o
			o.Unprivileged = unprivileged
			w := rig.New(t, o)
			if unprivileged {
				w.Env["LOCUM_LANDLOCK_ABI"] = "4"
			}
			test(t, w)
		})
	}
}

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
		w.T.Fatalf("want %s, got %s under %q\n%s\n%s", want, r.Status, r.Confinement, w.Locum("show", r.ID), logs(w, r))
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
		w.T.Fatalf("the failure is not the patch's:\n%s", logs(w, r))
	}
}

func logs(w *rig.World, r record.Result) string {
	w.T.Helper()
	var all strings.Builder
	for _, c := range r.Checks {
		all.WriteString("$ " + c.Command + "\n" + w.Read(c.Log))
	}
	return all.String()
}

func warns(w *rig.World, r record.Result, text string) {
	w.T.Helper()
	if !strings.Contains(strings.Join(r.Warnings, "\n"), text) {
		w.T.Errorf("no warning has %q: %q", text, r.Warnings)
	}
}
