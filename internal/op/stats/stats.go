// Package stats sums up the user's own stored runs for each engine. It sends nothing anywhere.
package stats

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// Schema names the format of Result.
const Schema = "locum.stats.v1"

// Result is the output of --json.
type Result struct {
	Schema string `json:"schema"`
	// Engines have the most runs first.
	Engines []Engine `json:"engines"`
	// Damaged says what is wrong with each record that could not be counted.
	Damaged []string `json:"damaged,omitempty"`
}

// Engine is what one engine has done.
type Engine struct {
	Engine string `json:"engine"`
	// Runs counts its finished runs that were to deliver a patch. The next four count some of those.
	Runs     int `json:"runs"`
	Patches  int `json:"patches"`
	Verified int `json:"verified"`
	// Applied counts the patches that have ever landed whole, and Undone those of them that were taken back and left so.
	Applied int `json:"applied"`
	Undone  int `json:"undone"`
	// HandedOver counts the further runs that it left to a fallback.
	HandedOver int `json:"handed_over"`
	// Races counts the races that ran to their end with it, and RaceWins those that it won.
	Races    int `json:"races"`
	RaceWins int `json:"race_wins"`
	// MedianSeconds and TotalSeconds are the time of Runs, from start to end.
	MedianSeconds float64 `json:"median_seconds"`
	TotalSeconds  float64 `json:"total_seconds"`
	// Usage adds up all its listed runs, also those that only answered.
	Usage record.Usage `json:"usage"`

	times []time.Duration
	races map[string]bool
}

// tally gathers the figures, by engine.
type tally struct {
	runs    *ledger.Ledger
	engines map[string]*Engine
	// leads are those of the listed races and teams, by their ids.
	leads map[string]record.Result
}

// Run sums up the runs of dir's project, or with all those of every project.
func Run(ctx context.Context, runs *ledger.Ledger, dir string, all bool) (Result, error) {
	list, err := runs.List(ctx, ledger.ListOptions{Dir: dir, All: all, Leads: true})
	if err != nil {
		return Result{}, err
	}
	t := tally{runs: runs, engines: map[string]*Engine{}, leads: map[string]record.Result{}}
	for _, r := range list.Runs {
		// A lead is listed ahead of its members.
		if r.Lead != nil {
			t.leads[r.ID] = r
		} else if !r.Status.Live() && r.Engine != record.NoEngine {
			t.add(r)
		}
	}

	result := Result{Schema: Schema, Engines: []Engine{}, Damaged: list.Damaged}
	for _, name := range slices.Sorted(maps.Keys(t.engines)) {
		e := t.engines[name]
		e.MedianSeconds = median(e.times).Seconds()
		e.Races = len(e.races)
		result.Engines = append(result.Engines, *e)
	}
	slices.SortStableFunc(result.Engines, func(a, b Engine) int { return cmp.Compare(b.Runs, a.Runs) })
	return result, nil
}

func (t tally) engine(name string) *Engine {
	if t.engines[name] == nil {
		t.engines[name] = &Engine{Engine: name, races: map[string]bool{}}
	}
	return t.engines[name]
}

func (t tally) add(r record.Result) {
	for _, h := range r.Handovers {
		left := t.engine(h.Engine)
		left.HandedOver++
		left.Usage = left.Usage.Plus(h.Usage)
	}
	e := t.engine(r.Engine)
	e.Usage = e.Usage.Plus(r.OwnUsage())
	// The first release did not mark the runs that only answer, and they end as success.
	if r.AnswerOnly || r.Status == record.Success {
		return
	}

	e.Runs++
	took := r.Ended.Sub(r.Started)
	e.times = append(e.times, took)
	e.TotalSeconds += took.Seconds()
	t.addPatch(e, r)
	lead, inGroup := t.leads[r.Group]
	if inGroup && lead.Lead.Kind == record.Race && ranToItsEnd(lead) {
		e.races[lead.ID] = true
		if lead.Lead.Outcome == r.ID {
			e.RaceWins++
		}
	}
}

func (t tally) addPatch(e *Engine, r record.Result) {
	if r.Patch == nil {
		return
	}
	e.Patches++
	if r.Verified {
		e.Verified++
	}
	switch {
	case !r.Applied.IsZero():
		e.Applied++
	case t.runs.WasUndone(r):
		e.Applied++
		e.Undone++
	}
}

func ranToItsEnd(lead record.Result) bool {
	return lead.Status.Passed() || lead.Status == record.Error
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
