package agytools

import (
	"cmp"
	"context"
	"time"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

func (s set) historyTool() wire.Tool {
	const most = 10
	type args struct {
		inDir
		Limit int
	}
	return wire.Tool{
		Name: "agy_history", Label: "agy history",
		Description: "List the latest agy conversations in a folder, newest first, for agy_execute's conversation_id.",
		Parameters:  schema(object{"limit": object{"type": "integer", "minimum": 1, "maximum": most}}),
		Run: decoded(func(ctx context.Context, _ wire.Call, a args, dir string) (wire.Result, error) {
			runs, err := s.Conversations(ctx, dir, cmp.Or(a.Limit, most))
			if err != nil {
				return wire.Result{}, err
			}
			conversations, rows := []object{}, [][]string{}
			for _, r := range runs {
				id, model, summary := text.Line(cmp.Or(r.Conversation, r.ID), 200), text.Line(r.Model, 80), text.Line(r.Title, 80)
				updated := cmp.Or(r.Ended, r.Started).Format(time.RFC3339)
				rows = append(rows, []string{id, model, updated, summary})
				conversations = append(conversations, object{
					"conversation_id": id, "model": model, "raw_model_id": model, "agent": text.Name(r.Agent), "updated_at": updated, "summary": summary, "run": r.ID,
				})
			}
			wording := cmp.Or(report.Table(rows), "There is no agy conversation in "+text.Name(dir)+" yet.")
			return wire.Result{Text: wording, Details: object{"dir": dir, "conversations": conversations}}, nil
		}),
	}
}

func (s set) agentsTool() wire.Tool {
	return wire.Tool{
		Name: "agy_agents", Label: "agy agents",
		Description: "List agy's custom agents, for agy_execute's agent. Spends no inference.",
		Parameters:  schema(nil),
		Run: decoded(func(ctx context.Context, call wire.Call, _ inDir, dir string) (wire.Result, error) {
			names, wording, err := s.Agents(ctx, call.Pi, dir)
			return wire.Result{Text: wording, Details: object{"cwd": dir, "agents": names}}, err
		}),
	}
}

func (s set) usageTool() wire.Tool {
	type args struct {
		inDir
		Model string
	}
	return wire.Tool{
		Name: "agy_usage", Label: "agy usage",
		Description: "Report how much agy quota is left, and when it resets. Spends no inference.",
		Parameters:  schema(object{"model": property("string", "An alias or id whose status is wanted")}),
		Run: decoded(func(ctx context.Context, call wire.Call, a args, dir string) (wire.Result, error) {
			quota, err := s.Quota(ctx, call.Pi, dir, a.Model)
			details := object{"cwd": dir, "selected_model": text.Name(quota.Model), "quota_status": quota.Status, "quota": quota.Buckets}
			return wire.Result{Text: report.Quota(quota, term.Style{}), Details: details}, err
		}),
	}
}
