package locumtools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/provider"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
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
	all, progress := make([]part, len(args.Tasks)), board{lines: make([]string, len(args.Tasks)), show: call.Progress}
	var running sync.WaitGroup
	for i, raw := range args.Tasks {
		running.Go(func() {
			var task tools.DelegateArgs
			p := &all[i]
			if p.err = cmp.Or(tools.Decode(defaults, &task), tools.Decode(raw, &task)); p.err == nil {
				p.Outcome, p.err = s.one(ctx, wire.Call{Pi: call.Pi, Progress: progress.line(i)}, task, args.Background)
			}
			p.title = fmt.Sprintf("Task %d: %s", i+1, text.Line(task.Task, 80))
		})
	}
	running.Wait()
	return together(all), nil
}

// part is one of several tasks: its run, or why it has none.
type part struct {
	desk.Outcome
	title string
	err   error
}

// together reports every task. It is an error only if all of them failed.
func together(parts []part) wire.Result {
	word := func(s term.Style, body func(part) string) (out string) {
		for _, p := range parts {
			if out += s.Accent(p.title) + "\n"; p.err != nil {
				out += s.Bad("✗ ") + text.Line(p.err.Error(), 600) + "\n\n"
			} else {
				out += strings.TrimSpace(body(p)) + "\n\n"
			}
		}
		return strings.TrimSpace(out)
	}
	runs, failed := []object{}, true
	for _, p := range parts {
		if p.err != nil {
			runs = append(runs, object{"error": text.Line(p.err.Error(), 600)})
		} else {
			runs, failed = append(runs, p.Details()), failed && desk.Failed(p.Run)
		}
	}
	return wire.Result{
		Text:    word(term.Style{}, func(p part) string { return p.Text(max(desk.AnswerLimit/len(parts), 600)) }),
		Card:    func(s term.Style) string { return word(s, func(p part) string { return p.Card(s) }) },
		Details: object{"runs": runs}, IsError: failed,
	}
}

// one waits briefly for a run, or to its end in a Pi that cannot be woken.
func (s set) one(ctx context.Context, call wire.Call, args tools.DelegateArgs, background bool) (desk.Outcome, error) {
	req, err := s.Request(ctx, call.Pi.Cwd, args)
	if err == nil && !call.Pi.Trusted {
		err = s.untrusted(req)
	}
	if err == nil && !call.Pi.Trusted && args.Team {
		err = s.untrustedTeam(req.Dir)
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	s.chooseLikePi(ctx, call.Pi, &args, &req)
	limit := desk.Forever
	if background {
		limit = 0
	} else if call.Pi.HasUI {
		limit = s.Brief
	}
	r, err := s.desk.StartWith(ctx, call.Pi, &req, func() (record.Result, error) { return s.Start(ctx, args, req) })
	if err == nil {
		r, err = s.desk.Attend(ctx, call.Pi, r, limit, call.Progress)
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	return s.desk.Conclude(ctx, call.Pi, r), nil
}

// untrusted refuses a role that the project's .pi folder shapes, since Pi was not allowed to load that folder.
func (s set) untrusted(req record.Request) error {
	cast, _ := s.Core.Roles(req.Dir).Load(req.Role) // the run reports what is wrong with a role
	if !cast.FromPi {
		return nil
	}
	return fmt.Errorf("setup error: Pi does not trust this project, and the role %s comes from its %s: the user can start Pi with --approve", cast.Name, role.AgentsDir)
}

// likePi chooses Pi's own model unless the request or its role has chosen.
// A delegate Pi loads no extension, so agy's models go to agy.
func (s set) likePi(ctx context.Context, pi wire.Pi, req *record.Request) {
	const piEngine = "pi"
	var cast role.Role
	var castModel string
	if roles := s.Core.Roles(req.Dir); req.Role != "" {
		// The run reports what is wrong with a role.
		cast, _ = roles.Load(req.Role)
		castModel, _ = roles.ModelOn(piEngine, cast)
	}
	if req.Continue != "" || !strings.EqualFold(cmp.Or(req.Engine, cast.Engine, piEngine), piEngine) {
		return
	}
	req.Engine = piEngine
	if cmp.Or(req.Model, castModel, cast.Model) == "" && pi.Model != "" {
		req.Model, req.Effort = pi.Provider+"/"+pi.Model, cmp.Or(cast.Effort, pi.Thinking)
	}
	if id, ok := strings.CutPrefix(req.Model, provider.Name+"/"); ok {
		req.Engine = agy.Name
		req.Model, req.Effort = s.provider.LaunchAs(ctx, req.Dir, id, req.Effort)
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
