// Package apply lands finished runs' patches in their project or on a branch, once it is sure that they may land.
package apply

import (
	"context"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/usage"
)

// Request names the runs whose patches are to land, and says how.
type Request struct {
	Dir  string
	Refs []string
	// Only holds globs, relative to Dir, and Part holds files or hunks. With either, only that much of one run's patch lands.
	// Ledger.Remaining gives the patch to pick from, and its Hunks method the hunks.
	Only []string
	Part []record.Pick

	// Force also takes runs that failed or need review, and several that fail their checks together. It implies NoCheck for one run.
	Force bool
	// AllowTestChanges is the user's word for what needs review.
	AllowTestChanges bool
	// NoCheck runs no check, whatever has changed since the verdict.
	NoCheck bool
	// Ask shows a person the runs that need review, and reports whether they agreed. It is nil if nobody can be asked.
	Ask func(doubted []record.Result) bool
	// AskSlow asks a person about checks that are due, and that took over a minute before. If it is nil, they run.
	AskSlow func(took time.Duration) Choice

	// Patience, if set, puts a check that is due in the background, and waits at most this long for it.
	// One that took over a minute before is not awaited. The error is then a *PendingError.
	Patience time.Duration
	// Checked is the id of the check in an earlier *PendingError. It counts even if the files have changed again.
	Checked string

	// Branch, if set, commits the patch and leaves the user's files alone.
	Branch *Branch
}

// Result says what an apply did.
type Result struct {
	IDs     []string `json:"ids"`
	Project string   `json:"project"`
	// Written lists the paths that changed. It is empty when the project already had the result, and for a branch.
	Written []string `json:"written"`
	// Merged lists those that were merged with the user's own edits.
	Merged []string `json:"merged"`
	// Partial is true when some of the patch is still to be applied.
	Partial   bool     `json:"partial"`
	Reinstall []string `json:"reinstall,omitempty"`
	// Status and Verified are those of what landed, by the latest check of it.
	Status   record.Status `json:"status"`
	Verified bool          `json:"verified"`
	Warnings []string      `json:"warnings"`
	// Together is the check of several runs as one. Check is that of one run on files that have changed, or of a part.
	// Each is also set when it is why nothing was applied.
	Together *record.Result `json:"together,omitempty"`
	Check    *record.Result `json:"check,omitempty"`

	Branch string `json:"branch,omitempty"`
	// Uncommitted lists the user's own uncommitted changes that the branch holds too.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// PullRequest is the address of the pull request that was opened.
	PullRequest string `json:"pull_request,omitempty"`
}

// applier is one call of Run.
type applier struct {
	core    *run.Core
	request Request
	watch   record.Watcher
	result  Result
	// work is what is to land. Its source takes on the verdict of each later check.
	work land.Work
}

// Run lands the patches, all or nothing. Whatever no check has seen is checked first, which watch hears about if it is set.
func Run(ctx context.Context, core *run.Core, request Request, watch record.Watcher) (Result, error) {
	a := &applier{core: core, request: request, watch: watch}
	a.result = Result{Written: []string{}, Merged: []string{}, Warnings: []string{}}
	err := a.run(ctx)
	return a.result, err
}

func (a *applier) run(ctx context.Context) error {
	if confine.Inside() {
		return usage.Errorf("a delegate cannot apply patches: its own changes reach the user as one")
	}
	runs, err := a.admit(ctx)
	if err != nil {
		return err
	}
	a.result.IDs = a.work.IDs
	a.result.Project = a.work.Source.Project
	if a.request.Branch != nil {
		if err := a.canBranch(ctx); err != nil {
			return err
		}
	}

	switch {
	case len(runs) > 1:
		err = a.checkTogether(ctx, runs)
	case len(a.work.Part) > 0:
		err = a.checkPart(ctx)
	default:
		err = a.checkAgain(ctx)
	}
	if err != nil {
		return err
	}
	source := a.work.Source
	a.result.Status = source.Status
	a.result.Verified = source.Verified
	a.warn(source.Warnings...)
	if a.request.Branch != nil {
		return a.branch(ctx)
	}
	return a.write(ctx)
}

func (a *applier) write(ctx context.Context) error {
	landing, err := land.Apply(ctx, a.core.Ledger, a.work)
	a.result.Written = append(a.result.Written, landing.Written...)
	a.result.Merged = append(a.result.Merged, landing.Merged...)
	a.result.Partial = landing.Partial
	a.result.Reinstall = a.work.Source.Reinstall
	a.warn(landing.Warnings...)
	return err
}

func (a *applier) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(a.result.Warnings, warning) {
			a.result.Warnings = append(a.result.Warnings, warning)
		}
	}
}

func (a *applier) begin(stage record.Stage, about string) {
	if a.watch != nil {
		a.watch(record.Event{Kind: record.StageEvent, Stage: stage, Text: about})
	}
}
