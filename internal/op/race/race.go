// Package race gives one task to several candidates, each an ordinary run, and lets the evidence choose among their patches.
//
// The verdict filters them. Those that are left run each other's new tests, a reviewer ranks those that are still level,
// and the smaller diff breaks the last tie.
package race

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// SuperviseCommand is the hidden argument with which locum leads a race in the background.
const SuperviseCommand = "__race"

// errNoWinner is why a race that ran to its end has failed.
var errNoWinner = errors.New("no candidate won: none is verified, and none fixes a test without breaking another")

// race is one call of Run.
type race struct {
	Request
	core *run.Core
	plan plan.Plan
	crew *crew.Crew
	// verifier has the race's own copy of the snapshot, for the base pass and the cross tests. It is nil if that could not be made.
	verifier *verify.Verifier
	// facts change only through the crew.
	facts facts
}

// Run holds a race. watch, if set, hears how its steps stand after each change, one call at a time, and must not block.
// Ending ctx cancels the candidates, which keep their work. An error means that none started, or that nothing could be recorded.
func Run(ctx context.Context, core *run.Core, request Request, watch func([]crew.Row)) (Result, error) {
	r := &race{Request: request, core: core}
	options := crew.Options{}
	if watch != nil {
		options.OnChange = func() { watch(r.facts.steps()) }
	}
	if err := r.lead(ctx, options); err != nil {
		return Result{}, err
	}
	return Load(context.WithoutCancel(ctx), core.Ledger, r.crew.Lead())
}

// Start begins a race that outlives this process, and returns its lead once the snapshot is taken. The folder must be absolute.
func Start(ctx context.Context, core *run.Core, request Request) (record.Result, error) {
	return core.Detach(ctx, SuperviseCommand, request)
}

// Supervise is the other end of Start.
func Supervise(ctx context.Context, core *run.Core) error {
	r := &race{core: core}
	caller, err := core.Attach(&r.Request)
	if err != nil {
		return err
	}
	err = r.lead(ctx, crew.Options{Caller: caller})
	caller.Refuse(err)
	return err
}

// lead checks the request, and then holds the race's record from its start to its end.
func (r *race) lead(ctx context.Context, options crew.Options) (err error) {
	r.Request, err = Prepare(ctx, r.core, r.Request)
	if err != nil {
		return err
	}
	r.plan, err = r.Request.plan(ctx, r.core)
	if err != nil {
		return err
	}
	// "last" must mean the same run for every candidate, although the first of them is soon the newest.
	r.Run.On = r.plan.Request.On
	r.facts = newFacts(labels(r.Entrants))

	options.Kind = record.Race
	options.Request = r.Run
	options.Request.Task = cmp.Or(r.Run.Task, r.Entrants[0].Command)
	options.Warn = r.addWarning
	options.State = func() any { return r.facts.withoutRuns() }
	ctx, r.crew, err = crew.Open(ctx, r.core, options)
	if err != nil {
		return err
	}
	failure := r.hold(ctx)
	return r.crew.Close(ctx, r.facts.Winner, failure)
}

// hold takes the race from its snapshot to its winner. An error says why there is none, or why it did not land.
func (r *race) hold(ctx context.Context) error {
	r.runCandidates(ctx)
	if r.facts.First == "" && ctx.Err() == nil {
		r.crossTest(ctx)
	}
	r.releaseWorkspace()
	if r.facts.First == "" && !r.NoReview && ctx.Err() == nil {
		r.reviewLevel(ctx)
	}
	ranked := r.recordRanking()
	if ctx.Err() != nil {
		return errors.New("the race was cancelled")
	}
	if len(ranked) == 0 || !ranked[0].merit.canWin() {
		return errNoWinner
	}
	for _, x := range r.facts.disagreements(ranked) {
		r.warn(fmt.Sprintf("%[1]s and %[2]s disagree, and nothing shows which is right: %[2]s fails %[3]s, which %[1]s added and which may itself be wrong",
			x.Author, x.Code, text.List(x.Failed, shownTests)))
	}
	winner := *ranked[0].row.Run
	r.crew.Record(func() { r.facts.Winner = winner.ID })
	return r.land(ctx, winner)
}

// runCandidates starts every candidate from one snapshot, and waits until all are over.
func (r *race) runCandidates(ctx context.Context) {
	racing, cancelRest := context.WithCancel(ctx)
	defer cancelRest()
	host, partners := snapshot.Together(len(r.Entrants))
	for i, e := range r.Entrants {
		r.crew.Start(racing, crew.Job{Row: &r.facts.Candidates[i], Request: r.candidate(e), Partner: partners[i]})
	}
	stopBase := r.startBase(racing, host)
	defer stopBase()
	r.crew.ReleaseCaller()

	for row := r.crew.Next(); row != nil; row = r.crew.Next() {
		r.identify(row)
		if r.First && r.facts.First == "" && row.Run != nil && meritOf(*row.Run) == Verified {
			r.crew.Change(func() { r.facts.First = row.ID })
			cancelRest()
		}
		// After a kill, "last" is then the best of those that had ended.
		r.recordRanking()
	}
}

// startBase takes the race's own copy of the snapshot, and begins the one base pass in it.
// If that fails, the candidates have most likely failed for the same reason, and else they share a base pass among themselves.
func (r *race) startBase(ctx context.Context, host *snapshot.Partner) (stop func()) {
	defer host.Leave()
	var err error
	r.verifier, err = r.newVerifier(ctx, host)
	if err != nil {
		if ctx.Err() == nil {
			r.warn("the candidates cannot test each other: " + err.Error())
		}
		return func() {}
	}
	if host.Differ() {
		r.warn("your files kept changing while they were copied, so the candidates did not all start from the same ones")
	}
	return r.verifier.LeadBase(ctx)
}

func (r *race) newVerifier(ctx context.Context, host *snapshot.Partner) (*verify.Verifier, error) {
	p := r.plan
	own, err := snapshot.Take(ctx, r.core.Ledger, p.Site, snapshot.Options{Under: p.Request.On, Partner: host})
	if err != nil {
		return nil, err
	}
	own.Idle()
	checks, err := verify.ChooseFor(p.Request, p.Site, own, p.Checks)
	if err != nil {
		return nil, errors.Join(err, own.Release())
	}
	v, err := verify.New(verify.Setup{
		Ledger: r.core.Ledger, Site: p.Site, Copy: own, Under: p.Request.On, Plan: checks, Policy: p.Policy, ExpectsPatch: true,
		Bundle: r.core.Ledger.Bundle(r.crew.ID()), Timeout: p.Limits.CheckTimeout, Emit: func(record.Event) {}, Group: r.crew.ID(),
	})
	if err != nil {
		return nil, errors.Join(err, own.Release())
	}
	return v, nil
}

func (r *race) releaseWorkspace() {
	if r.verifier != nil {
		r.verifier.Close()
		// The workspace holds no work, so nothing is lost if it cannot be freed.
		_ = r.verifier.Copy.Release()
		r.core.Ledger.Trim(r.plan.Site.Settings)
	}
}

// identify notes what tells a finished candidate's patch from a different one.
func (r *race) identify(row *crew.Row) {
	if row.Run == nil {
		r.warn(fmt.Sprintf("%s has no result: %s", row.ID, row.Note))
		return
	}
	if row.Run.Patch == nil {
		return
	}
	p, err := r.core.Ledger.Patch(row.Run.ID)
	if err != nil {
		r.warn(fmt.Sprintf("the patch of %s cannot be read: %v", row.ID, err))
		return
	}
	r.crew.Change(func() { r.facts.Digests[row.ID] = digest(p) })
}

// recordRanking ranks the candidates by what is known so far, so that "last" is the best of them.
func (r *race) recordRanking() []contender {
	var ranked []contender
	// The rows of candidates that are still going change meanwhile.
	r.crew.Change(func() { ranked = r.facts.rank() })
	var ids []string
	for _, c := range ranked {
		ids = append(ids, c.row.Run.ID)
	}
	r.crew.Prefer(ids)
	return ranked
}

func (r *race) warn(warning string) {
	r.crew.Record(func() { r.addWarning(warning) })
}

// addWarning is warn for a caller that is already inside a change.
func (r *race) addWarning(warning string) {
	r.facts.Warnings = lists.Union(r.facts.Warnings, []string{warning})
}
