package rig

import (
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Printed returns what a run's delegate wrote to its standard output. It is empty if the delegate never started.
func (w *World) Printed(r record.Result) string {
	w.T.Helper()
	file := filepath.Join(r.Bundle, record.StdoutFile)
	if !w.Exists(file) {
		return ""
	}
	return w.Read(file)
}

// CheckLogs returns the command and the output of each check of a run's patched pass.
func (w *World) CheckLogs(r record.Result) string {
	w.T.Helper()
	var all strings.Builder
	for _, c := range r.Checks {
		all.WriteString("$ " + c.Command + "\n" + w.Read(c.Log))
	}
	return all.String()
}

// WantWarning fails the test unless one of a run's warnings has the text.
func (w *World) WantWarning(r record.Result, text string) {
	w.T.Helper()
	if !strings.Contains(strings.Join(r.Warnings, "\n"), text) {
		w.T.Errorf("no warning has %q: %q", text, r.Warnings)
	}
}
