// Package core_test holds the rules that every front shares: whose consent lands a patch, which patches are out of
// date, how a run ends when locum itself has trouble, and what a run records. It reads only the binary's output.
package core_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// options give a world the fake agy, signed in.
func options() rig.Options {
	return rig.Options{Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, rig.Params("testdata", options()))
}

// run is the part of a run's JSON that these tests read.
type run struct {
	ID       string  `json:"id"`
	Status   string  `json:"status"`
	Error    string  `json:"error"`
	Attempts int     `json:"attempts"`
	Checks   []check `json:"checks"`

	Warnings []string `json:"warnings"`
}

type check struct {
	Command     string `json:"command"`
	ChosenBy    string `json:"chosen_by"`
	FailsOnBase bool   `json:"fails_on_base"`
}

// ask runs a locum command with --json, which must succeed, and returns the run that it prints.
func ask(w *rig.World, args ...string) run {
	w.T.Helper()
	var printed run
	w.Locum(append([]string{"--json"}, args...)...).Want(0).JSON(&printed)
	return printed
}
