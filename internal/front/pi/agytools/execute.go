package agytools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/excerpt"
	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/record"
)

// longest is the highest timeout_ms: a week.
const longest = 7 * 24 * 3600 * 1000

type executeArgs struct {
	inDir
	Prompt, Model, Tier, Effort, Agent, Mode, Context string

	Digest, Stream       *bool
	TimeoutMs            float64 `json:"timeout_ms"`
	ConversationID       string  `json:"conversation_id"`
	NewSession           *bool   `json:"new_session"`
	Continue, Background bool
}

func (s set) executeTool() wire.Tool {
	return wire.Tool{
		Name: "agy_execute", Label: "agy",
		Description: "Delegate a task to Google's Antigravity CLI (agy), only when the user asks for that. " +
			"agy works in a confined copy of the project, then locum runs the project's checks on its patch.",
		Parameters: schema(object{
			"prompt": property("string", "The whole task"),
			"mode": oneOf("accept-edits (default): offer a passing patch to the user. plan: read-only. sandbox: keep the patch, unapplied",
				grammar.AcceptEdits, grammar.Plan, grammar.Sandbox),
			"model":           property("string", "An exact id, or "+strings.Join(agy.Aliases(), ", ")+"; default: the user's choice"),
			"tier":            oneOf("Older form of model", "flash", "flash-lo", "pro"),
			"effort":          oneOf("Reasoning effort", agy.Tiers()...),
			"agent":           object{"type": "string", "minLength": 1, "maxLength": 128, "description": "A name from agy_agents"},
			"context":         oneOf("Forward this conversation's text, with the user's consent; default: none", excerpt.Kinds()...),
			"digest":          property("boolean", "Ask for a condensed answer; default: true except in accept-edits"),
			"timeout_ms":      object{"type": "number", "minimum": 1000, "maximum": longest, "description": "Default: the user's limit, else 2 hours"},
			"conversation_id": property("string", "Carry on this conversation"),
			"continue":        property("boolean", "Carry on the last conversation in dir"),
			"new_session":     property("boolean", "true: start afresh (the default). false: carry on the last conversation, if any"),
			"stream":          property("boolean", "Show progress; default: true"),
			"background":      property("boolean", "Return a handle at once; a message follows when the run ends"),
		}, "prompt"),
		Run: decoded(s.execute),
	}
}

func (s set) execute(ctx context.Context, call wire.Call, args executeArgs, dir string) (wire.Result, error) {
	order, err := s.order(ctx, args, dir)
	if err != nil {
		return wire.Result{}, err
	}
	r, sent, err := s.Start(ctx, call.Pi, order)
	if err != nil {
		return wire.Result{}, err
	}
	limit := desk.Forever
	if args.Background {
		limit = 0
	}
	if args.Stream != nil && !*args.Stream {
		call.Progress = func(string) {}
	}
	if r, err = s.Desk.Attend(ctx, call.Pi, r, limit, call.Progress); err != nil {
		return wire.Result{}, err
	}
	result := s.conclude(ctx, call.Pi, r)
	maps.Copy(result.Details, sent)
	// The run has read both, and a continued one may have inherited its limit.
	asked, _ := s.Core.Ledger.Request(r.ID)
	settings, _ := s.Core.Settings(dir)
	result.Details["timeout_ms"] = cmp.Or(asked.Timeout, time.Duration(settings.Timeout)).Milliseconds()
	if r.Status.Live() {
		result.Text += fmt.Sprintf("\nIts handle for agy_tasks is %s.", r.ID)
	}
	return result, nil
}

// conclude adds the quota that the run saw when it chose its model.
func (s set) conclude(ctx context.Context, pi wire.Pi, r record.Result) wire.Result {
	result := s.Desk.Conclude(ctx, pi, r).Result()
	q := delegation.Question(r.Dir, r.Model)
	q.Freshness = engine.CacheOnly
	if _, quota, err := catalog.Quota(ctx, s.Core, q); err == nil {
		result.Details["quota"], result.Details["quota_status"] = quota.Buckets, quota.Status
	}
	return result
}

func (s set) order(ctx context.Context, args executeArgs, dir string) (o delegation.Order, err error) {
	tiers := map[string]string{"flash": "flash-high", "flash-lo": "flash-low", "pro": "pro-high"}
	o = delegation.Order{
		Dir: dir, Task: args.Prompt, Mode: cmp.Or(args.Mode, grammar.AcceptEdits), Model: cmp.Or(args.Model, tiers[args.Tier]),
		Effort: args.Effort, Agent: args.Agent, Context: args.Context, Timeout: time.Duration(args.TimeoutMs) * time.Millisecond,
	}
	if o.Digest = o.Mode != grammar.AcceptEdits; args.Digest != nil {
		o.Digest = *args.Digest
	}
	id := strings.TrimSpace(args.ConversationID)
	switch {
	case strings.TrimSpace(args.Prompt) == "":
		err = errors.New("the prompt is blank: say what agy is to do")
	case args.Continue && id != "":
		err = errors.New("continue and conversation_id both name a conversation: keep one")
	case args.NewSession != nil && *args.NewSession && (args.Continue || id != ""):
		err = errors.New("new_session starts afresh, so it cannot go with continue or conversation_id: keep one")
	case id != "":
		o.Earlier, err = s.Find(ctx, dir, id)
	case args.Continue || (args.NewSession != nil && !*args.NewSession):
		if o.Earlier, err = s.Latest(ctx, dir); err == nil && o.Earlier == nil && args.Continue {
			err = fmt.Errorf("%s has no agy conversation to continue: leave continue out, and give the whole task", dir)
		}
	}
	return o, err
}
