// Package crew is what races and teams share. It runs ordinary runs side by side under one lead, keeps a row for each,
// adds up their tokens, and records all that so that other processes can follow and cancel the group.
package crew

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// Options describe a group. Its functions are called one at a time, while no row can change, and must not block.
type Options struct {
	Kind record.GroupKind
	// Request gives the group its folder, task, name and labels.
	Request record.Request
	// Caller is the process that started the group in the background, or nil. It is told the lead's id once a run exists.
	Caller *run.Caller
	// State returns what is to be saved for Load. Its rows should have no runs, since Refresh gives those back.
	State func() any
	// Warn adds a warning to the group's report.
	Warn func(string)
	// OnChange, if set, is called after each change.
	OnChange func()
}

// Crew is one race or team at work. Start and Next are for one goroutine, and the rest is safe for concurrent use.
type Crew struct {
	core    *run.Core
	options Options
	// running counts the runs from Start that Next has not returned yet.
	running int
	ended   chan ending

	// mu guards the lead's record, and all that the group changes through Change.
	mu   sync.Mutex
	lead *run.Lead
}

// Job is one run, and the row that shows it.
type Job struct {
	Row     *Row
	Request record.Request
	// Partner, if set, shares the run's snapshot with others.
	Partner *snapshot.Partner
}

// ending is what came of a job. With an error there is no run.
type ending struct {
	job    Job
	result record.Result
	err    error
}

// Open publishes a group, which the caller ends with Close. The context that it returns also ends when another process cancels that.
func Open(ctx context.Context, core *run.Core, o Options) (context.Context, *Crew, error) {
	ctx, lead, err := core.NewLead(ctx, o.Request, record.Lead{Kind: o.Kind, Background: o.Caller != nil, Members: []string{}})
	if err != nil {
		return nil, nil, err
	}
	return ctx, &Crew{core: core, options: o, lead: lead, ended: make(chan ending)}, nil
}

// ID is that of the group's lead.
func (c *Crew) ID() string { return c.lead.Result.ID }

// Lead returns the lead's record. Call it only while no run is going.
func (c *Crew) Lead() record.Result { return c.lead.Result }

// Change makes an edit to the rows, or to anything else that Options' functions read.
func (c *Crew) Change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	if c.options.OnChange != nil {
		c.options.OnChange()
	}
}

// Record is Change for an edit that other processes should see.
func (c *Crew) Record(edit func()) {
	c.Change(func() {
		edit()
		if err := c.lead.Save(c.options.State()); err != nil {
			// Only onlookers depend on this, and Close reports it if it lasts.
			slog.Debug("the group was not saved", "error", err)
		}
	})
}

// Prefer puts those runs first among the group's members.
func (c *Crew) Prefer(ids []string) {
	c.Record(func() { c.lead.Result.Lead.Members = lists.Union(ids, c.lead.Result.Lead.Members) })
}

// Show says what a row's step is doing.
func (c *Crew) Show(row *Row, e record.Event) {
	doing := text.Line(e.Activity(), 80)
	if doing == "" {
		return
	}
	c.Change(func() { row.Activity = doing })
	// A copy's own counter would fill the log.
	if e.FromCore() && (e.Stage != record.Copy || e.Total == 0) {
		c.tell(row, doing)
	}
}

func (c *Crew) tell(row *Row, news string) {
	c.lead.Emit(record.Event{Kind: record.Notice, Text: row.ID + ": " + news})
}

// Begin marks a row as running.
func (c *Crew) Begin(row *Row) {
	c.Change(func() {
		row.Status = record.Running
		row.Began = time.Now()
		row.Activity = ""
		row.Reused = false
	})
}

// Run does a job to its end. Its row then has what came of it.
func (c *Crew) Run(ctx context.Context, job Job) (record.Result, error) {
	c.Begin(job.Row)
	e := c.do(ctx, job)
	c.end(e)
	return e.result, e.err
}

// Start begins a job, whose row Next returns when it is over.
func (c *Crew) Start(ctx context.Context, job Job) {
	c.Begin(job.Row)
	c.running++
	go func() { c.ended <- c.do(ctx, job) }()
}

// Running counts the jobs that Next has yet to return.
func (c *Crew) Running() int { return c.running }

// Next waits for one of the started jobs to end, and returns its row. It returns nil if none is running.
func (c *Crew) Next() *Row {
	if c.running == 0 {
		return nil
	}
	e := <-c.ended
	c.running--
	c.end(e)
	return e.job.Row
}

func (c *Crew) do(ctx context.Context, job Job) ending {
	request := job.Request
	request.Group = c.ID()
	// The name is the group's.
	request.Name = ""
	r, err := c.core.RunMember(ctx, request, run.Member{
		OnCreated: func(id string) { c.join(job, id) },
		Watch:     func(e record.Event) { c.Show(job.Row, e) },
		Partner:   job.Partner,
	})
	return ending{job: job, result: r, err: err}
}

// join records a run that has just got its id.
func (c *Crew) join(job Job, id string) {
	c.Record(func() {
		job.Row.RunID = id
		c.lead.Result.Lead.Members = append(c.lead.Result.Lead.Members, id)
	})
	c.answerCaller()
	// A group with one snapshot says by itself when that is taken.
	if job.Partner == nil {
		c.ReleaseCaller()
	}
}

func (c *Crew) answerCaller() {
	if c.options.Caller != nil {
		c.Change(func() { c.options.Caller.Created(c.lead.Result.ID) })
	}
}

// ReleaseCaller tells the process that started the group in the background to wait no longer.
func (c *Crew) ReleaseCaller() {
	if c.options.Caller != nil {
		c.answerCaller()
		c.Change(func() { c.options.Caller.Release(c.options.Request) })
	}
}

// end gives a row what came of its run.
func (c *Crew) end(e ending) {
	row := e.job.Row
	var review record.Result
	if id := e.result.Review; id != "" && id != e.job.Request.Reviewed {
		// A review that cannot be read adds nothing.
		review, _ = c.core.Ledger.Stored(id)
	}
	c.Record(func() {
		c.lead.Result.Usage = c.lead.Result.Usage.Plus(e.result.Usage).Plus(review.Usage)
		// A group's report shows few of its runs whole, and a handover must never go unmentioned.
		for _, h := range e.result.Handovers {
			c.options.Warn(row.ID + ": " + h.String())
		}
		for _, h := range review.Handovers {
			c.options.Warn("the review: " + h.String())
		}
		row.Activity = ""
		if e.err != nil {
			row.Status = record.Error
			row.Run = nil
			row.RunID = e.result.ID
			row.Note = e.err.Error()
			return
		}
		row.Status = e.result.Status
		row.Run = new(e.result.Whole())
	})
	c.tell(row, string(row.Status))
}

// Close ends a group whose runs are all over. outcome is the id of the run that has its patch, or "".
// failure says why it did not end well, or is nil.
func (c *Crew) Close(ctx context.Context, outcome string, failure error) error {
	c.lead.Result.Lead.Outcome = outcome
	saveErr := c.lead.Save(c.options.State())
	sealErr := c.lead.Seal(ctx, failure)
	c.announce(ctx, failure == nil)
	c.ReleaseCaller()
	return errors.Join(saveErr, sealErr)
}

// announce tells the user that a group in the background has ended: by the run that has its patch if all went well, and else by its lead.
func (c *Crew) announce(ctx context.Context, wentWell bool) {
	if c.options.Caller == nil {
		return
	}
	ended := c.lead.Result
	if id := ended.Lead.Outcome; id != "" && wentWell {
		if outcome, err := c.core.Ledger.Stored(id); err == nil {
			ended = outcome
		}
	}
	c.options.Caller.Announce(ctx, ended)
}

// Abort ends a group that could not go on. One that never started a run leaves no record.
func (c *Crew) Abort(ctx context.Context, cause error) error {
	if len(c.lead.Result.Lead.Members) == 0 {
		return errors.Join(cause, c.lead.Withdraw(ctx))
	}
	return errors.Join(cause, c.Close(ctx, "", cause))
}
