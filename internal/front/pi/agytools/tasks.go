package agytools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

const (
	listedTasks = 32
	tailLines   = 20
)

type tasksArgs struct {
	inDir
	Action, Handle string
}

func (s set) tasksTool() wire.Tool {
	return wire.Tool{
		Name: "agy_tasks", Label: "agy tasks",
		Description: "List agy runs, see one's progress, collect the result of one that has ended, or cancel one.",
		Parameters: schema(object{
			"action": oneOf("Default: list", "list", "status", "collect", "cancel"),
			"handle": property("string", "The run's id; needed for all but list"),
		}),
		Run: decoded(s.tasks),
	}
}

func (s set) tasks(ctx context.Context, call wire.Call, args tasksArgs, dir string) (wire.Result, error) {
	if cmp.Or(args.Action, "list") == "list" {
		return s.list(ctx, dir)
	}
	if args.Handle == "" {
		return wire.Result{}, fmt.Errorf("%s needs a handle: the list action shows them", args.Action)
	}
	r, err := s.Core.Ledger.Get(ctx, dir, args.Handle)
	if err == nil && !desk.Started(call.Pi, r) { // the session's own handles work without their dir
		err = ledger.Here(dir, r)
	}
	if err != nil {
		return wire.Result{}, err
	}
	switch live := r.Status.Live(); {
	case args.Action == "status":
		return s.status(r), nil
	case args.Action == "cancel":
		if r, err = s.Core.Ledger.Cancel(ctx, r.ID); err != nil {
			return wire.Result{}, err
		}
		result := s.conclude(ctx, call.Pi, r)
		result.Details["cancelled"], result.IsError = live && r.Status == record.Cancelled, false
		return result, nil
	case live:
		return wire.Result{}, fmt.Errorf("run %s is still going: locum_wait waits for it", r.ID)
	}
	result := s.conclude(ctx, call.Pi, r)
	result.Details["task"] = task(r)
	return result, nil
}

func (s set) list(ctx context.Context, dir string) (wire.Result, error) {
	list, err := s.Core.Ledger.List(ctx, ledger.ListOptions{Dir: dir, Limit: listedTasks, Keep: func(r record.Result) bool { return r.Engine == agy.Name }})
	if err != nil {
		return wire.Result{}, err
	}
	listed, wording := []object{}, "This project has no agy runs yet."
	for _, r := range list.Runs {
		listed = append(listed, task(r))
	}
	if len(listed) > 0 {
		wording = report.Runs(list.Runs, 60, term.Style{})
	}
	return wire.Result{Text: wording, Details: object{"dir": dir, "tasks": listed}}, nil
}

// status never shows the answer.
func (s set) status(r record.Result) wire.Result {
	tail, subagents := []string{}, 0
	// Progress that cannot be read is only missing from the report.
	_ = s.Core.Ledger.Events(r.ID, func(e record.Event) {
		if e.Kind == record.Subagent {
			subagents++
		}
		if doing := text.Line(e.Activity(), 120); doing != "" {
			tail = slices.Compact(append(tail, doing))
			tail = tail[max(len(tail)-tailLines, 0):]
		}
	})
	about := task(r)
	about["progress"], about["subagents"] = tail, subagents
	lines := slices.Concat([]string{report.Headline(r, term.Style{})}, report.Warnings(r.Warnings, 12, term.Style{}), tail)
	return wire.Result{Text: strings.Join(lines, "\n  "), Details: object{"task": about}}
}

func task(r record.Result) object {
	state := "done"
	switch {
	case r.Status.Live():
		state = "running"
	case r.Status == record.Cancelled || r.Status == record.Timeout:
		state = string(r.Status)
	case desk.Failed(r):
		state = "error"
	}
	return object{
		"handle": r.ID, "state": state, "status": r.Status, "verified": r.Verified, "warnings": len(r.Warnings), "mode": r.Labels[desk.LabelMode],
		"model": text.Name(r.Model), "dir": r.Dir, "summary": text.Line(r.Title, 80), "started_at": r.Started, "last_activity": r.Activity,
	}
}
