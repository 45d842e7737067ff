package desk

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	// AnswerLimit bounds the answers in one result, in bytes.
	AnswerLimit = 6000
	cardLimit   = 600
	rows        = 12
	// listLimit bounds each list in the details, which Pi keeps in its session file.
	listLimit = 100
)

// Outcome is a run as Pi hears of it.
type Outcome struct {
	Run record.Result
	// Refusal says why a patch that was offered or asked for was not written.
	Refusal error
	// wakes is true when the model will be told of the run's end.
	wakes bool
	// closed is true when the user has settled what becomes of the patch, so that it is no longer on offer.
	closed bool
	// group is the race or the team that Run leads, or nil.
	group *report.Group
}

// Failed reports whether a run ended badly. Finding nothing to change is an answer, and so is a patch that the user took.
func Failed(r record.Result) bool {
	return !r.Status.Live() && !r.Status.Passed() && r.Status != record.NoChanges && r.Applied.IsZero()
}

// Result is the outcome as a tool's answer.
func (o Outcome) Result() wire.Result {
	return wire.Result{Text: o.Text(AnswerLimit), Details: o.Details(), IsError: Failed(o.Run), Card: o.Card}
}

// Card is the whole verdict, which a long answer must not push out of sight.
func (o Outcome) Card(s term.Style) string {
	card := o.verdict(s, cardLimit)
	if o.Refusal != nil {
		card += o.commands(s)
	}
	return card
}

func (o Outcome) verdict(s term.Style, answerLimit int) string {
	if o.group != nil {
		return tools.GroupText(*o.group, s)
	}
	r := o.Run
	out := report.Run(r, report.Options{Style: s, Answer: answerLimit, Rows: rows})
	if len(r.DeniedActions) > 0 {
		out += "  denied: " + text.Line(text.List(r.DeniedActions, 5), 300) + "\n"
	}
	if len(r.Subagents) > 0 {
		out += "  subagents: " + text.Line(text.List(r.Subagents, 5), 300) + "\n"
	}
	if len(r.Answer) > answerLimit {
		out += "  the whole answer is in " + text.Name(filepath.Join(r.Bundle, record.AnswerFile)) + "\n"
	}
	if o.Refusal != nil && r.Applied.IsZero() {
		out += "  " + s.Warn("not applied: ") + text.Line(o.Refusal.Error(), 600) + "\n"
	}
	return out
}

// Note words the outcome for the user.
func (o Outcome) Note(s term.Style) string {
	who := o.Run.Engine
	if o.Run.Lead != nil {
		who = string(o.Run.Lead.Kind)
	}
	out := s.Accent(who+" › ") + s.Dim(text.Line(o.Run.Title, 200)) + "\n\n" + o.verdict(s, 8000)
	return out + o.commands(s)
}

// commands is the line that says what the user can type next in Pi, or "" if there is nothing to do.
func (o Outcome) commands(s term.Style) string {
	if o.group != nil && o.group.Outcome != nil {
		return Outcome{Run: *o.group.Outcome}.commands(s)
	}
	next := report.Next(o.Run)
	if o.group != nil {
		next = slices.Clone(o.group.Next)
	}
	if o.closed || len(next) == 0 {
		return ""
	}
	for i, command := range next {
		switch command {
		case "locum diff " + o.Run.ID, "locum apply " + o.Run.ID:
			next[i] = "/agy" + strings.TrimPrefix(command, "locum")
		default:
			next[i] = "!" + command
		}
	}
	return "  " + s.Dim("next: ") + s.Accent(strings.Join(next, "   "))
}

// Text words the outcome for the model.
func (o Outcome) Text(answerLimit int) string {
	out := o.verdict(term.Style{}, answerLimit) + "Bundle: " + text.Name(o.Run.Bundle) + "\n"
	if o.Run.Labels[LabelMode] != "" && o.Run.Conversation != "" {
		out += "conversation_id: " + text.Line(o.Run.Conversation, 200) + "\n"
	}
	return strings.TrimSpace(out + o.next())
}

func (o Outcome) next() string {
	switch r := o.Run; {
	case r.Status.Live() && o.wakes:
		return "It goes on in the background. You get a message when it ends, so do not poll."
	case r.Status.Live():
		return fmt.Sprintf("It goes on in the background. locum_wait with id %s waits for it.", r.ID)
	case o.group != nil:
		return o.afterGroup()
	case r.Status == record.Success || !r.Applied.IsZero():
		return ""
	case o.closed:
		return "The user's files are unchanged; do not make these edits yourself."
	case o.Refusal != nil:
		return fmt.Sprintf("The user's files are unchanged; do not make these edits yourself. They can still type \"/agy apply %s\".", r.ID)
	case r.Status == record.PatchReady:
		return fmt.Sprintf("Nothing is applied yet. With id %s, locum_diff shows the patch and locum_apply offers it to the user.", r.ID)
	case r.Status == record.NeedsReview && r.Patch != nil:
		return fmt.Sprintf("Nothing is applied, and only the user can accept this patch. Tell them why; locum_apply with id %s asks them.", r.ID)
	case r.Status == record.NoRegressions && r.Patch != nil:
		return fmt.Sprintf("Nothing is applied yet. The patch breaks nothing, but older failures remain. "+
			"Continue run %s if it was to fix them; otherwise locum_apply offers it to the user.", r.ID)
	case r.Status == record.AuthRequired:
		return "Only the user can fix this: tell them. For agy, /agy setup helps."
	case r.Patch != nil:
		return fmt.Sprintf("Nothing was applied. The patch so far is kept, and run %s can be continued.", r.ID)
	}
	return ""
}

// Details are the outcome for programs.
func (o Outcome) Details() map[string]any {
	r := o.Run
	var commands []string
	for _, c := range r.Checks {
		if !c.Setup {
			commands = append(commands, c.Command)
		}
	}
	details := map[string]any{
		"id": r.ID, "handle": r.ID, "status": r.Status, "verified": r.Verified, "applied": !r.Applied.IsZero(),
		"engine": r.Engine, "model": text.Name(r.Model), "effort": text.Name(r.Effort), "agent": text.Name(r.Agent),
		"dir": r.Dir, "bundle": r.Bundle, "patch": r.Patch, "conversation_id": text.Name(r.Conversation),
		"verify_cmd": text.Line(strings.Join(commands, " && "), 600), "usage": r.Usage, "duration_seconds": report.Duration(r).Seconds(),
		"changed_files": bounded(r.ChangedPaths), "changed_count": len(r.ChangedPaths), "warnings": bounded(r.Warnings),
		"subagents": bounded(r.Subagents), "denied_actions": bounded(r.DeniedActions), "tests": tools.SummarizeTests(r.Tests),
	}
	if r.Lead != nil {
		details["lead"] = r.Lead
	}
	if mode := r.Labels[LabelMode]; mode != "" {
		details["mode"] = mode
	}
	return details
}

func bounded(list []string) []string {
	kept := []string{}
	for _, item := range list[:min(len(list), listLimit)] {
		kept = append(kept, text.Name(text.Clip(item, 600)))
	}
	return kept
}
