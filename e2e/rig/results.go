package rig

import (
	"path/filepath"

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
