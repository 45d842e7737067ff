package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
)

// This file reads what the first release stored in another way than today's. Nothing on disk is rewritten.

// upgradeRequest gives a stored request the fields that the first release lacked.
func upgradeRequest(r record.Request) record.Request {
	// Teams and the agy wrapper, which both label their runs, used the user's flag to skip checks of their own accord.
	if r.NoCheck && len(r.Labels) > 0 && len(r.Combine) == 0 {
		r.NoCheck = false
		r.SkipChecks = true
	}
	if len(r.Checks) > 0 && r.ChecksBy == "" {
		r.ChecksBy = record.ByUser
		if r.FromModel {
			r.ChecksBy = record.ByModel
		}
	}
	return r
}

// upgradeResult says who named the checks of a result that does not record it, where its request shows that.
func (s Store) upgradeResult(r record.Result) record.Result {
	named := func(c record.Check) bool { return c.ChosenBy == "" && c.Reason == "you asked for it" }
	if !slices.ContainsFunc(r.Checks, named) {
		return r
	}
	request, err := s.Request(r.ID)
	if err != nil {
		return r
	}
	for i, c := range r.Checks {
		if named(c) {
			r.Checks[i].ChosenBy = request.ChecksBy
		}
	}
	return r
}

// onlyMarked reports whether dir's result has that hash, but for a first line with the time of its apply.
// The first release added that line to a sealed result.
func onlyMarked(dir, hash string) bool {
	data, err := os.ReadFile(filepath.Join(dir, record.ResultFile))
	if err != nil {
		return false
	}
	rest, marked := strings.CutPrefix(string(data), "{\n  \"applied_at\": \"")
	when, rest, _ := strings.Cut(rest, "\",\n")
	_, err = time.Parse(time.RFC3339, when)
	return marked && err == nil && sum([]byte("{\n"+rest)) == hash
}

// AppliedAndRemoved returns when the first release removed a run that had been applied, or else the zero time.
func (s Store) AppliedAndRemoved(id string) time.Time {
	info, err := os.Stat(filepath.Join(s.Dir, "applied", filepath.Base(id)))
	if err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	return info.ModTime()
}
