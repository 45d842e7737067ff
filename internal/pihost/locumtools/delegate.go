package locumtools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/pihost/desk"
	"github.com/locum/locum/internal/pihost/wire"
	"github.com/locum/locum/internal/provider"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/text"
	"github.com/locum/locum/internal/tools"
)

const maxTasks = 16

type object = map[string]any

// delegateSchema adds tasks and background to the schema of one task.
func delegateSchema(one json.RawMessage) object {
	var item struct{ Properties map[string]object }
	_ = json.Unmarshal(one, &item) // it is ours
	all, bare := object{}, object{}
	for name, property := range item.Properties {
		all[name], property = property, maps.Clone(property)
		delete(property, "description")
		bare[name] = property
	}
	all["engine"] = object{"type": "string", "description": "pi (default), agy, claude, codex, gemini or opencode"}
	all["background"] = object{"type": "boolean", "description": "Return at once; a message follows when each run ends"}
	all["tasks"] = object{
		"type": "array", "maxItems": maxTasks, "items": object{"type": "object", "properties": bare, "required": []string{"task"}},
		"description": "In place of task: several that run side by side. The other arguments are their defaults",
	}
	return object{"type": "object", "properties": all}
}

func (s set) delegate(ctx context.Context, call wire.Call) (wire.Result, error) {
	var args struct {
		tools.DelegateArgs
		Tasks      []json.RawMessage
		Background bool
	}
	if err := tools.Decode(call.Args, &args); err != nil {
		return wire.Result{}, err
	}
	switch {
	case len(args.Tasks) == 0:
		outcome, err := s.one(ctx, call, args.DelegateArgs, args.Background)
		return outcome.Result(), err
	case args.Task != "":
		return wire.Result{}, errors.New("task and tasks are both given: put every task in tasks")
	}
	defaults, err := json.Marshal(args.DelegateArgs)
	if err != nil {
		return wire.Result{}, err
	}
	n := len(args.Tasks)
	texts, runs, failed, progress := make([]string, n), make([]object, n), make([]bool, n), board{lines: make([]string, n), show: call.Progress}
	var all sync.WaitGroup
	for i, raw := range args.Tasks {
		all.Go(func() {
			var task tools.DelegateArgs
			var outcome desk.Outcome
			err := cmp.Or(tools.Decode(defaults, &task), tools.Decode(raw, &task))
			if err == nil {
				outcome, err = s.one(ctx, wire.Call{Pi: call.Pi, Progress: progress.line(i)}, task, args.Background)
			}
			body := outcome.Text(max(desk.AnswerLimit/n, 600))
			if runs[i], failed[i] = outcome.Details(), desk.Failed(outcome.Run); err != nil {
				body = "✗ " + text.Line(err.Error(), 600)
				runs[i], failed[i] = object{"error": text.Line(err.Error(), 600)}, true
			}
			texts[i] = fmt.Sprintf("## Task %d: %s\n%s", i+1, text.Line(task.Task, 80), body)
		})
	}
	all.Wait()
	return wire.Result{Text: strings.Join(texts, "\n\n"), Details: object{"runs": runs}, IsError: !slices.Contains(failed, false)}, nil
}

// one waits briefly for a run, or to its end in a Pi that cannot be woken.
func (s set) one(ctx context.Context, call wire.Call, args tools.DelegateArgs, background bool) (desk.Outcome, error) {
	req, err := s.Request(ctx, call.Pi.Cwd, args)
	if err != nil {
		return desk.Outcome{}, err
	}
	s.likePi(ctx, call.Pi, &req)
	limit := desk.Forever
	if background {
		limit = 0
	} else if call.Pi.HasUI {
		limit = s.Brief
	}
	r, err := s.desk.Start(ctx, call.Pi, req)
	if err == nil {
		r, err = s.desk.Attend(ctx, call.Pi, r, limit, call.Progress)
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	outcome, _ := s.desk.Conclude(ctx, call.Pi, r)
	return outcome, nil
}

// likePi gives a request that names no agent Pi's own. A delegate Pi loads no extension, so agy's models go to agy.
func (s set) likePi(_ context.Context, pi wire.Pi, req *record.Request) {
	const piEngine = "pi"
	if req.Continue != "" || !strings.EqualFold(cmp.Or(req.Engine, piEngine), piEngine) {
		return
	}
	req.Engine = piEngine
	if req.Model == "" && pi.Model != "" {
		req.Model, req.Effort = pi.Provider+"/"+pi.Model, pi.Thinking
	}
	if strings.HasPrefix(req.Model, provider.Name+"/") {
		req.Engine, req.Model, req.Effort = agy.Name, "", ""
	}
}

// board shows a line of progress for each of several runs.
type board struct {
	mu    sync.Mutex
	lines []string
	show  func(string)
}

func (b *board) line(i int) func(string) {
	return func(line string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.lines[i] = line + "\n"
		b.show(strings.TrimSpace(strings.Join(b.lines, "")))
	}
}
