package tools

import (
	"context"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/run"
)

func (s Set) steerTool() Tool {
	return Tool{
		Name:        "steer",
		Description: "Redirect a run's agent while it works. It keeps its work and its conversation.",
		Schema:      schema(idProperty+`, "text": {"type": "string", "description": "What to do differently"}`, "id", "text"),
		OpenWorld:   true,
		Call:        s.steer,
	}
}

func (s Set) steer(ctx context.Context, call Call) (Result, error) {
	var args struct {
		ID   string `json:"id"`
		Text string `json:"text"`
	}
	if err := Decode(call.Args, &args); err != nil {
		return Result{}, err
	}
	r, err := s.find(ctx, call.Dir, args.ID)
	if err != nil {
		return Result{}, err
	}
	if err := s.Core.Steer(r, run.Direction{Text: args.Text, FromModel: true}); err != nil {
		return Result{}, err
	}
	return Result{Text: report.Steered(r) + " " + next(r), Run: &r, Data: map[string]any{"id": r.ID, "steered": true, "next": next(r)}}, nil
}
