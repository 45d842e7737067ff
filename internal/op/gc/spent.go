package gc

import (
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// census is every finished run that can be read, for deciding which are spent.
type census struct {
	ledger *ledger.Ledger
	// age is how old a run must be to be spent, or 0 if only checks are.
	age  time.Duration
	runs map[string]record.Result
	// kept has the ids of the other runs, and needed those of the runs that an unapplied patch or a live run builds on.
	kept, needed map[string]bool
}

func takeCensus(runs *ledger.Ledger, ids []string, age time.Duration) census {
	c := census{ledger: runs, age: age, runs: map[string]record.Result{}, kept: map[string]bool{}, needed: map[string]bool{}}
	for _, id := range ids {
		r, err := runs.Stored(id)
		if err != nil || r.Status.Live() {
			c.kept[id] = true
		} else {
			c.runs[id] = r
		}
		if age > 0 && err == nil && (r.Status.Live() || holdsWork(r)) {
			for _, under := range append(runs.Beneath(r), r.Continues) {
				c.needed[under] = true
			}
		}
	}
	return c
}

// holdsWork reports whether r has a patch that is not applied.
func holdsWork(r record.Result) bool { return r.Patch != nil && r.Applied.IsZero() }

func (c census) isOld(r record.Result) bool { return c.age > 0 && time.Since(r.Ended) > c.age }

// isSpent reports whether a finished run can go. A race goes or stays as one thing.
func (c census) isSpent(r record.Result) bool {
	if r.Lead != nil {
		return c.isSpentLead(r)
	}
	if c.kept[r.Group] {
		// Its race or team is still going.
		return false
	}
	if lead, found := c.runs[r.Group]; found && lead.Lead.Kind == record.Race {
		return c.isSpentRace(lead)
	}
	oldCheck := r.Hidden && r.Engine == record.NoEngine && time.Since(r.Ended) > checkLife
	return oldCheck || (c.isOld(r) && !holdsWork(r))
}

// isSpentLead reports whether none of a group's runs will be left.
func (c census) isSpentLead(lead record.Result) bool {
	return !slices.ContainsFunc(lead.Lead.Members, func(id string) bool {
		member, found := c.runs[id]
		return c.kept[id] || (found && !c.isSpent(member))
	})
}

// isSpentRace reports whether a race is old, and either has no patch or has had one chosen. The others then lost, and go with it.
func (c census) isSpentRace(lead record.Result) bool {
	if !c.isOld(lead) {
		return false
	}
	var anyWork, chosen bool
	for _, id := range lead.Lead.Members {
		member, found := c.runs[id]
		if c.kept[id] || c.needed[id] {
			return false
		}
		anyWork = anyWork || holdsWork(member)
		chosen = chosen || (found && !c.ledger.Landed(member.Project, id).IsZero())
	}
	return chosen || !anyWork
}
