package run

import (
	"context"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/verdict"
)

// run takes a request from its plan to its sealed result. Each comment names the package or file that holds the stage.
func (c *Core) run(ctx context.Context, request record.Request, h hooks) (record.Result, error) {
	plan, err := c.Planner.Make(ctx, request) // plan/
	if err != nil {
		return record.Result{}, err
	}
	ctx, j, err := c.newJob(ctx, plan, h) // job.go, supervisor.go
	if err != nil {
		return record.Result{}, err
	}
	stop := j.work(ctx)
	result := j.conclude(ctx, stop) // verdict/, story.go
	result = j.deliver(ctx, result) // deliver.go, land/
	return j.seal(result)           // job.go
}

// work gathers the evidence for the run's verdict. An error says why it was cut short.
func (j *job) work(ctx context.Context) error {
	if err := j.start(ctx); err != nil { // start.go: snapshot/, the choice of checks, the queue
		return err
	}
	brief, err := j.firstBrief(ctx) // brief.go, carry.go, prompt/
	if err != nil {
		return err
	}
	for {
		a := j.story.newAttempt()
		if err := j.attempt(ctx, a, brief); err != nil {
			return err
		}
		if !a.verdict.Repairable || j.story.repairs() >= j.plan.Repairs {
			return j.review(ctx, a.verdict) // combine.go
		}
		brief, err = j.readyRepair(ctx, a, brief) // repair.go
		if err != nil {
			return err
		}
	}
}

// attempt makes one patch and judges it.
func (j *job) attempt(ctx context.Context, a *attempt, brief prompt.Brief) error {
	if err := j.makePatch(ctx, a, brief); err != nil { // attempt.go: turn/, then capture.go
		return err
	}
	if err := j.inspect(ctx, a); err != nil { // attempt.go: scope, commits, the role's report
		return err
	}
	if verdict.WorthChecking(j.plan.Policy, a.evidence) {
		if err := j.verify(ctx, a); err != nil { // verify/
			return err
		}
	}
	a.verdict = verdict.Judge(j.plan.Policy, a.evidence) // verdict/
	return nil
}
