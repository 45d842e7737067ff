package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/turn"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/diskfull"
)

// job is one run on its way through the pipeline: its plan, what has happened so far, and the tools that its stages share.
type job struct {
	core       *Core
	plan       plan.Plan
	story      story
	supervisor *supervisor
	tally      tally

	// These are nil until start has made them. A run that combines patches or proves changes has no delegate.
	copy     *snapshot.Copy
	delegate *turn.Delegate
	verifier *verify.Verifier
}

// newJob gives a planned run its id and publishes it. The context that it returns also ends when another process cancels the run.
func (c *Core) newJob(ctx context.Context, p plan.Plan, h hooks) (context.Context, *job, error) {
	p.Site.Meter = &limits.Meter{}
	header := newHeader(p)
	ctx, s, err := supervise(ctx, c.Ledger.Store, p.Request, &header, h)
	if err != nil {
		return nil, nil, diskfull.Explain(err)
	}
	return ctx, &job{core: c, plan: p, supervisor: s, story: story{header: header, earlier: p.Earlier}}, nil
}

// result is the run as it stands, without a verdict.
func (j *job) result() record.Result {
	agent := j.plan.Options
	if j.delegate != nil {
		agent = j.delegate.Options()
	}
	return j.story.result(agent)
}

// checkpoint saves what is known so far, for onlookers and for recovery.
func (j *job) checkpoint() { j.supervisor.save(j.result()) }

// conclude gives the run its verdict. stop is why its work was cut short, or nil.
func (j *job) conclude(ctx context.Context, stop error) record.Result {
	if j.verifier != nil {
		j.verifier.Close()
	}
	evidence := j.story.evidence()
	evidence.Stop = classify(ctx, stop)
	v := verdict.Judge(j.plan.Policy, evidence)
	r := wording.Conclude(j.result(), v)
	if v.Status == record.OutOfScope {
		r.OutOfScope = r.Reason().Names
	}
	if failure, ok := errors.AsType[*engine.Failure](stop); ok {
		r.QuotaResets = failure.Resets
	}
	if conflict, ok := errors.AsType[*patch.ConflictError](stop); ok {
		r.Conflicts = conflict.Paths
	}
	return r
}

// classify turns the error that cut a run short into evidence. It returns nil for nil.
func classify(ctx context.Context, err error) *verdict.Stop {
	if err == nil {
		return nil
	}
	if stop, ok := errors.AsType[*verdict.Stop](err); ok {
		return stop
	}
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return &verdict.Stop{Reason: record.Reason{Kind: record.AgentFailed, Detail: failure.Message}, Status: failure.Status}
	}
	if exceeded, ok := errors.AsType[*limits.ExceededError](err); ok {
		return &verdict.Stop{Reason: record.Reason{Kind: record.OverCap, Names: []string{string(exceeded.Resource)}, Detail: exceeded.Amount()}}
	}
	if ctx.Err() != nil {
		return &verdict.Stop{Reason: record.Reason{Kind: record.WasCancelled}}
	}
	return &verdict.Stop{Reason: record.Reason{Kind: record.LocumFailed, Detail: diskfull.Explain(err).Error()}}
}

// seal writes the run's last result, with the hashes of its bundle, and lets go of everything.
func (j *job) seal(r record.Result) (record.Result, error) {
	j.supervisor.closeEvents()
	r.Ended = time.Now().UTC()
	r = j.withResources(r)
	if j.delegate != nil {
		// The patch and the verdict do not depend on these logs, and the patch may already be applied.
		if err := j.delegate.Close(); err != nil {
			r.Warn("the delegate's raw output was not kept whole: " + diskfull.Explain(err).Error())
		}
	}
	var err error
	if j.supervisor.unsaved {
		// As after a crash, the workspace stays claimed, and the next look at the run saves its patch.
		err = fmt.Errorf("%s; the work is kept, and \"locum show %s\" tries again to save it", *r.Error, r.ID)
	} else {
		err = j.core.Ledger.Store.Seal(r)
	}
	j.releaseCopy()
	j.supervisor.release(err == nil)
	if err != nil {
		return r, diskfull.Explain(fmt.Errorf("record run %s: %w", r.ID, err))
	}
	j.core.Ledger.Trim(j.plan.Site.Settings)
	return r, nil
}

// releaseCopy lets go of the workspace. Its locks would also go with the process, so an error changes nothing.
func (j *job) releaseCopy() {
	switch {
	case j.copy == nil:
	case j.supervisor.unsaved:
		_ = j.copy.Abandon()
	default:
		_ = j.copy.Release()
	}
}
