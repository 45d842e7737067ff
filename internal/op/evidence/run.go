package evidence

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store"
)

// AuditRun checks a run's bundle, which is in the store or is a copy, and that its result follows from its other files.
func AuditRun(ctx context.Context, runs *ledger.Ledger, dir string) *Audit {
	a := AuditFiles(dir)
	var r record.Result
	if !a.Load(record.ResultFile, &r) {
		return a
	}
	a.ID = r.ID
	a.Status = string(r.Status)
	if r.Status.Live() {
		// Its hashes are written when it ends, so their absence is no news.
		a.Problems = nil
		a.Want(false, "the run is not over")
		return a
	}
	a.Rebuild(ctx, r.ChangedPaths)
	answer, err := a.Read(record.AnswerFile)
	a.Want(err == nil && asInJSON(string(answer)) == r.Answer, "%s has another answer than %s", record.ResultFile, record.AnswerFile)

	var request record.Request
	if a.Load(record.RequestFile, &request) {
		a.auditVerdict(request, r)
	}
	a.Delegated = delegated(r) || slices.ContainsFunc(request.Combine, func(id string) bool {
		// A part that is gone shows nothing.
		part, _ := runs.Stored(filepath.Base(id))
		return delegated(part)
	})
	if stored := runs.Bundle(r.ID); filepath.IsLocal(r.ID) && stored != dir {
		if digest, err := store.Digest(stored); err == nil {
			a.Anchor(digest)
		}
	}
	return a
}

func delegated(r record.Result) bool { return r.Attempts > 0 && r.Engine != record.CommandEngine }
