package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/team"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// TeamTable is a row for each step of a team. A running one shows the spinner and its latest activity.
func TeamTable(steps []team.Row, spinner string, s term.Style) string {
	rows := [][]string{{s.Dim("TASK"), s.Dim("STATUS"), s.Dim("RUN"), s.Dim("ENGINE"), s.Dim("TIME"), s.Dim("DETAIL")}}
	for _, step := range steps {
		row := []string{step.ID, stepStatus(step, s), "", "", "", StepDetail(step)}
		if step.Status.Live() {
			row[1], row[4] = s.Accent(spinner+" running"), term.Elapsed(time.Since(step.Began).Round(100*time.Millisecond))
		} else if r := step.Run; r != nil {
			row[2], row[3], row[4] = s.Accent(r.ID), r.Engine, term.Elapsed(Duration(*r))
		}
		rows = append(rows, row)
	}
	return Table(rows)
}

func stepStatus(step team.Row, s term.Style) string {
	switch {
	case step.Status == team.Waiting || step.Status == team.Skipped:
		return s.Dim("- " + string(step.Status))
	case step.Status.BrokeNothing() && !step.Run.Applied.IsZero():
		return s.Good("✓ applied")
	case step.Status.Passed():
		return s.Good("✓ " + string(step.Status))
	}
	return shortOfPass(step.Status, s)
}

// StepDetail says on one line what a step is doing, or what came of it.
func StepDetail(step team.Row) string {
	facts := []string{cmp.Or(step.Activity, step.Reason()), step.Note}
	if step.Status.Passed() && len(step.Run.Files) > 0 {
		facts[0] = text.Count(len(step.Run.Files), "file")
	}
	if step.Reused {
		facts = append(facts, "kept from before")
	}
	return text.Line(strings.Join(slices.Compact(slices.DeleteFunc(facts, func(f string) bool { return f == "" })), "; "), 200)
}

// Team is the table of tasks, then each run that failed, then the combined run.
func Team(r team.Result, s term.Style) string {
	var parts []string
	if len(r.Tasks) > 0 {
		parts = append(parts, TeamTable(r.Tasks, "", s))
	}
	for _, step := range r.Rows() {
		// The combined run tells of the tests that still fail.
		failed := step.Reason() != "" && step.Status != record.Cancelled && step.Status != record.NoRegressions
		if step.Run != nil && (failed || (r.Combined != nil && step.ID == r.Combined.ID)) {
			parts = append(parts, s.Bold(step.ID)+" "+Run(*step.Run, Options{Style: s, Rows: 12}))
		}
	}
	last := Warnings(r.Warnings, 12, s)
	switch {
	case r.Error != nil && (r.Combined == nil || r.Combined.Run == nil || r.Status == team.Incomplete):
		last = append(last, s.Bad("✗ "+string(r.Status))+"  "+text.Line(*r.Error, 2000))
	case r.Combined == nil:
		last = append(last, s.Good("✓ there is nothing to add to your files")+s.Dim(" (--fresh does every task again)"))
	}
	if len(r.Tasks) > 0 {
		last = append(last, s.Dim("plan: "+text.Name(r.Plan)))
	}
	if len(r.Tasks) > 0 && (r.Status == team.Incomplete || r.Status == record.Cancelled) {
		last = append(last, "The same command again redoes only what is missing, or what you edit in the plan.")
	}
	return strings.Join(append(parts, strings.Join(last, "\n")+"\n"), "\n")
}
