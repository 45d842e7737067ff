package toolchain

import (
	"testing"
	"time"
)

func TestLasts(t *testing.T) {
	for folder, want := range map[string]bool{
		"uv/sdists-v9/path":      false,
		"uv/sdists-v9/editable":  false,
		"uv/sdists-v9/pypi":      true,
		"uv/sdists-v9/pypi/path": true,
		"go/pkg/path":            true,
	} {
		if got := Lasts(folder); got != want {
			t.Errorf("%s lasts: %t", folder, got)
		}
	}
}

func TestKeptTime(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		file     string
		modified time.Time
		// moves is -1 for back, 1 for ahead, and 0 for not at all.
		moves int
	}{
		{"cargo-build/pass/debug/deps/a.rlib", now, -1},
		{"cargo-build/pass/debug/deps/a.rlib", now.AddDate(-50, 0, 0), 0},
		{"go-build/00/a", now, 1},
		{"go-build/00/a", now.AddDate(0, 0, 2), 0},
		{"go-build/00/a", now.AddDate(0, 0, -2), 0},
		{"npm/a", now, 0},
	} {
		if got := KeptTime(c.file, c.modified); got.Compare(c.modified) != c.moves {
			t.Errorf("%s from %s is kept as %s", c.file, c.modified, got)
		}
	}
}
