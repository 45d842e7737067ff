package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
)

// LeadOf returns the lead of the race or team that r belongs to, as it was last recorded, if that is still stored.
func (l *Ledger) LeadOf(r record.Result) (lead record.Result, found bool) {
	if r.Group == "" {
		return record.Result{}, false
	}
	lead, err := l.Stored(r.Group)
	return lead, err == nil && lead.Lead != nil
}

// GetWhole is Get for a caller that treats a race as one thing. Here "last" is the race itself, and not its winner.
func (l *Ledger) GetWhole(ctx context.Context, dir, ref string) (record.Result, error) {
	id, err := l.resolveWhole(dir, ref)
	if err != nil {
		return record.Result{}, err
	}
	return l.Load(ctx, id)
}

func (l *Ledger) resolveWhole(dir, ref string) (string, error) {
	id, err := l.Resolve(dir, ref)
	if err != nil || !strings.EqualFold(ref, last) {
		return id, err
	}
	// A damaged run belongs to no group.
	r, _ := l.Store.Result(id)
	if lead, found := l.LeadOf(r); found && lead.Lead.IsLast() {
		return lead.ID, nil
	}
	return id, nil
}

// inPlaceOf returns the runs that "last" can mean, in order, when it comes to the run id.
// A race that is going stands for its candidates, and one that is over puts them in the order of their rank.
func (l *Ledger) inPlaceOf(id string) []string {
	// A damaged run belongs to no group.
	r, _ := l.Store.Result(id)
	lead, found := l.LeadOf(r)
	if !found || !lead.Lead.IsLast() {
		return []string{id}
	}
	if alive, _ := l.Store.Alive(lead.ID); alive {
		return []string{lead.ID}
	}
	if lead.Lead.Kind != record.Race {
		return []string{id}
	}
	ranked := append(slices.Clone(lead.Lead.Members), id)
	if lead.Status.Live() || lead.Status == record.Interrupted {
		// A race that was killed may not have ranked the candidate that ended last.
		verified := lists.Filter(ranked, l.isVerified)
		return lists.Union(verified, ranked)
	}
	return ranked
}

func (l *Ledger) isVerified(id string) bool {
	r, err := l.Store.Result(id)
	return err == nil && r.Verified
}

// outcomeOf returns the run that has the patch of the finished race or team that r leads. Without one it returns r.
func (l *Ledger) outcomeOf(ctx context.Context, r record.Result) (record.Result, error) {
	if r.Lead == nil || r.Lead.Outcome == "" || r.Status.Live() {
		return r, nil
	}
	return l.Load(ctx, r.Lead.Outcome)
}

// withLeads returns the runs with the lead of each group among them, ahead of the first of its members.
func (l *Ledger) withLeads(ctx context.Context, runs []record.Result) []record.Result {
	all := make([]record.Result, 0, len(runs))
	seen := map[string]bool{"": true}
	for _, r := range runs {
		if !seen[r.Group] {
			seen[r.Group] = true
			// Without its lead, a member is an ordinary run.
			if lead, err := l.Load(ctx, r.Group); err == nil && lead.Lead != nil {
				all = append(all, lead.Whole())
			}
		}
		all = append(all, r)
	}
	return all
}

// discardMembers deletes the runs of the finished race or team that r leads, if it leads one.
func (l *Ledger) discardMembers(ctx context.Context, r record.Result) error {
	if r.Lead == nil {
		return nil
	}
	for _, id := range r.Lead.Members {
		if _, err := l.Discard(ctx, r.Dir, id); err != nil && !errors.Is(err, ErrNoRun) {
			return fmt.Errorf("discard the %s's run %s: %w", r.Lead.Kind, id, err)
		}
	}
	return nil
}

// stillRacing returns an error if r is a candidate in a race that is going, and so has yet to be compared with the others.
func (l *Ledger) stillRacing(r record.Result) error {
	lead, found := l.LeadOf(r)
	if !found || lead.Lead.Kind != record.Race {
		return nil
	}
	if alive, _ := l.Store.Alive(lead.ID); alive {
		return fmt.Errorf("run %s is in a race that is still going: stop that first with \"locum cancel %s\"", r.ID, lead.ID)
	}
	return nil
}

// WasUndone reports whether an apply of r's patch has ever been taken back.
func (l *Ledger) WasUndone(r record.Result) bool {
	// A log that cannot be read has been reported when r was loaded.
	log, _ := l.applies(r.Project)
	return !log.undone[r.ID].IsZero()
}
