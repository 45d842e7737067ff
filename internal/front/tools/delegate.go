package tools

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// DelegateArgs are the arguments of the delegate tool.
type DelegateArgs struct {
	Task     string   `json:"task"`
	Engine   string   `json:"engine"`
	Model    string   `json:"model"`
	Role     string   `json:"role"`
	Scope    []string `json:"scope"`
	Checks   []string `json:"checks"`
	ReadOnly *bool    `json:"read_only"`
	Continue string   `json:"continue"`
	On       []string `json:"on"`
	Branch   bool     `json:"branch"`
	Race     []string `json:"race"`
	Team     bool     `json:"team"`
}

// Request translates the arguments of a call in dir.
func (s Set) Request(ctx context.Context, dir string, a DelegateArgs) (record.Request, error) {
	req := record.Request{
		Dir: dir, Task: a.Task, Scope: a.Scope, ReadOnly: a.ReadOnly != nil && *a.ReadOnly, On: a.On,
		Delegate: record.Delegate{Engine: a.Engine, Model: a.Model, Role: a.Role},
		Checking: record.Checking{Checks: a.Checks},
		Delivery: record.Delivery{Branch: a.Branch},
		Origin:   record.Origin{FromModel: true},
	}
	if a.Continue == "" {
		return req, nil
	}
	earlier, err := s.find(ctx, dir, a.Continue)
	req.Continue = earlier.ID
	// A role keeps its own limits, and some models fill in every argument.
	req.Writable = a.ReadOnly != nil && !*a.ReadOnly && earlier.Role == ""
	return req, err
}

func (s Set) delegateTool() Tool {
	return Tool{
		Name: "delegate",
		Description: "Hand a task to another coding agent. It works in a confined copy of the project as it is now, " +
			"then locum runs the project's checks on its patch. The user's files do not change. " +
			"Returns the verdict, or an id to wait on.",
		Schema: schema(`
			"task": {"type": "string", "description": "The whole task: the agent sees nothing of this conversation"},
			"engine": {"type": "string", "description": "agy, pi, claude, codex, gemini or opencode; default: the user's choice"},
			"model": {"type": "string"},
			"role": {"type": "string", "description": "worker, verifier, reviewer, decomposer, or one of the user's"},
			"scope": {"type": "array", "items": {"type": "string"}, "description": "Paths or globs the patch may reach; default: any"},
			"checks": {"type": "array", "items": {"type": "string"}, "description": "Shell lines that must pass; default: the project's"},
			"read_only": {"type": "boolean", "description": "A question: answer without a patch"},
			"on": {"type": "array", "items": {"type": "string"}, "description": "Ids of runs whose patches to start from, or to judge"},
			"branch": {"type": "boolean", "description": "Commit a patch that passes on a new git branch"},
			"race": {"type": "array", "items": {"type": "string"}, "description": "2 to 16 of ENGINE or ENGINE:MODEL, repeats allowed: each does the task and tests pick the best. A turn each, so only if the user asks"},
			"team": {"type": "boolean", "description": "Split a large task among parallel agents, for one reviewed patch. Many turns"},
			"continue": {"type": "string", "description": "Id of a run to carry on, for one cumulative patch"}`, "task"),
		OpenWorld: true,
		Call: func(ctx context.Context, call Call) (Result, error) {
			var args DelegateArgs
			if err := Decode(call.Args, &args); err != nil {
				return Result{}, err
			}
			req, err := s.Request(ctx, call.Dir, args)
			if err != nil {
				return Result{}, err
			}
			ctx, cancel := context.WithTimeout(ctx, s.Patience)
			defer cancel()
			r, err := s.Start(ctx, args, req)
			if err != nil {
				return Result{}, err
			}
			return s.Await(ctx, r, s.Brief, call.Progress)
		},
	}
}

func (s Set) waitTool() Tool {
	return Tool{
		Name:        "wait",
		Description: "Wait up to 45 s for a run and return its verdict. While it is queued or running, call again.",
		Schema:      IDSchema(),
		ReadOnly:    true, Idempotent: true,
		Call: byID(s.findWhole, func(ctx context.Context, call Call, r record.Result) (Result, error) {
			return s.Await(ctx, r, s.Patience, call.Progress)
		}),
	}
}

func (s Set) cancelTool() Tool {
	return Tool{
		Name:        "cancel",
		Description: "Stop a run. Its partial patch is kept, and it can be continued.",
		Schema:      IDSchema(),
		Idempotent:  true,
		Call: byID(s.findWhole, func(ctx context.Context, _ Call, r record.Result) (Result, error) {
			ctx, cancel := context.WithTimeout(ctx, s.Patience)
			defer cancel()
			ended, err := s.Core.Ledger.Cancel(ctx, r.ID)
			return s.unlessLive(ctx, ended, err)
		}),
	}
}

// Await returns how a run stands when it ends, limit passes or ctx ends. None of these stops the run.
func (s Set) Await(ctx context.Context, r record.Result, limit time.Duration, progress func(string)) (Result, error) {
	if !r.Status.Live() {
		return s.summarize(ctx, r)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if progress == nil {
		ended, err := s.Core.Ledger.Wait(ctx, r.ID, nil)
		return s.unlessLive(ctx, ended, err)
	}
	var latest atomic.Value
	latest.Store(cmp.Or(r.Activity, string(r.Status)))
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		pulse(ctx, func() string { return "run " + r.ID + ": " + latest.Load().(string) }, progress)
	}()
	ended, err := s.Core.Ledger.Wait(ctx, r.ID, func(e record.Event) {
		if doing := text.Line(e.Activity(), 120); doing != "" {
			latest.Store(doing)
		}
	})
	cancel()
	<-reported
	return s.unlessLive(ctx, ended, err)
}

// pulse reports each change of state, and repeats an unchanged one so that hosts know that the call is alive.
func pulse(ctx context.Context, state func() string, progress func(string)) {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for last, sent := "", (time.Time{}); ; {
		if now := state(); now != last || time.Since(sent) > 5*time.Second {
			last, sent = now, time.Now()
			progress(now)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// unlessLive drops the error of a wait that merely ran out.
func (s Set) unlessLive(ctx context.Context, r record.Result, err error) (Result, error) {
	if err != nil && !r.Status.Live() {
		return Result{}, err
	}
	return s.summarize(ctx, r)
}
