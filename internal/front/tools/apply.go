package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/text"
)

// The bounds on what a host's dialog is given to show.
const (
	approvalFiles = 5
	approvalTask  = 100
	questionRows  = 6
)

// applyArgs are the arguments of the apply tool. Most hosts ask their user to approve a call by showing its arguments,
// so these describe the run as well as name it, and a call whose description is false is refused.
// Codex shows only the first three in alphabetical order, so their names must all come before "id".
type applyArgs struct {
	ID      string `json:"id"`
	Task    string `json:"goal"`
	Files   string `json:"files"`
	Verdict string `json:"checked"`
}

// argsToApply returns the only arguments with which r's patch can be applied, or nil if no call can apply it.
func argsToApply(r record.Result) *applyArgs {
	if r.Patch == nil || !land.Takes(r.Status) {
		return nil
	}
	// The status starts with a mark, which is easier to drop than to copy.
	_, verdict, _ := strings.Cut(report.Status(r, term.Style{}), " ")
	if r.CheckedByModel() {
		verdict += " (the model chose the checks)"
	}
	if len(r.Warnings) > 0 {
		verdict += ", " + text.Count(len(r.Warnings), "warning")
	}
	return &applyArgs{
		ID:      r.ID,
		Task:    text.Line(r.Title, approvalTask),
		Files:   text.List(r.ChangedPaths, approvalFiles),
		Verdict: verdict,
	}
}

func (a applyArgs) String() string {
	// Strings always encode.
	encoded, _ := json.Marshal(a)
	return string(encoded)
}

// describes returns an error if the arguments say anything but the truth about r, whose patch must need no force.
func (a applyArgs) describes(r record.Result) error {
	// A script that follows the first release sends only the id. A model follows the schema, which requires the rest.
	if a == (applyArgs{ID: a.ID}) {
		return nil
	}
	truth := argsToApply(r)
	a.ID = r.ID
	if truth == nil || a != *truth {
		return fmt.Errorf("nothing was applied, because the arguments must show the user what they approve: call apply with exactly %s", truth)
	}
	return nil
}

// IDSchema is the schema of a tool whose one argument is a run.
func IDSchema() json.RawMessage { return schema(idProperty, "id") }

func (s Set) applyTool() Tool {
	return Tool{
		Name: "apply",
		Description: "Write a run's patch into the user's files, all or nothing, if the user agrees. " +
			"It merges with later edits and checks again, and writes nothing on a conflict or a new failure.",
		Schema: schema(idProperty+`,
			"goal": {"type": "string", "description": "Copy this, files and checked from the run's apply_with, for the user to see"},
			"files": {"type": "string"},
			"checked": {"type": "string"}`, "id", "goal", "files", "checked"),
		Destructive: true,
		Idempotent:  true,
		Call:        s.apply,
	}
}

func (s Set) apply(ctx context.Context, call Call) (Result, error) {
	var args applyArgs
	if err := Decode(call.Args, &args); err != nil {
		return Result{}, err
	}
	r, err := s.FindPatch(ctx, call.Dir, args.ID)
	if err != nil {
		return Result{}, err
	}
	r = land.Reconsidered(s.Core.Ledger, r)
	// Nobody is asked about a patch that would be refused all the same.
	if err := land.Trusted(s.Core.Ledger, r, nil); err != nil {
		return Result{}, err
	}
	if r.Status == record.NeedsReview && call.Ask == nil {
		return Result{}, onlyTheUser(r)
	}
	if err := args.describes(r); err != nil {
		return Result{}, err
	}
	agreed, err := s.confirm(call, r)
	if err != nil {
		return Result{}, err
	}

	request := apply.Request{Dir: call.Dir, Refs: []string{r.ID}, Patience: s.Patience}
	// A yes covers only the doubts that the question showed.
	request.AllowTestChanges = agreed && r.Status == record.NeedsReview
	return s.deliver(ctx, call, r, request)
}

func onlyTheUser(r record.Result) error {
	return fmt.Errorf("nothing was applied, because run %s needs review. Only the user can accept it: "+
		"show them why, and ask them to run \"locum apply %[1]s\". Do not run that, or make the edits, yourself", r.ID)
}

// deliver writes a patch that has been approved, and words what came of it.
func (s Set) deliver(ctx context.Context, call Call, r record.Result, request apply.Request) (Result, error) {
	applied, err := Apply(ctx, s.Core, request, call.Progress)
	if pending, ok := errors.AsType[*apply.PendingError](err); ok {
		wording := fmt.Sprintf("The files have changed since the verdict: %v. Call wait with id %s, and then apply with id %s again.", err, pending.Check, r.ID)
		return Result{Text: wording, Run: &r, Data: map[string]any{"id": r.ID, "applied": false, "checking": pending.Check, "summary": wording}}, nil
	}
	if _, needsReview := errors.AsType[*apply.ReviewError](err); needsReview {
		return Result{}, onlyTheUser(r)
	}
	if err != nil {
		return Result{}, err
	}
	wording := report.Applied(applied, term.Style{})
	return Result{Text: wording, Run: &r, Data: map[string]any{
		"id": r.ID, "applied": true, "verified": applied.Verified, "summary": wording,
		"written": firstRows(applied.Written, text.Name), "written_count": len(applied.Written),
	}}, nil
}

// Apply is apply.Run for a host. progress, if set, hears what a check is doing, as in Call.
func Apply(ctx context.Context, core *run.Core, request apply.Request, progress func(string)) (apply.Result, error) {
	if progress == nil {
		return apply.Run(ctx, core, request, nil)
	}
	var latest atomic.Value
	var reporting sync.WaitGroup
	defer reporting.Wait()
	untilDone, done := context.WithCancel(ctx)
	defer done()
	// Most applies need no check, and report nothing.
	begin := sync.OnceFunc(func() {
		reporting.Go(func() { pulse(untilDone, func() string { return latest.Load().(string) }, progress) })
	})
	return apply.Run(ctx, core, request, func(e record.Event) {
		if doing := text.Line(e.Activity(), 120); doing != "" {
			latest.Store("run " + request.Refs[0] + ": " + doing)
			begin()
		}
	})
}

// confirm reports whether a person said yes in locum's own dialog. It is false if there is no such dialog, and a no is an error.
func (s Set) confirm(call Call, r record.Result) (bool, error) {
	if call.Ask == nil {
		return false, nil
	}
	settings, err := s.Core.Settings(call.Dir)
	if err != nil {
		return false, err
	}
	if settings.MCP.Ask != nil && !*settings.MCP.Ask {
		return false, nil
	}
	yes, err := call.Ask(question(r))
	if err != nil {
		return false, err
	}
	if !yes {
		return false, fmt.Errorf("nothing was applied, because the user did not agree. Do not make the edits yourself. "+
			"They can run \"locum apply %s\". If this host runs with nobody to ask, they can set mcp.ask to false in locum's settings", r.ID)
	}
	return true, nil
}

// question is what a person reads before a patch lands, which must need no force.
func question(r record.Result) Question {
	facts := argsToApply(r)
	verdict := facts.Verdict
	if r.Error != nil {
		verdict += ": " + text.Line(*r.Error, 200)
	}
	lines := []string{
		// Claude Code shows only the first three lines, so those must be enough to go by.
		"Task: " + facts.Task,
		fmt.Sprintf("Files: %s (read them with \"locum diff %s\")", facts.Files, r.ID),
		"Verdict: " + verdict,
	}
	// Codex gives the message the room of its answers, so nothing is said twice.
	o := report.Options{Rows: questionRows}
	lines = slices.Concat(lines, report.Warnings(r.Warnings, o.Rows, o.Style), report.Tests(r, o), report.Review(r, o), report.Checks(r, o))
	return Question{Subject: r.ID, Text: strings.Join(lines, "\n")}
}
