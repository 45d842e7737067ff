package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
)

// section is a part of the list. The sections are shown in this order.
type section int

const (
	needsYou section = iota
	working
	done
)

func (s section) String() string { return [...]string{"Needs you", "Working", "Done"}[s] }

// attentionSpan is how long a finished run can need the user. Without it, forgotten patches would bury the live runs.
const attentionSpan = 24 * time.Hour

// row is one run's place in the list.
type row struct {
	run     *record.Result
	section section
	// nested is true for each run of a group but the one that leads it.
	nested bool
}

// arrange groups runs, which come newest first, and puts the groups that need the user first.
// reviews gives for a review's id that of the run that it judges.
func arrange(runs []record.Result, reviews map[string]string, now time.Time) []row {
	byID := map[string]*record.Result{}
	for i := range runs {
		byID[runs[i].ID] = &runs[i]
	}
	var keys []string
	groups := map[string][]*record.Result{}
	for i := range runs {
		key := groupKey(&runs[i], byID, reviews)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], &runs[i])
	}

	var rows []row
	for _, key := range keys {
		group := groups[key]
		if led := arrangeLed(group, now); led != nil {
			rows = append(rows, led...)
			continue
		}
		// The newest run that is not an answer about the others leads.
		lead := max(slices.IndexFunc(group, func(r *record.Result) bool { return !r.AnswerOnly }), 0)
		place := sectionOf(group, group[lead], now)
		rows = append(rows, row{run: group[lead], section: place})
		for _, r := range slices.Delete(group, lead, lead+1) {
			rows = append(rows, row{run: r, section: place, nested: true})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.section, b.section) })
	return rows
}

// groupKey is the same for the turns of a conversation, for the runs of a race or a team, and for a review and what it judges.
func groupKey(r *record.Result, byID map[string]*record.Result, reviews map[string]string) string {
	if judged := byID[reviews[r.ID]]; judged != nil {
		r = judged
	}
	if first := byID[r.Thread]; first != nil {
		r = first
	}
	if key := team.Key(*r); key != "" {
		return r.Project + "\x00" + key
	}
	return cmp.Or(r.Group, r.Thread, r.ID)
}

func sectionOf(group []*record.Result, lead *record.Result, now time.Time) section {
	switch {
	case slices.ContainsFunc(group, func(r *record.Result) bool { return r.Status.Live() }):
		return working
	case awaitsDecision(lead) && now.Sub(lead.Ended) < attentionSpan:
		return needsYou
	default:
		return done
	}
}

// awaitsDecision reports whether a finished run has a patch that has gone nowhere yet, or has failed.
func awaitsDecision(r *record.Result) bool {
	settled := !r.Applied.IsZero() || r.Branch != nil || r.IsProof()
	return !settled && r.Status != record.Success && r.Status != record.Cancelled
}

// matches reports whether each word of the filter is somewhere in what the list knows of the run.
func matches(r *record.Result, filter string) bool {
	facts := []string{r.ID, r.Name, r.Title, string(r.Status), r.Engine, r.Model, r.Role}
	if !r.Applied.IsZero() {
		facts = append(facts, "applied")
	}
	known := strings.ToLower(strings.Join(facts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(known, word) {
			return false
		}
	}
	return true
}
