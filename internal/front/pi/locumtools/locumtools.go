// Package locumtools offers Pi the tools of internal/tools, fitted to a host that has dialogs and can be woken.
package locumtools

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/provider"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/land"
)

const prefix = "locum_"

type set struct {
	tools.Set
	desk     *desk.Desk
	provider *provider.Provider
}

// All returns the tools for a Pi that works in dir.
func All(core *run.Core, d *desk.Desk, p *provider.Provider, dir string) (all []wire.Tool) {
	s := set{tools.New(core), d, p}
	for _, t := range s.All(dir) {
		fitted := wire.Tool{Name: prefix + t.Name, Label: "locum " + t.Name, Description: t.Description, Parameters: t.Schema, Run: s.relay(t)}
		switch t.Name {
		case "delegate":
			fitted.Description += " By default the agent is another Pi on your model."
			fitted.Parameters, fitted.Run = delegateSchema(t.Schema), s.delegate
		case "apply":
			// Pi's user sees locum's own offer, and not the arguments.
			fitted.Parameters = tools.IDSchema()
			fitted.Run = s.apply
		}
		all = append(all, fitted)
	}
	return all
}

func (s set) relay(t tools.Tool) func(context.Context, wire.Call) (wire.Result, error) {
	return func(ctx context.Context, call wire.Call) (wire.Result, error) {
		answer, err := t.Call(ctx, tools.Call{Dir: call.Pi.Cwd, Args: call.Args, Progress: call.Progress})
		if err != nil {
			return wire.Result{}, err
		}
		// These report a run's ending, which then needs no announcement.
		if answer.Run != nil && (t.Name == "wait" || t.Name == "cancel") {
			result := s.desk.Conclude(ctx, call.Pi, *answer.Run).Result()
			result.IsError = false // the call itself did what was asked
			return result, nil
		}
		result := wire.Result{Text: answer.Text, IsError: answer.IsError}
		data, err := json.Marshal(answer.Data)
		if err != nil {
			return result, err
		}
		return result, json.Unmarshal(data, &result.Details)
	}
}

func (s set) apply(ctx context.Context, call wire.Call) (wire.Result, error) {
	var args struct{ ID string }
	if err := tools.Decode(call.Args, &args); err != nil {
		return wire.Result{}, err
	}
	r, err := s.FindPatch(ctx, call.Pi.Cwd, args.ID)
	if err != nil {
		return wire.Result{}, err
	}
	r = land.Reconsidered(s.Core.Ledger, r)
	if !land.Takes(r.Status) {
		return wire.Result{}, fmt.Errorf("run %s ended as %s, so its patch is not trusted: continue it, or leave it to the user and \"locum apply --force %[1]s\"", r.ID, r.Status)
	}
	outcome := s.desk.Apply(ctx, call.Pi, r)
	s.desk.Reported(call.Pi, r.ID)
	outcome.Run.Answer = ""
	result := outcome.Result()
	result.IsError = outcome.Refusal != nil
	return result, nil
}
