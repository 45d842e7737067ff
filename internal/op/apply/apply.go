// Package apply lands finished runs' patches in their project, once it is sure that they may land.
package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// Request names the runs whose patches are to land.
type Request struct {
	Dir  string
	Refs []string
	// Force also takes runs that failed or need review, and several that fail their checks together.
	Force bool
	// AllowTestChanges is the user's word for what needs review.
	AllowTestChanges bool
	// Ask shows a person the runs that need review, and reports whether they agreed. It is nil if nobody can be asked.
	Ask func(doubted []record.Result) bool
}

// ReviewError refuses an apply for want of the user's word on a run that needs review.
type ReviewError struct {
	Run record.Result
	// Declined is true when the user was asked.
	Declined bool
}

func (e *ReviewError) Error() string {
	if e.Declined {
		return "nothing was applied"
	}
	return fmt.Sprintf("nothing was applied, because run %s needs review: read it with \"locum show %[1]s\", "+
		"then apply at a terminal, or with --allow-test-changes", e.Run.ID)
}

// Result says what an apply did.
type Result struct {
	IDs     []string `json:"ids"`
	Project string   `json:"project"`
	// Written lists the paths that changed. It is empty when the project already had the result.
	Written []string `json:"written"`
	// Merged lists those that were merged with the user's own edits.
	Merged    []string `json:"merged"`
	Reinstall []string `json:"reinstall,omitempty"`
	// Status and Verified are those of the run, or of several together.
	Status   record.Status `json:"status"`
	Verified bool          `json:"verified"`
	Warnings []string      `json:"warnings"`
	// Together is the check of several runs as one. It is also set when that check is why nothing was applied.
	Together *record.Result `json:"together,omitempty"`
}

// Run lands the patches, all or nothing. Several are first checked together, which watch hears about if it is set.
func Run(ctx context.Context, core *run.Core, request Request, watch record.Watcher) (Result, error) {
	result := Result{Written: []string{}, Merged: []string{}, Warnings: []string{}}
	if confine.Inside() {
		return result, usage.Errorf("a delegate cannot apply patches: its own changes reach the user as one")
	}
	runs, ids, err := admit(ctx, core.Ledger, request)
	if err != nil {
		return result, err
	}
	source := runs[0]
	result.IDs = ids
	result.Project = source.Project
	if request.Ask == nil {
		// Nobody can be asked later, so a check of them together would be in vain.
		if err := request.consent(runs); err != nil {
			return result, err
		}
	}
	if len(ids) > 1 {
		together := record.Request{Dir: request.Dir}
		together.Combine = ids
		together.AllowTestChanges = request.AllowTestChanges
		source, err = core.Check(ctx, together, watch)
		if err != nil {
			return result, err
		}
		result.Together = &source
		forced := request.Force && source.Status == record.ChecksFailed
		if !source.Status.BrokeNothing() && !forced {
			return result, fmt.Errorf("nothing was applied, because the patches fail together: %s", *source.Error)
		}
		runs = append(runs, source)
	}
	if err := request.consent(runs); err != nil {
		return result, err
	}
	result.Status = source.Status
	result.Verified = source.Verified
	result.Reinstall = source.Reinstall

	landing, err := land.Apply(ctx, core.Ledger, source, ids)
	result.Written = append(result.Written, landing.Written...)
	result.Merged = append(result.Merged, landing.Merged...)
	result.Warnings = append(result.Warnings, slices.Concat(source.Warnings, landing.Warnings)...)
	return result, err
}

// consent returns a *ReviewError unless the user stands behind each of the runs that needs review.
func (request Request) consent(runs []record.Result) error {
	doubted := lists.Filter(runs, func(r record.Result) bool { return r.Status == record.NeedsReview })
	switch {
	case len(doubted) == 0 || request.Force || request.AllowTestChanges:
		return nil
	case request.Ask == nil:
		return &ReviewError{Run: doubted[0]}
	case request.Ask(doubted):
		return nil
	default:
		return &ReviewError{Run: doubted[0], Declined: true}
	}
}

// admit returns the runs that the request names, and their ids, if none of them needs force that it lacks.
func admit(ctx context.Context, all *ledger.Ledger, request Request) (runs []record.Result, ids []string, err error) {
	for _, ref := range request.Refs {
		r, err := all.GetPatch(ctx, request.Dir, ref)
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(ids, r.ID) {
			continue
		}
		if err := ledger.HasPatch(r); err != nil {
			return nil, nil, err
		}
		if err := land.Trusted(all, r, ids); err != nil && !request.Force {
			return nil, nil, err
		}
		runs = append(runs, r)
		ids = append(ids, r.ID)
	}
	if len(ids) == 0 {
		return nil, nil, usage.Errorf("name a run to apply")
	}
	return runs, ids, nil
}
