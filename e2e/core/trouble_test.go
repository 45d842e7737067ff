package core_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestACheckThatCannotStartIsLocumsError(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux limits the length of a single argument")
	}
	// Linux refuses to start a program with an argument this long, so the shell never runs.
	tooLong := "true " + strings.Repeat("x", 200<<10)
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		files := map[string]string{"a.txt": "one\n", projectSettings: "checks: " + tooLong + "\n"}
		w := rig.New(t, rig.Options{Enforcer: enforcer, Files: files})
		out := w.Locum("run", "--quiet", "--json", "--repair", "2", "--apply", "--command", edit)
		var got run
		out.JSON(&got)
		if out.Code != 1 || got.Status != "error" || !strings.Contains(got.Error, "argument list too long") {
			t.Errorf("exit code %d and status %s, want an error that gives the cause: %.300s", out.Code, got.Status, got.Error)
		}
		if got.Attempts != 1 {
			t.Errorf("the delegate had %d turns, want no repair", got.Attempts)
		}
		if blamesTheBase(got) {
			t.Error("the check is said to fail on the base")
		}
		if w.Read("a.txt") != "one\n" {
			t.Error("the patch was applied")
		}
		w.Locum("diff", got.ID).Want(0, "+two")
	})
}

// blamesTheBase reports whether a check or a warning says that the project fails without the patch.
func blamesTheBase(r run) bool {
	marked := slices.ContainsFunc(r.Checks, func(c check) bool { return c.FailsOnBase })
	return marked || strings.Contains(strings.Join(r.Warnings, "\n"), "on the base")
}
