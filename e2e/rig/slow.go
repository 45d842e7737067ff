package rig

import (
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/locum/locum/internal/record"
)

// MakeSlow rewrites the record of a finished run, so that its first check seems to have taken two minutes.
func (w *World) MakeSlow(id string) {
	w.T.Helper()
	r := w.Result("show", id)
	r.Checks[0].Started = r.Checks[0].Ended.Add(-2 * time.Minute)
	data, err := json.Marshal(r)
	if err != nil {
		w.T.Fatal(err)
	}
	w.Write(filepath.Join(r.Bundle, record.ResultFile), string(data))
}
