package verdict_test

import (
	"cmp"
	"maps"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestEveryRunner(t *testing.T) {
	t.Parallel()
	allRows := os.Getenv("LOCUM_TEST_ALL_ROWS") == "1"
	for _, r := range runners() {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			switch {
			case allRows:
				rig.EachEnforcer(t, func(t *testing.T, enforcer string) { tryGroups(t, r, enforcer, true) })
			case runtime.GOOS == "linux":
				t.Run(r.enforcer, func(t *testing.T) { tryGroups(t, r, r.enforcer, !r.slow) })
			default:
				tryGroups(t, r, "", !r.slow)
			}
		})
	}
}

// tryGroups runs a runner's rows in one world, so that they share its caches.
func tryGroups(t *testing.T, r runner, enforcer string, allRows bool) {
	t.Helper()
	if r.needs != "" {
		rig.Installed(t, r.needs)
	}
	tools := append([]string{"make"}, r.tools...)
	w := rig.New(t, rig.Options{Files: files{}, Tools: tools, Env: r.env, Enforcer: enforcer, Unprivileged: r.unprivileged})
	for _, g := range groups(r) {
		rows := slices.DeleteFunc(g.rows, func(next row) bool { return !allRows && !next.ofRunner })
		if len(rows) == 0 {
			continue
		}
		base := newProject(r)
		g.base(base)
		w.Git("rm", "-rq", "--ignore-unmatch", ".")
		w.Commit(base.files())
		for _, next := range rows {
			patched := newProject(r)
			g.base(patched)
			next.patch(patched)
			if !maps.Equal(base.files(), patched.files()) {
				t.Run(g.name+": "+next.name, func(t *testing.T) { tryRow(t, w, next, writing(base.files(), patched.files())) })
			}
		}
	}
}

func tryRow(t *testing.T, w *rig.World, next row, delegate string) {
	t.Helper()
	check := cmp.Or(next.check, "make test")
	flags := slices.Clone(next.flags)
	if next.draws != nil {
		check = next.draws.line(t, w) + " && " + check
		flags = append(flags, oneByOne...)
	}
	run := expect(t, w, next.want, "run", append(flags, "--check", check, "--command", delegate)...)
	// A runner that cannot start at all would otherwise satisfy every row that wants a failure.
	if run.Tests == nil {
		t.Errorf("the runner gave no per-test results: %s", account(run))
	}
}
