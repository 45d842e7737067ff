package race

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
)

// Schema names the format of Result.
const Schema = "locum.race.v1"

// NoWinner is the status of a race that ran to its end, and in which no candidate was good enough.
const NoWinner record.Status = "no_winner"

// Result is how a race stands: the output of --json.
type Result struct {
	Schema string `json:"schema"`
	// ID and Name stand for the race in commands.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Status is that of the winner, if there is one.
	Status record.Status `json:"status"`
	// Winner is a run's id, or nil.
	Winner *string `json:"winner"`
	// Candidates are best first. Those that are still going come last.
	Candidates []Candidate `json:"candidates"`
	CrossTests []CrossTest `json:"cross_tests"`
	// Review is the reviewer's run, if one was asked.
	Review *record.Result `json:"review"`
	// Usage adds up the runs that are over, with the review.
	Usage    record.Usage `json:"usage"`
	Warnings []string     `json:"warnings"`
	Error    *string      `json:"error"`
}

// Candidate is a run, with its place in a race.
type Candidate struct {
	record.Result
	// Label tells it from the others, as in "claude", "pi:sonnet" or "codex#2".
	Label    string   `json:"label"`
	Standing Standing `json:"standing"`
	// RankReason is for a front to fill in, with the standing in its own words.
	RankReason string `json:"rank_reason"`
}

// CrossTest is what one candidate's new tests said of another's code.
type CrossTest struct {
	// Author and Code are labels. Of candidates with equal patches, only the first appears.
	Author string `json:"author"`
	Code   string `json:"code"`
	Passed int    `json:"passed"`
	// Failed names the tests that failed, and failed again alone.
	Failed []string `json:"failed"`
	// Disputed is true if none of those failures is sure to be the code's fault. They then count only after the review.
	Disputed bool `json:"disputed"`
	// Silent counts the tests that say nothing: they did not build or run there, or need a name that only their author has.
	Silent int `json:"silent"`
	// Logs is the folder of the checks' output.
	Logs string `json:"logs"`
}

// facts are all that a race finds out, and what it saves. Its ranking is derived from them.
type facts struct {
	// Candidates are in the order in which they were asked for. Each row's ID is a label, and so is each key below.
	Candidates []crew.Row `json:"candidates"`
	// Crossing and Reviewing are nil until those steps begin.
	Crossing  *crew.Row `json:"crossing,omitempty"`
	Reviewing *crew.Row `json:"reviewing,omitempty"`
	// Digests are equal for equal patches.
	Digests map[string]string `json:"digests"`
	// First is the candidate that ended the race by being verified first.
	First string      `json:"first,omitempty"`
	Cross []CrossTest `json:"cross,omitempty"`
	// Places are the reviewer's, from 0 for the best.
	Places map[string]int `json:"places,omitempty"`
	// Winner is a run's id. Branch is the one that was made of it, and Uncommitted the user's own changes on that.
	Winner      string   `json:"winner,omitempty"`
	Branch      string   `json:"branch,omitempty"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
}

func newFacts(labels []string) facts {
	f := facts{Digests: map[string]string{}}
	for _, label := range labels {
		f.Candidates = append(f.Candidates, crew.Row{ID: label, Status: crew.Waiting})
	}
	return f
}

// steps returns a copy of every row.
func (f facts) steps() []crew.Row {
	steps := slices.Clone(f.Candidates)
	for _, row := range []*crew.Row{f.Crossing, f.Reviewing} {
		if row != nil {
			steps = append(steps, *row)
		}
	}
	return steps
}

func (f facts) withoutRuns() facts {
	f.Candidates = slices.Clone(f.Candidates)
	if f.Reviewing != nil {
		f.Reviewing = new(*f.Reviewing)
	}
	for _, row := range f.rowsWithRuns() {
		row.Run = nil
	}
	return f
}

func (f facts) rowsWithRuns() []*crew.Row {
	var rows []*crew.Row
	for i := range f.Candidates {
		rows = append(rows, &f.Candidates[i])
	}
	if f.Reviewing != nil {
		rows = append(rows, f.Reviewing)
	}
	return rows
}

// Load returns the race that lead leads, as it stands. Candidates that have been discarded are left out.
func Load(ctx context.Context, runs *ledger.Ledger, lead record.Result) (Result, error) {
	var f facts
	if err := crew.Load(lead, &f); err != nil {
		return Result{}, err
	}
	if err := crew.Refresh(ctx, runs, f.rowsWithRuns()); err != nil {
		return Result{}, err
	}
	r := Result{
		Schema: Schema, ID: lead.ID, Name: lead.Name, Status: lead.Status, Usage: lead.Usage, Error: lead.Error,
		Candidates: f.finished(), CrossTests: append([]CrossTest{}, f.Cross...), Warnings: append([]string{}, f.Warnings...),
	}
	if f.Reviewing != nil {
		r.Review = f.Reviewing.Run
	}
	for _, row := range f.Candidates {
		if !row.Status.Live() || row.RunID == "" {
			continue
		}
		live, err := runs.Load(ctx, row.RunID)
		if err != nil {
			return Result{}, fmt.Errorf("read the run of %s: %w", row.ID, err)
		}
		r.Candidates = append(r.Candidates, Candidate{Result: live.Whole(), Label: row.ID, Standing: Standing{Merit: Working}})
	}
	return r.withOutcome(f, lead), nil
}

// finished returns the candidates that are over, best first.
func (f facts) finished() []Candidate {
	ranked := f.rank()
	candidates := []Candidate{}
	for i, c := range ranked {
		candidates = append(candidates, Candidate{Result: *c.row.Run, Label: c.row.ID, Standing: standingOf(ranked, i)})
	}
	return candidates
}

// withOutcome gives a race that is over its winner and its status.
func (r Result) withOutcome(f facts, lead record.Result) Result {
	if lead.Status.Live() {
		return r
	}
	if f.Winner == "" {
		if lead.Status == record.Error {
			r.Status = NoWinner
		}
		return r
	}
	r.Winner = &f.Winner
	if len(r.Candidates) == 0 || r.Candidates[0].ID != f.Winner {
		r.Status = crew.Discarded
		return r
	}
	winner := &r.Candidates[0]
	r.Status = winner.Status
	if f.Branch != "" {
		winner.Branch = &f.Branch
		winner.Uncommitted = f.Uncommitted
	}
	return r
}

// Won returns the winner, if there is one and it is still stored.
func (r Result) Won() (Candidate, bool) {
	if r.Winner == nil || r.Status == crew.Discarded {
		return Candidate{}, false
	}
	return r.Candidates[0], true
}

// digest is the same for two patches of one base only if they give the same files.
func digest(p *patch.Patch) string {
	sum := sha256.New()
	for _, c := range p.Changes {
		fmt.Fprintf(sum, "%q", c.Path)
		if c.New != nil {
			fmt.Fprintln(sum, c.New.Mode, c.New.Hash)
		}
	}
	fmt.Fprintf(sum, "%q", p.Pins)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
