// Package rig is what the end-to-end tests stand on: the built binary, throwaway worlds to run it in, and ways to look at
// what it did.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	func TestEdit(t *testing.T) {
//		rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
//			w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"go"}, Files: map[string]string{"a.txt": "a\n"}})
//			before := rig.Digest(t, w.Project)
//			result := w.Result("run", "--command", "echo b > a.txt")
//			rig.Unchanged(t, w.Project, before)
//			w.Locum("apply", result.ID).Want(0)
//		})
//	}
//
//	func TestScripts(t *testing.T) { testscript.Run(t, rig.Params("testdata", rig.Options{})) }
package rig

import (
	"fmt"
	"os"
	"testing"

	"github.com/locum/locum/internal/sandbox"
)

// binVariable tells the re-executed test binary where the built programs are.
const binVariable = "LOCUM_TEST_BIN"

// Main builds locum and the fake agy, runs the tests in a loopback-only network where one can be made, and exits.
// With LOCUM_TEST_RACE=1 locum is built with the race detector, and a race fails the test whose world it was in.
func Main(m *testing.M) {
	sandbox.Main()
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	if binDir = os.Getenv(binVariable); binDir != "" {
		finishIsolation()
		return m.Run(), nil
	}
	// Building comes first, since it may download modules.
	var err error
	if binDir, err = build(); err != nil {
		return 0, err
	}
	defer removeTree(binDir)
	if code, ok := runIsolated(); ok {
		return code, nil
	}
	return m.Run(), nil
}

// must ends the test on an error in the rig's own work.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// missing skips the test, except in CI, where everything has to be there.
func missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
