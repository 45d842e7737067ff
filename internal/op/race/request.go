package race

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Limit is the most candidates that one race may have.
const Limit = 16

// Request asks for a race.
type Request struct {
	// Run is what every candidate is asked. Its name is the race's, and its branch and apply are for the winner.
	Run record.Request
	// Entrants say who takes part. With none, the engines that are ready do, or with Copies the default one.
	Entrants []Entrant
	// Copies, if set, is how many candidates each entrant gets.
	Copies int
	// Reviewer ranks the candidates that the tests leave level. If it is zero, one is chosen.
	Reviewer Entrant
	NoReview bool
	// First lets the first verified candidate win, and cancels the others.
	First bool
}

// Entrant is an engine, perhaps with a model, or a shell line.
type Entrant struct {
	Engine, Model, Command string
}

// ParseEntrant reads ENGINE or ENGINE:MODEL.
func ParseEntrant(spec string) Entrant {
	engine, model := record.SplitEngine(spec)
	return Entrant{Engine: engine, Model: model}
}

// String names the entrant as ParseEntrant reads it.
func (e Entrant) String() string {
	if e.Model == "" {
		return e.Engine
	}
	return e.Engine + ":" + e.Model
}

// Prepare returns the request with one entrant for each candidate, or else says why the race could not start.
// It starts and stores nothing, and a request that it has returned comes back as it is.
func Prepare(ctx context.Context, core *run.Core, request Request) (Request, error) {
	entrants, err := chooseEntrants(core, request)
	if err != nil {
		return request, err
	}
	if err := checkCount(len(entrants), request.Copies); err != nil {
		return request, err
	}
	request.Entrants = nil
	for _, e := range entrants {
		request.Entrants = append(request.Entrants, slices.Repeat([]Entrant{e}, max(request.Copies, 1))...)
	}
	request.Copies = 0
	if err := request.checkModel(); err != nil {
		return request, err
	}
	return request, request.preflight(ctx, core)
}

func chooseEntrants(core *run.Core, request Request) ([]Entrant, error) {
	if len(request.Entrants) > 0 {
		if slices.Contains(request.Entrants, Entrant{}) {
			return nil, usage.Errorf("a candidate's engine is empty: name one, as in claude or claude:sonnet")
		}
		return request.Entrants, nil
	}
	settings, err := core.Settings(request.Run.Dir)
	if err != nil {
		return nil, err
	}
	if request.Copies != 0 {
		// A role that names an engine chooses it here too. The plan reports what is wrong with the role.
		role, _ := core.Roles(request.Run.Dir).Load(request.Run.Role)
		settings.Choose(role.Engine, "", "")
		usual, err := core.Agents.Choose(settings)
		if err != nil {
			return nil, err
		}
		return []Entrant{{Engine: usual.Name()}}, nil
	}

	var ready []Entrant
	for _, e := range core.Agents.Ready(settings) {
		ready = append(ready, Entrant{Engine: e.Name()})
	}
	switch len(ready) {
	case 0:
		return nil, usage.Errorf("no engine is ready to race: \"locum doctor\" says what each lacks, or give shell lines with --command")
	case 1:
		return nil, usage.Errorf("only %s is ready, and a race needs two candidates: race it against itself with -n 2", ready[0].Engine)
	}
	return ready, nil
}

func checkCount(entrants, copies int) error {
	if copies < 0 || copies > Limit {
		return usage.Errorf("a race has 2 to %d candidates, not %d", Limit, copies)
	}
	switch total := entrants * max(copies, 1); {
	case total > Limit:
		return usage.Errorf("a race has at most %d candidates, and this one would have %d: leave some out", Limit, total)
	case total < 2:
		return usage.Errorf("a race needs two candidates: name another engine or command, or give -n 2")
	}
	return nil
}

// checkModel refuses one model for several engines, since each has its own names for them.
func (r Request) checkModel() error {
	var engines []string
	for _, e := range r.Entrants {
		if e.Model == "" && e.Engine != record.CommandEngine {
			engines = lists.Union(engines, []string{e.Engine})
		}
	}
	if r.Run.Model != "" && len(engines) > 1 {
		return usage.Errorf("one model cannot serve %s: give each its own, as in %s:MODEL", text.List(engines, Limit), engines[0])
	}
	return nil
}

// preflight finds what would stop any candidate, the review or the landing, before a turn is spent.
func (r Request) preflight(ctx context.Context, core *run.Core) error {
	for _, e := range lists.Union(nil, r.Entrants) {
		request := r.candidate(e)
		request.Name = r.Run.Name
		request.Delivery = r.Run.Delivery
		if err := core.Planner.Preflight(ctx, request); err != nil {
			return err
		}
	}
	p, err := r.plan(ctx, core)
	if err != nil {
		return err
	}
	if !p.Policy.WantsChange {
		return usage.Errorf("a race compares patches, and this request delivers none: leave out the role, or use one that writes")
	}
	if r.NoReview || r.Reviewer == (Entrant{}) {
		return nil
	}
	if err := core.Planner.Preflight(ctx, r.review(r.Reviewer, "rank")); err != nil {
		return fmt.Errorf("the reviewer: %w", err)
	}
	return nil
}

// plan returns that of the first candidate. All have the same project, settings and checks.
func (r Request) plan(ctx context.Context, core *run.Core) (plan.Plan, error) {
	return core.Planner.Make(ctx, r.candidate(r.Entrants[0]))
}

// candidate returns the request for one entrant's run.
func (r Request) candidate(e Entrant) record.Request {
	request := r.Run
	request.Name = ""
	request.Delivery = record.Delivery{}
	request.Engine = e.Engine
	request.Command = e.Command
	request.Model = cmp.Or(e.Model, r.Run.Model)
	if e.Engine == record.CommandEngine {
		request.Model = ""
		request.Effort = ""
	}
	return request
}

// labels names the candidates after their entrants, and numbers those that would share a name.
func labels(entrants []Entrant) []string {
	total := map[string]int{}
	for _, e := range entrants {
		total[strings.ToLower(e.String())]++
	}
	seen := map[string]int{}
	var names []string
	for _, e := range entrants {
		name := strings.ToLower(e.String())
		seen[name]++
		if total[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, seen[name])
		}
		names = append(names, name)
	}
	return names
}
