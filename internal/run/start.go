package run

import (
	"context"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/turn"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/verify"
)

// start readies all that the first attempt needs. The snapshot comes before the queue, so that later edits cannot reach the run.
func (j *job) start(ctx context.Context) error {
	j.announceProject()
	if j.plan.Delegates() {
		if err := j.readyAnyDelegate(ctx); err != nil {
			return err
		}
	}
	if err := j.takeSnapshot(ctx); err != nil {
		return err
	}
	if err := j.chooseChecks(); err != nil {
		return err
	}
	j.story.baseFingerprint = j.verifier.BaseFingerprint()
	if err := j.recordCheck(); err != nil {
		return err
	}
	if err := j.queue(ctx); err != nil {
		return err
	}
	j.verifier.StartBase(ctx)
	return nil
}

// readyDelegate finds out, before anything is copied, whether the agent can start at all.
func (j *job) readyDelegate() (err error) {
	header := j.story.header
	options := j.plan.Options
	options.State = j.core.Ledger.Store.State(header.Thread, header.Engine)
	setup := turn.Setup{
		Agents: j.core.Agents, Site: j.plan.Site, Engine: j.plan.Engine, Bundle: header.Bundle,
		Timeout: j.plan.Limits.Timeout, Silence: j.plan.Limits.Silence, Emit: j.hearDelegate,
		Rescue: func(temp string) error { return j.copy.Rescue(temp) },
	}
	j.delegate, err = turn.New(setup, options, j.plan.Request.Images)
	return err
}

func (j *job) takeSnapshot(ctx context.Context) error {
	options := snapshot.Options{
		Claim:   workspace.AcquireOptions{Owner: j.story.header.ID},
		Under:   j.plan.Request.On,
		Partner: j.supervisor.hooks.Partner,
		Rewind:  workspace.Rewind{Commit: j.plan.Request.MergeBase, PatchDir: j.core.Ledger.PatchDir(j.story.header.ID)},
		Progress: func(done, total int) {
			j.supervisor.emit(record.Event{Kind: record.StageEvent, Stage: record.Copy, Count: done, Total: total})
		},
	}
	stage := record.Copy
	if j.story.earlier != nil && j.delegate != nil && j.delegate.NeedsSameWorkspace() {
		// The conversation resumes only in its own workspace, so this snapshot alone has to wait.
		if err := j.awaitEarlier(ctx); err != nil {
			return err
		}
		options.Claim.Name = j.story.earlier.Workspace
		stage = record.AwaitWorkspace
	}
	j.supervisor.emit(record.Begin(stage))
	taken, err := snapshot.Take(ctx, j.core.Ledger, j.plan.Site, options)
	if err != nil {
		return err
	}
	j.copy = taken
	j.story.workspace = taken.Name
	j.story.baseCommit = taken.Head
	j.story.warn(taken.Warnings...)
	if j.plan.Proves() && taken.Rewound.Empty() {
		return &verdict.Stop{Reason: record.Reason{Kind: record.NothingToProve, Detail: j.plan.Request.Against}}
	}
	return nil
}

// chooseChecks settles the checks from the base, before the delegate can influence them.
func (j *job) chooseChecks() error {
	checks, err := verify.ChooseFor(j.plan.Request, j.plan.Site, j.copy, j.plan.Checks)
	if err != nil {
		return err
	}
	j.story.warn(checks.Notes...)
	j.verifier, err = verify.New(verify.Setup{
		Ledger: j.core.Ledger, Site: j.plan.Site, Copy: j.copy, Under: j.plan.Request.On, Plan: checks, Policy: j.plan.Policy,
		Bundle: j.story.header.Bundle, Timeout: j.plan.Limits.CheckTimeout, Emit: j.supervisor.emit,
		ExpectsPatch: !j.story.header.AnswerOnly, Recheck: j.plan.Request.Recheck, Group: j.plan.Request.Group,
	})
	return err
}
