package agywrap

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

func (d *delegation) summary() string {
	if d.status == record.Success && !d.Flags.Launches() {
		return validatedSummary
	}
	return summary(d.status)
}

// projection is what the caller reads. Other people's text is inert and indented, so it cannot pose as a Status line.
func (d *delegation) projection() string {
	head := fmt.Sprintf("Status: %s\nRun ID: %s\nBundle: %s\nRole: %s\nMode: %s", d.status, d.id, text.Name(d.bundle), d.Role, d.Mode)
	if d.status == bundleFailed {
		head = fmt.Sprintf("Status: %s\nBundle: %s", d.status, text.Name(d.bundle))
	}
	parts := []string{"# agy delegation projection", head, d.summary()}
	if d.reason != "" {
		parts = append(parts, "Reason: "+indent(text.Clip(text.Inert(d.reason), 4000), "  "))
	}
	if d.status != bundleFailed && d.Flags.Launches() {
		parts = append(parts, d.details()...)
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func (d *delegation) details() (parts []string) {
	r := d.run
	// A summary fits in what Claude Code shows of a command's output.
	o := map[string]report.Options{
		"minimal": {Answer: 2000, Rows: 3}, "summary": {Answer: 20000, Rows: 20}, "full": {Answer: math.MaxInt, Rows: math.MaxInt},
	}[d.Evidence]
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			parts = append(parts, "## "+title+"\n\n  "+indent(strings.Join(lines, "\n"), "  "))
		}
	}
	section("Warnings", report.Warnings(r.Warnings, len(r.Warnings), o.Style))
	section("Tests", slices.Concat(report.Tests(r, o), report.Review(r, o)))
	section("Changes", report.Diffstat(r.Files, o.Rows, o.Style))
	if len(r.Checks) > 0 {
		section("Checks", report.Checks(r, o))
	} else if r.Patch != nil || len(d.Verification.Commands) > 0 {
		section("Checks", []string{"none ran: " + d.skipped()})
	}
	if answer := text.Inert(strings.TrimSpace(r.Answer)); answer != "" {
		parts = append(parts, "## Answer\n\n> "+indent(text.Clip(answer, o.Answer), "> "))
		if len(answer) > o.Answer {
			parts = append(parts, "The whole answer is in the bundle's "+record.AnswerFile+".")
		}
	}
	next := slices.DeleteFunc(report.Next(r), func(command string) bool { return !d.status.Passed() && strings.HasPrefix(command, "locum apply") })
	if r.ID != "" && len(next) > 0 {
		parts = append(parts, "Next: "+strings.Join(next, "  or  "))
	}
	return parts
}

func indent(s, by string) string { return strings.ReplaceAll(s, "\n", "\n"+by) }
