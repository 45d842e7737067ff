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
	"github.com/locum/locum/internal/util/usage"
)

// Request names the runs whose patches are to land.
type Request struct {
	Dir  string
	Refs []string
	// Force also takes runs that are not patch_ready, and several that fail their checks together.
	Force bool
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
	Verified  bool     `json:"verified"`
	Warnings  []string `json:"warnings"`
	// Together is the check of several runs as one. It is also set when that check is why nothing was applied.
	Together *record.Result `json:"together,omitempty"`
}

// Run lands the patches, all or nothing. Several are first checked together, which watch hears about if it is set.
func Run(ctx context.Context, core *run.Core, request Request, watch record.Watcher) (Result, error) {
	result := Result{Written: []string{}, Merged: []string{}, Warnings: []string{}}
	if confine.Inside() {
		return result, usage.Errorf("a delegate cannot apply patches: its own changes reach the user as one")
	}
	source, ids, err := admit(ctx, core.Ledger, request)
	if err != nil {
		return result, err
	}
	result.IDs = ids
	result.Project = source.Project
	if len(ids) > 1 {
		source, err = core.Check(ctx, record.Request{Dir: request.Dir, Combination: record.Combination{Combine: ids}}, watch)
		if err != nil {
			return result, err
		}
		result.Together = &source
		forced := request.Force && source.Status == record.ChecksFailed
		if !source.Status.Passed() && !forced {
			return result, fmt.Errorf("nothing was applied, because the patches fail together: %s", *source.Error)
		}
	}
	result.Verified = source.Verified
	result.Reinstall = source.Reinstall

	landing, err := land.Apply(ctx, core.Ledger, source, ids)
	result.Written = append(result.Written, landing.Written...)
	result.Merged = append(result.Merged, landing.Merged...)
	result.Warnings = append(result.Warnings, slices.Concat(source.Warnings, landing.Warnings)...)
	return result, err
}

// admit returns the first of the runs that the request names, and the ids of them all, if each of them may land.
func admit(ctx context.Context, runs *ledger.Ledger, request Request) (first record.Result, ids []string, err error) {
	for _, ref := range request.Refs {
		r, err := runs.GetPatch(ctx, request.Dir, ref)
		if err != nil {
			return first, nil, err
		}
		if slices.Contains(ids, r.ID) {
			continue
		}
		if err := ledger.NotProof(r); err != nil {
			return first, nil, err
		}
		if err := ledger.HasPatch(r); err != nil {
			return first, nil, err
		}
		if err := land.Trusted(runs, r, ids); err != nil && !request.Force {
			return first, nil, err
		}
		if len(ids) == 0 {
			first = r
		}
		ids = append(ids, r.ID)
	}
	if len(ids) == 0 {
		return first, nil, usage.Errorf("name a run to apply")
	}
	return first, ids, nil
}
