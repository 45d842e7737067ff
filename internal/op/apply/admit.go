package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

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

// admit settles what is to land. It returns the runs that the request names, if none of them needs force that it lacks.
func (a *applier) admit(ctx context.Context) ([]record.Result, error) {
	var runs []record.Result
	for _, ref := range a.request.Refs {
		r, err := a.find(ctx, ref)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(a.work.IDs, r.ID) {
			runs = append(runs, r)
			a.work.IDs = append(a.work.IDs, r.ID)
		}
	}
	if len(runs) == 0 {
		return nil, usage.Errorf("name a run to apply")
	}
	a.work.Source = runs[0]
	if err := a.choosePart(); err != nil {
		return nil, err
	}
	for i, r := range runs {
		if a.partGetsOwnVerdict() {
			r.Status = record.PatchReady
		}
		if err := land.Trusted(a.core.Ledger, r, a.work.IDs[:i]); err != nil && !a.request.Force {
			return nil, err
		}
	}
	return runs, nil
}

// find returns the run whose patch ref names, with the verdict that it has by now.
func (a *applier) find(ctx context.Context, ref string) (record.Result, error) {
	all := a.core.Ledger
	r, err := all.GetPatch(ctx, a.request.Dir, ref)
	if err != nil {
		return r, err
	}
	// A recheck is no verdict of its own, so it stands for the run that it checked.
	if request, err := all.Request(r.ID); err == nil && request.Recheck {
		return a.find(ctx, request.Combine[0])
	}
	if err := ledger.NotProof(r); err != nil {
		return r, err
	}
	if err := ledger.HasPatch(r); err != nil {
		return r, err
	}
	// What an apply that was cut short comes to decides what is applied already.
	note, err := land.Recover(ctx, all, r.Project)
	if note != "" {
		a.warn(note)
	}
	return land.Reconsidered(all, r), err
}

// choosePart gives the work the picks that the request asks for, unless they are the whole patch.
func (a *applier) choosePart() error {
	if len(a.request.Only)+len(a.request.Part) == 0 {
		return nil
	}
	if len(a.work.IDs) > 1 {
		return usage.Errorf("--only takes a part of one run: apply the runs one at a time")
	}
	whole, err := a.core.Ledger.Remaining(a.work.Source, time.Now(), nil)
	if err != nil {
		return err
	}
	paths := whole.Paths()
	matched, err := a.matchOnly(paths)
	if err != nil {
		return err
	}
	picks := slices.Concat(a.request.Part, matched)
	for _, pick := range picks {
		if _, found := slices.BinarySearch(paths, pick.Path); !found {
			return usage.Errorf("the patch of run %s does not change %s", a.work.Source.ID, text.Name(pick.Path))
		}
	}
	covered, err := whole.CoveredBy(picks)
	if !covered {
		a.work.Part = picks
	}
	return err
}

// matchOnly returns a pick for each of the paths that the request's globs allow.
func (a *applier) matchOnly(paths []string) ([]record.Pick, error) {
	if len(a.request.Only) == 0 {
		return nil, nil
	}
	source := a.work.Source
	// From outside the run's project, the globs start at its root.
	here, _ := workspace.Find(a.request.Dir)
	if here.Root != source.Project {
		here.Sub = ""
	}
	only, err := scope.Parse(source.Project, here.Sub, a.request.Only)
	if err != nil {
		return nil, usage.Errorf("--only: %w", err)
	}
	var picks []record.Pick
	for _, path := range paths {
		if len(only.Outside([]string{path})) == 0 {
			picks = append(picks, record.Pick{Path: path})
		}
	}
	if len(picks) == 0 {
		return nil, usage.Errorf("--only %s matches nothing in run %s, which changes %s",
			text.Line(strings.Join(a.request.Only, " "), 200), source.ID, text.List(paths, 10))
	}
	return picks, nil
}

// consent returns a *ReviewError unless the user stands behind each of the runs that needs review.
func (request Request) consent(runs ...record.Result) error {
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
