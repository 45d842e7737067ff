package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
)

// Watcher hears a run's events, one at a time. It must not block.
type Watcher func(record.Event)

// job is one run, as its supervisor holds it.
type job struct {
	*plan
	core   *Core
	result record.Result
	live   *store.Live
	events *store.EventLog
	// watching guards watch, since a long copy reports from other goroutines.
	watching sync.Mutex
	watch    Watcher
	// started, if set, hears the result when the run has its id, and again once later edits cannot reach it.
	started func(record.Result)

	copy    *workingCopy
	locks   []*flock.Flock
	checks  check.Plan
	agent   agent
	patch   *patch.Patch
	ignored []string
	// carried is the earlier work that a continued run started from.
	carried []patch.Change
	// unsaved is true while the workspace holds work that the bundle does not.
	unsaved bool
	// verdictWarnings are about the current patch, and go when it is repaired.
	verdictWarnings []string
	// failsOnBase remembers the verdicts of checks without the patch, across repairs.
	failsOnBase map[int]bool
}

// Run supervises a run in this process, until it is over. Ending ctx cancels it.
// Once a run exists, its failures are in the result: an error means that nothing started, or that nothing could be recorded.
func (c *Core) Run(ctx context.Context, req record.Request, watch Watcher) (record.Result, error) {
	return c.supervise(ctx, req, &job{watch: watch})
}

func (c *Core) supervise(ctx context.Context, req record.Request, j *job) (record.Result, error) {
	// A reader that goes away must not kill the supervisor.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)

	var err error
	if j.plan, err = c.plan(ctx, req); err != nil {
		return record.Result{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	j.core, j.result, j.failsOnBase = c, j.firstResult(), map[int]bool{}
	if j.live, err = c.Store.Create(j.req, &j.result, cancel); err != nil {
		return record.Result{}, withRemedy(err)
	}
	j.announce()
	if j.events, err = c.Store.OpenEvents(j.result.ID); err == nil {
		err = j.work(ctx)
	}
	return j.finish(ctx, err)
}

func (p *plan) firstResult() record.Result {
	r := record.Result{
		Status: record.Running, Engine: noEngine, Role: p.req.Role, Agent: p.req.Agent,
		Confinement: string(p.enforcer), Project: p.project.Root, Dir: p.req.Dir, Started: now(),
		Title: text.Line(p.req.Task, 200), Hidden: p.req.Hidden, Labels: p.req.Labels,
	}
	if p.engine != nil {
		r.Engine = p.engine.Name()
	}
	if p.earlier != nil {
		r.Continues, r.Thread = p.earlier.ID, p.earlier.Thread
	}
	switch {
	case r.Title != "":
	case p.earlier != nil:
		r.Title = p.earlier.Title
	case p.engine == nil:
		r.Title = "combine " + text.List(p.req.Combine, 10)
	case p.role.Judges():
		r.Title = "judge " + cmp.Or(text.List(p.req.On, 10), "your changes")
	default:
		r.Title = text.Line(p.req.Command, 200)
	}
	r.Warn(p.req.Warnings...)
	if p.enforcer == sandbox.Off {
		r.Warn("confinement is off: nothing kept this run from your files")
	}
	return r
}

// work is the pipeline. It sets the status, or returns why it could not.
func (j *job) work(ctx context.Context) error {
	j.core.recoverProject(ctx, j.project.Root)
	if j.engine != nil {
		if err := j.readyAgent(); err != nil {
			return err
		}
	}
	if err := j.snapshot(ctx); err != nil {
		return err
	}
	if err := j.queue(ctx); err != nil {
		return err
	}
	if j.engine == nil {
		return j.combine(ctx)
	}
	return j.delegate(ctx)
}

func (j *job) snapshot(ctx context.Context) (err error) {
	claim, doing := workspace.AcquireOptions{Owner: j.result.ID}, "copying the project"
	if j.earlier != nil && j.agent.sameDir && j.enforcer.Relocates() {
		// The conversation resumes only in its own workspace, so this snapshot alone has to wait.
		if err := j.awaitEarlier(ctx); err != nil {
			return err
		}
		claim.Name, doing = j.earlier.Workspace, "waiting for the conversation's workspace, then copying the project"
	}
	j.step("%s", doing)
	j.copy, err = j.core.checkOut(ctx, j.site, claim, j.req.On, func(done, total int) {
		j.step("copying the project (%d of %d files)", done, total)
	})
	if err != nil {
		return err
	}
	j.result.Workspace, j.result.BaseCommit = j.copy.Name, j.copy.Head
	j.result.Warn(j.copy.Warnings...)
	return j.planChecks()
}

// finish gives the run its last status, delivers its patch and lets go of everything.
func (j *job) finish(ctx context.Context, err error) (record.Result, error) {
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		j.result.Fail(failure.Status, failure.Message)
		j.result.QuotaResets = failure.Resets
	} else if err != nil && ctx.Err() != nil {
		j.result.Fail(record.Cancelled, "the run was cancelled")
	} else if err != nil {
		j.result.Fail(record.Error, withRemedy(err).Error())
	}
	if conflict, ok := errors.AsType[*patch.ConflictError](err); ok {
		j.result.Conflicts = conflict.Paths
	}
	// Nothing from here on may stop halfway.
	ctx = context.WithoutCancel(ctx)
	if j.result.Status == record.PatchReady {
		j.deliver(ctx)
	}
	if j.events != nil {
		_ = j.events.Close() // every line was written through
	}
	j.result.Ended = now()
	err = j.agent.close()
	if j.unsaved {
		// As after a crash, the workspace stays claimed, and the next look at the run saves its patch.
		err = fmt.Errorf("%s; the work is kept, and \"locum show %s\" tries again to save it", *j.result.Error, j.result.ID)
	} else if err == nil {
		err = j.core.Store.Seal(j.result)
	}
	j.letGo(err == nil)
	if err != nil {
		return j.result, withRemedy(fmt.Errorf("record run %s: %w", j.result.ID, err))
	}
	j.core.trim(j.settings)
	return j.result, nil
}

// letGo releases the run's locks. They would also go with the process, so errors change nothing.
func (j *job) letGo(recorded bool) {
	switch {
	case j.copy == nil:
	case j.unsaved:
		_ = errors.Join(j.copy.Abandon(), j.copy.caches.Close())
	default:
		_ = j.copy.release()
	}
	for _, lock := range j.locks {
		_ = lock.Close()
	}
	if recorded {
		_ = j.live.Close()
	} else {
		_ = j.live.Abandon()
	}
}

// checkpoint saves what is known so far, for onlookers and for recovery. The last result does not depend on it.
func (j *job) checkpoint() { _ = j.core.Store.Save(j.result) }

func (j *job) announce() {
	if j.started != nil {
		j.started(j.result)
	}
}

func (j *job) step(format string, args ...any) {
	j.emit(record.Event{Kind: record.Step, Text: fmt.Sprintf(format, args...)})
}

func (j *job) emit(e record.Event) {
	e.Time = now()
	j.events.Add(e)
	if j.watch != nil {
		j.watching.Lock()
		defer j.watching.Unlock()
		j.watch(e)
	}
}

func diskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func withRemedy(err error) error {
	if diskFull(err) && !strings.Contains(err.Error(), "locum gc") {
		return fmt.Errorf("%w (the disk is full: free some space, run \"locum gc\", or point LOCUM_HOME at a larger disk)", err)
	}
	return err
}
