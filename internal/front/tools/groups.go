package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// groupBytes bounds the wording of a race or a team.
const groupBytes = 12 << 10

// Start begins in the background what the arguments ask for: a run, a race or a team. req is their translation.
// For a race or a team it returns the lead. The request stays a model's, so it can hold no waiver.
func (s Set) Start(ctx context.Context, args DelegateArgs, req record.Request) (record.Result, error) {
	isRace := len(args.Race) > 0
	switch {
	case !isRace && !args.Team:
		return s.Core.Start(ctx, req)
	case isRace && args.Team:
		return record.Result{}, errors.New("race and team are both given: choose one")
	case req.Continue != "" || req.ReadOnly:
		return record.Result{}, errors.New("a race or a team starts new work for a patch: leave out continue and read_only")
	case args.Team && (req.Role != "" || len(req.On) > 0):
		return record.Result{}, errors.New("a team chooses its own roles, and starts from the user's files: leave out role and on")
	case args.Team:
		return team.Start(ctx, s.Core, team.Request{Run: req})
	}
	request := race.Request{Run: req}
	for _, spec := range args.Race {
		request.Entrants = append(request.Entrants, race.ParseEntrant(spec))
	}
	return race.Start(ctx, s.Core, request)
}

// findWhole is find for a tool that knows a race as one thing.
func (s Set) findWhole(ctx context.Context, dir, id string) (record.Result, error) {
	if id == "" {
		return record.Result{}, errNoID
	}
	r, err := s.Core.Ledger.GetWhole(ctx, dir, id)
	if err != nil {
		return r, err
	}
	return r, ledger.Here(dir, r)
}

// groupSummary is the part of a race or a team that a model needs.
type groupSummary struct {
	ID     string           `json:"id"`
	Kind   record.GroupKind `json:"kind"`
	Status record.Status    `json:"status"`
	Error  string           `json:"error,omitempty"`
	// Runs are the candidates, best first, or the tasks.
	Runs []memberSummary `json:"runs"`
	// Outcome is the summary of the winner or of the combined run, or nil.
	Outcome any          `json:"outcome"`
	Usage   record.Usage `json:"usage"`
	Next    string       `json:"next"`
}

type memberSummary struct {
	ID     string        `json:"id"`
	Label  string        `json:"label"`
	Status record.Status `json:"status"`
	Why    string        `json:"why"`
}

// summarize is Summary for a run that may lead a race or a team.
func (s Set) summarize(ctx context.Context, r record.Result) (Result, error) {
	if r.Lead == nil {
		return Summary(r), nil
	}
	g, err := report.LoadGroup(context.WithoutCancel(ctx), s.Core.Ledger, r)
	if err != nil {
		return Result{}, err
	}
	data := groupSummary{ID: r.ID, Kind: r.Lead.Kind, Usage: r.Usage, Runs: []memberSummary{}}
	if err := data.addMembers(g); err != nil {
		return Result{}, err
	}
	if r.Error != nil {
		data.Error = text.Line(*r.Error, 1000)
	}
	applyWith := ""
	switch {
	case r.Status.Live():
		data.Next = next(r)
	case g.Outcome == nil:
		data.Next = NoOutcome(r)
	default:
		outcome := Summary(*g.Outcome).Data.(summary)
		data.Outcome = outcome
		data.Next = fmt.Sprintf("Run %s has the %s's patch. %s", outcome.ID, r.Lead.Kind, outcome.Next)
		if outcome.ApplyWith != nil {
			applyWith = "\napply_with: " + outcome.ApplyWith.String()
		}
	}
	return Result{Text: GroupText(g, term.Style{}) + data.Next + applyWith, Data: data, Run: &r}, nil
}

func (data *groupSummary) addMembers(g report.Group) error {
	switch whole := g.Value.(type) {
	case race.Result:
		data.Status = whole.Status
		for _, c := range whole.Candidates {
			data.Runs = append(data.Runs, memberSummary{ID: c.ID, Label: text.Name(c.Label), Status: c.Status, Why: c.RankReason})
		}
	case team.Result:
		data.Status = whole.Status
		for _, row := range whole.Rows() {
			data.Runs = append(data.Runs, memberSummary{ID: row.RunID, Label: row.ID, Status: row.Status, Why: report.StepDetail(row)})
		}
	default:
		return errors.New("the run leads neither a race nor a team")
	}
	return nil
}

// GroupText words a race or a team, and keeps that short enough for a model.
func GroupText(g report.Group, s term.Style) string { return text.Clip(g.Text(s), groupBytes) }

// NoOutcome tells a model what to do about a race or a team that is over, and has no patch to offer.
func NoOutcome(lead record.Result) string {
	if lead.Error == nil {
		return "There is no patch."
	}
	return fmt.Sprintf("The %s has no patch to offer, and nothing was applied. Tell the user why. The work of its runs is kept.", lead.Lead.Kind)
}
