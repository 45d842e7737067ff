// Package report words results for people and models. Everything that came from an agent or a file name is made inert.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/text"
)

// Options say how much of a run to show.
type Options struct {
	Style term.Style
	// Answer bounds the answer, in bytes. 0 leaves it out.
	Answer int
	// Rows bounds each list: files, findings, warnings and the lines of a failed check.
	Rows int
}

// Run is the answer and then the verdict, without a next step.
func Run(r record.Result, o Options) string {
	s := o.Style
	var b strings.Builder
	if answer := strings.TrimSpace(r.Answer); answer != "" && o.Answer > 0 {
		b.WriteString(Answer(answer, o.Answer) + "\n\n")
	}
	b.WriteString(Headline(r, s) + "\n")
	row := func(format string, args ...any) { fmt.Fprintf(&b, "  "+format+"\n", args...) }
	if r.Activity != "" {
		row("%s", r.Activity)
	}
	for _, words := range r.Steers[max(len(r.Steers)-o.Rows, 0):] {
		row("%s", s.Dim("steered: ")+text.Line(words, 200))
	}
	for _, why := range reasons(r) {
		row("%s", strings.ReplaceAll(text.Clip(text.Inert(why), 2000), "\n", "\n  "))
	}
	if !r.QuotaResets.IsZero() {
		row("quota resets %s", Resets(r.QuotaResets))
	}
	for _, line := range slices.Concat(Tests(r, o), Review(r, o), Diffstat(r.Files, o.Rows, s), pins(r), kept(r, o), Checks(r, o), findings(r, o), Warnings(r.Warnings, o.Rows, s)) {
		row("%s", line)
	}
	if r.Branch != nil {
		row("branch %s", s.Accent(text.Name(*r.Branch)))
	}
	if !r.Applied.IsZero() {
		row("%s", s.Good("applied to your files")+reinstall(r.Reinstall))
	}
	if u := r.Usage; u != (record.Usage{}) {
		row("%s", s.Dim(tokens(u)))
	}
	return b.String()
}

// reasons says why a run did not pass, but for what its tests and checks say better. Those of one that passed are warnings.
func reasons(r record.Result) []string {
	if r.Error == nil {
		return nil
	}
	if r.Status.Passed() || len(r.Reasons) == 0 {
		// A failed check of the first release has no reasons, and speaks for itself too.
		if r.Status == record.ChecksFailed && len(r.Checks) > 0 {
			return nil
		}
		return []string{*r.Error}
	}
	toldBelow := []record.ReasonKind{record.TestsBroke, record.StillFailing, record.CheckFailed}
	var sentences []string
	for i, reason := range r.Reasons {
		switch {
		case reason.Waived || slices.Contains(toldBelow, reason.Kind):
		case i == 0:
			sentences = append(sentences, *r.Error)
		default:
			sentences = append(sentences, text.Line(wording.Reason(reason, r.Role), 400))
		}
	}
	return sentences
}

// Headline is a run's status on one line.
func Headline(r record.Result, s term.Style) string {
	facts := []string{"run " + r.ID, text.Name(r.Engine)}
	if r.Engine == record.NoEngine {
		facts[1] = text.Name(r.Title)
	}
	for _, fact := range []string{r.Model, r.Role} {
		if fact != "" {
			facts = append(facts, text.Line(fact, 60))
		}
	}
	if n := len(r.Repairs); n > 0 {
		facts = append(facts, text.Count(n, "repair"))
	}
	facts = append(facts, term.Elapsed(Duration(r)))
	if r.Name != "" {
		facts = append(facts, text.Name(r.Name))
	}
	return s.Bold(Status(r, s)) + "  " + s.Dim(strings.Join(facts, " · "))
}

// Status is a mark, the status, and for a patch whether it was verified.
func Status(r record.Result, s term.Style) string {
	status := text.Name(string(r.Status))
	switch {
	case r.Status.Live():
		return s.Accent("… " + status)
	case r.Reason().Kind == record.OptionalCheckFailed:
		return s.Warn("? " + status + ", a check failed")
	case r.Status == record.PatchReady && r.Verified:
		return s.Good("✓ " + status + ", verified")
	case r.Status == record.PatchReady:
		return s.Warn("? " + status + ", unverified")
	case r.Status.Passed():
		return s.Good("✓ " + status)
	}
	return shortOfPass(r.Status, s)
}

// shortOfPass marks the status of a run that is over and did not pass.
func shortOfPass(status record.Status, s term.Style) string {
	name := text.Name(string(status))
	switch status {
	case record.NeedsReview:
		return s.Warn("? " + name)
	case record.NoRegressions:
		return s.Warn("! " + name)
	default:
		return s.Bad("✗ " + name)
	}
}

// Duration is how long a run took, or has taken so far.
func Duration(r record.Result) time.Duration {
	if r.Ended.IsZero() {
		return time.Since(r.Started)
	}
	return r.Ended.Sub(r.Started)
}

// Resets words the time at which quota returns.
func Resets(at time.Time) string {
	when := at.Local().Format("Mon 2 Jan 15:04 MST")
	if left := time.Until(at); left > 0 {
		return fmt.Sprintf("in %s (%s)", term.Elapsed(left), when)
	}
	return when
}

// Diffstat is a line for each of the first files, and a total.
func Diffstat(files []record.FileStat, rows int, s term.Style) []string {
	var lines []string
	var added, removed, width int
	for i, f := range files {
		added, removed = added+f.Added, removed+f.Removed
		if i < rows {
			width = min(max(width, len([]rune(text.Name(f.Path)))), 60)
		}
	}
	counts := func(added, removed int) string {
		return s.Good(fmt.Sprintf("+%d", added)) + " " + s.Bad(fmt.Sprintf("-%d", removed))
	}
	for _, f := range files[:min(rows, len(files))] {
		size := counts(f.Added, f.Removed)
		if f.Binary {
			size = s.Dim("binary")
		}
		lines = append(lines, fmt.Sprintf("%s %-*s  %s", s.Dim(strings.ToUpper(fmt.Sprintf("%.1s", f.Change))), width, text.Clip(text.Name(f.Path), 300), size))
	}
	if len(files) > rows {
		lines = append(lines, s.Dim(fmt.Sprintf("  and %d more", len(files)-rows)))
	}
	if len(files) > 1 {
		lines = append(lines, text.Count(len(files), "file")+" changed, "+counts(added, removed))
	}
	return lines
}

func findings(r record.Result, o Options) []string {
	var lines []string
	if r.Verdict != "" {
		lines = append(lines, "verdict: "+o.Style.Bold(text.Line(r.Verdict, 40)))
	}
	for _, f := range r.Findings[:min(o.Rows, len(r.Findings))] {
		place := text.Name(f.File)
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		paint := o.Style.Warn
		if f.Severity == "critical" {
			paint = o.Style.Bad
		}
		lines = append(lines, paint(text.Line(f.Severity, 20))+" "+strings.TrimSpace(o.Style.Accent(place)+" "+text.Line(f.Message, 400)))
	}
	if rest := len(r.Findings) - o.Rows; rest > 0 {
		lines = append(lines, o.Style.Dim(fmt.Sprintf("and %d more findings", rest)))
	}
	return lines
}

// Warnings is a line for each of the first warnings.
func Warnings(warnings []string, rows int, s term.Style) []string {
	var lines []string
	for _, w := range warnings[:min(rows, len(warnings))] {
		lines = append(lines, s.Warn("warning: ")+text.Line(w, 600))
	}
	if rest := len(warnings) - rows; rest > 0 {
		lines = append(lines, s.Warn(fmt.Sprintf("and %d more warnings, in the bundle's result.json", rest)))
	}
	return lines
}

func reinstall(manifests []string) string {
	if len(manifests) == 0 {
		return ""
	}
	return "; reinstall your dependencies, since it changed " + text.List(manifests, 5)
}

// Next is the commands to type after a run, the likeliest first.
func Next(r record.Result) []string {
	with := func(verbs ...string) []string {
		for i, verb := range verbs {
			verbs[i] = "locum " + verb + " " + r.ID
		}
		return verbs
	}
	switch {
	case r.Status.Live():
		return with("wait", "logs --follow", "cancel")
	case r.IsProof() && r.Patch == nil:
		return nil
	case r.IsProof():
		return with("diff", "logs")
	case r.Status == record.Success || !r.Applied.IsZero() || len(r.Conflicts) > 0:
		return nil
	case r.Branch != nil:
		return AfterBranch(*r.Branch, []string{r.ID}, nil, r.Uncommitted)
	case r.Status == record.PatchReady:
		return with("diff", "apply")
	case r.Status == record.NeedsReview && r.TestDiff != "":
		return append([]string{"locum diff " + r.ID + " --tests"}, with("apply", "continue")...)
	case r.Patch != nil && r.Status.BrokeNothing():
		return with("diff", "apply", "continue")
	case r.Status == record.AuthRequired || (r.Attempts == 0 && r.Status == record.Error):
		return []string{"locum doctor"}
	case r.Patch != nil:
		return with("continue", "diff", "logs")
	}
	return with("continue", "logs")
}

// Steered confirms that a run has been given a direction.
func Steered(r record.Result) string {
	return "Steered " + text.Name(r.Called()) + ". Its delegate goes on from there, with its work so far."
}
