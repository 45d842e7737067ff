package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/usage"
)

// ListOptions choose the runs that List returns.
type ListOptions struct {
	// Dir picks the project. All takes every project instead.
	Dir string
	All bool
	// Limit bounds the finished runs; 0 means all. Live ones are always listed.
	Limit int
	// Keep, if set, filters the runs before Limit counts them.
	Keep func(record.Result) bool
	// Leads adds the lead of each race and team that has a listed run.
	Leads bool
}

// Listing is what List found.
type Listing struct {
	// Runs are newest first.
	Runs []record.Result
	// Older counts the runs that Limit left unread.
	Older int
	// Damaged says what is wrong with each record that could not be read.
	Damaged []string
}

// List returns runs. One damaged record hides no other.
func (l *Ledger) List(ctx context.Context, o ListOptions) (Listing, error) {
	root := ""
	if !o.All {
		project, err := workspace.Find(o.Dir)
		if err != nil {
			return Listing{}, usage.Errorf("%w (--all lists every project's runs)", err)
		}
		root = project.Root
	}
	ids, err := l.Store.Recent(root)
	if err != nil {
		return Listing{}, fmt.Errorf("list the runs: %w", err)
	}
	unfinished, err := l.Store.Unfinished()
	if err != nil {
		return Listing{}, fmt.Errorf("list the live runs: %w", err)
	}

	list := Listing{Runs: []record.Result{}}
	finished := 0
	for _, id := range ids {
		if o.Limit > 0 && finished >= o.Limit && !slices.Contains(unfinished, id) {
			list.Older++
			continue
		}
		r, err := l.Load(ctx, id)
		switch {
		case errors.Is(err, ErrNoRun):
			// The run is about to appear, or has just gone.
		case err != nil:
			list.Damaged = append(list.Damaged, err.Error())
		case o.Keep == nil || o.Keep(r):
			list.Runs = append(list.Runs, r.Whole())
			if !r.Status.Live() {
				finished++
			}
		}
	}
	if o.Leads {
		list.Runs = l.withLeads(ctx, list.Runs)
	}
	return list, nil
}
