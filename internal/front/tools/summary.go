package tools

import (
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The bounds that keep a result to a few KB.
const (
	answerBytes  = 3000
	excerptBytes = 800
	rows         = 12
)

// summary is the part of a result that a model needs. Its fields mean what result.json's do.
type summary struct {
	ID           string           `json:"id"`
	Status       record.Status    `json:"status"`
	Verified     bool             `json:"verified"`
	Engine       string           `json:"engine"`
	Model        string           `json:"model,omitempty"`
	Activity     string           `json:"activity,omitempty"`
	Answer       string           `json:"answer,omitempty"`
	Error        string           `json:"error,omitempty"`
	ChangedPaths []string         `json:"changed_paths"`
	ChangedCount int              `json:"changed_count"`
	Checks       []checkSummary   `json:"checks"`
	Tests        *TestsSummary    `json:"tests"`
	Verdict      string           `json:"verdict,omitempty"`
	Findings     []record.Finding `json:"findings,omitempty"`
	Warnings     []string         `json:"warnings"`
	Usage        record.Usage     `json:"usage"`
	Branch       *string          `json:"branch,omitempty"`
	Bundle       string           `json:"bundle"`
	Next         string           `json:"next"`
	ApplyWith    *applyArgs       `json:"apply_with,omitempty"`
}

type checkSummary struct {
	Command     string         `json:"command"`
	Passed      bool           `json:"passed"`
	ExitCode    int            `json:"exit_code"`
	FailsOnBase bool           `json:"fails_on_base,omitempty"`
	Excerpt     string         `json:"excerpt,omitempty"`
	ChosenBy    record.Chooser `json:"chosen_by,omitempty"`
}

// Summary is a run as a tool reports it: short, inert, and pointing to the bundle for the rest.
func Summary(r record.Result) Result {
	data := summary{
		ID: r.ID, Status: r.Status, Verified: r.Verified, Engine: r.Engine, Model: text.Line(r.Model, 80), Activity: r.Activity,
		Answer: text.Clip(text.Inert(r.Answer), answerBytes), ChangedCount: len(r.ChangedPaths), Verdict: text.Line(r.Verdict, 40),
		Usage: r.Usage, Branch: r.Branch, Bundle: r.Bundle, Next: next(r), Tests: SummarizeTests(r.Tests),
		ChangedPaths: firstRows(r.ChangedPaths, text.Name),
		Warnings:     firstRows(r.Warnings, func(w string) string { return text.Line(w, 600) }),
		Checks: firstRows(r.Checks, func(c record.Check) checkSummary {
			return checkSummary{text.Line(c.Command, 200), c.Passed, c.ExitCode, c.FailsOnBase, text.Clip(text.Inert(c.Excerpt), excerptBytes), c.ChosenBy}
		}),
		Findings: firstRows(r.Findings, func(f record.Finding) record.Finding {
			f.File, f.Message = text.Name(f.File), text.Line(f.Message, 400)
			return f
		}),
	}
	if r.Error != nil {
		data.Error = text.Clip(text.Inert(*r.Error), 1000)
	}
	wording := report.Run(r, report.Options{Answer: answerBytes, Rows: rows})
	wording += fmt.Sprintf("Bundle: %s\n%s", text.Name(r.Bundle), data.Next)
	if r.Applied.IsZero() {
		data.ApplyWith = argsToApply(r)
	}
	if data.ApplyWith != nil {
		wording += "\napply_with: " + data.ApplyWith.String()
	}
	return Result{Text: wording, Data: data, Run: &r}
}

func firstRows[In, Out any](all []In, convert func(In) Out) []Out {
	out := []Out{}
	for _, item := range all[:min(rows, len(all))] {
		out = append(out, convert(item))
	}
	return out
}

func next(r record.Result) string {
	var step string
	switch {
	case r.Status.Live():
		step = "It goes on without you. Call wait with id " + r.ID + "."
	case !r.Applied.IsZero():
		step = "The patch is applied."
	case r.Status == record.PatchReady:
		step = "Nothing is applied yet. Read the patch with diff, then call apply."
	case r.Status == record.NeedsReview && r.Patch != nil:
		step = "Nothing is applied, and only the user can accept this patch. Show them why; apply then asks them. Do not make the edits yourself."
	case r.Status == record.NoRegressions && r.Patch != nil:
		step = "Nothing is applied yet. The patch breaks nothing, but older failures remain: tell the user. " +
			"If the task was to fix them, call delegate with continue " + r.ID + ". Otherwise read the patch with diff, then call apply."
	case r.Status == record.Success:
		step = "There is no patch."
	case r.Status == record.AuthRequired:
		step = "Only the user can fix this: tell them."
	default:
		step = "This run did not pass, and nothing was applied. Tell the user, or call delegate with continue " + r.ID + "."
	}
	if len(r.Answer) > answerBytes {
		step += " The whole answer is in " + filepath.Join(r.Bundle, record.AnswerFile) + "."
	}
	return step
}
