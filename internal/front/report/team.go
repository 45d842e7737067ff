package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Steps is a row for each step of a race or a team, under a heading that says what they are.
// A running one shows the spinner and its latest activity.
func Steps(heading string, steps []crew.Row, spinner string, s term.Style) string {
	rows := [][]string{headings(s, heading, "STATUS", "RUN", "ENGINE", "TIME", "DETAIL")}
	for _, step := range steps {
		var engine, took string
		status := stepStatus(step, s)
		if step.Status.Live() {
			status = s.Accent(spinner + " running")
			took = term.Elapsed(time.Since(step.Began).Round(100 * time.Millisecond))
		} else if step.Run != nil {
			engine = step.Run.Engine
			took = term.Elapsed(Duration(*step.Run))
		}
		rows = append(rows, []string{text.Name(step.ID), status, s.Accent(step.RunID), engine, took, StepDetail(step)})
	}
	return Table(rows)
}

func stepStatus(step crew.Row, s term.Style) string {
	switch {
	case step.Status == crew.Waiting || step.Status == crew.Skipped || step.Status == crew.Discarded:
		return s.Dim("- " + string(step.Status))
	case step.Status.BrokeNothing() && !step.Run.Applied.IsZero():
		return s.Good("✓ applied")
	case step.Status.Passed():
		return s.Good("✓ " + string(step.Status))
	}
	return shortOfPass(step.Status, s)
}

// StepDetail says on one line what a step is doing, or what came of it.
func StepDetail(step crew.Row) string {
	facts := []string{cmp.Or(step.Activity, step.Reason()), step.Note}
	if step.Status.Passed() && len(step.Run.Files) > 0 {
		facts[0] = text.Count(len(step.Run.Files), "file")
	}
	if step.Reused {
		facts = append(facts, "kept from before")
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return text.Line(strings.Join(slices.Compact(facts), "; "), 200)
}

// Team is the table of tasks, then each run that failed, then the combined run.
func Team(r team.Result, s term.Style) string {
	if r.Status.Live() {
		return Steps("TASK", r.Rows(), "…", s) + "\n" + groupLine(record.Team, r.ID, r.Name, r.Status, r.Usage, nil, s) + "\n"
	}
	var parts []string
	if len(r.Tasks) > 0 {
		parts = append(parts, Steps("TASK", r.Tasks, "", s))
	}
	for _, step := range r.Rows() {
		// The combined run tells of the tests that still fail.
		failed := step.Reason() != "" && step.Status != record.Cancelled && step.Status != record.NoRegressions
		isCombined := r.Combined != nil && step.ID == r.Combined.ID
		if step.Run != nil && (failed || isCombined) {
			parts = append(parts, s.Bold(step.ID)+" "+Run(*step.Run, Options{Style: s, Rows: 12}))
		}
	}
	return strings.Join(append(parts, teamEnding(r, s)), "\n")
}

// teamEnding says what the steps' own reports do not: the team's warnings, its status, its plan and its tokens.
func teamEnding(r team.Result, s term.Style) string {
	lines := Warnings(r.Warnings, 12, s)
	switch {
	case r.Error != nil && (r.Combined == nil || r.Combined.Run == nil || r.Status == team.Incomplete):
		lines = append(lines, s.Bad("✗ "+string(r.Status))+"  "+text.Line(*r.Error, 2000))
	case r.Combined == nil:
		lines = append(lines, s.Good("✓ there is nothing to add to your files")+s.Dim(" (--fresh does every task again)"))
	}
	lines = append(lines, groupLine(record.Team, r.ID, r.Name, r.Status, r.Usage, nil, s))
	if len(r.Tasks) > 0 {
		lines = append(lines, s.Dim("plan: "+text.Name(r.Plan)))
	}
	if len(r.Tasks) > 0 && slices.Contains([]record.Status{team.Incomplete, record.Cancelled, record.Interrupted}, r.Status) {
		lines = append(lines, "The same command again redoes only what is missing, or what you edit in the plan.")
	}
	return strings.Join(lines, "\n") + "\n"
}
