// Package ui_test follows several runs at once, with the plain commands and on the screen.
package ui_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newWorld(t *testing.T) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{Files: map[string]string{"a.txt": "a\n"}})
}

// finished returns a run whose delegate was that shell line, and whose check passed.
func finished(w *rig.World, task, line string) record.Result {
	w.T.Helper()
	return w.Result("run", "--check", "true", "--command", line, task)
}

// going returns a run that lasts until it is cancelled.
func going(w *rig.World, task string) record.Result {
	w.T.Helper()
	return w.Result("run", "--background", "--command", "sleep 600", task)
}
