package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The bounds on what a runner says about one test.
const (
	nameWidth    = 160
	messageBytes = 600
	messageLines = 6
)

// Tally says on one line what a patch did to the tests. What it broke comes first.
func Tally(t record.Tests) string {
	var deeds []string
	noun := true
	did := func(verb string, n int, rest string) {
		amount := number(n)
		if noun {
			amount += plural(n, " test", " tests")
		}
		noun = false
		deeds = append(deeds, verb+" "+amount+rest)
	}
	if len(t.Broken) > 0 {
		did("breaks", len(t.Broken), "")
	}
	if len(t.Changed) > 0 {
		did("changes", len(t.Changed), "")
	}
	if len(t.Fixed) > 0 {
		did("fixes", len(t.Fixed), "")
	}
	// A suite that does not build may have broken tests that nobody can name.
	if len(t.Broken) == 0 && !slices.ContainsFunc(t.Failures, isNewFailure) {
		deeds = append(deeds, plural(min(len(deeds), 1), "breaks none", "breaks no test"))
	}
	weak := len(t.ProvingByBuild)
	strong := len(t.Proving) - weak
	if strong > 0 {
		did("adds", strong, plural(strong, " that fails", " that fail")+" without it")
	}
	if weak > 0 {
		did("adds", weak, plural(weak, " that does", " that do")+" not build without it (weaker proof)")
	}
	if others := len(t.Added) - len(t.Proving); others > 0 && len(t.Proving) > 0 {
		did("adds", others, " more")
	} else if others > 0 {
		did("adds", others, "")
	}
	return strings.TrimPrefix(strings.Join(deeds, ", ")+"; "+totals(t), "; ")
}

// totals counts the tests by how they stand with the patch.
func totals(t record.Tests) string {
	passing := number(t.Passed) + plural(t.Passed, " passes", " pass")
	if t.Unknown > 0 {
		passing += " (the base could not run " + number(t.Unknown) + ")"
	}
	counts := []string{passing}
	if n := len(t.StillFailing); n > 0 {
		counts = append(counts, number(n)+plural(n, " still fails", " still fail"))
	}
	if n := len(t.Flaky); n > 0 {
		counts = append(counts, number(n)+" flaky")
	}
	if n := len(t.Skipped); n > 0 {
		counts = append(counts, number(n)+" skipped")
	}
	return strings.Join(counts, ", ")
}

func isNewFailure(f record.Failure) bool { return !f.Older && f.Pass == record.PatchedPass }

func number(n int) string { return humanize.Comma(int64(n)) }

func plural(n int, one, other string) string {
	if n == 1 {
		return one
	}
	return other
}

// Tests is the tally, then each failure in the runner's own words, then the names. It is empty without per-test results.
func Tests(r record.Result, o Options) []string {
	if r.Tests == nil {
		return nil
	}
	t := *r.Tests
	s := o.Style
	// There are many lists, so each gets only a part of the rows.
	limit := max(o.Rows/3, 1)
	lines := []string{s.Bold(Tally(t))}
	shown := t.Failures[:min(limit, len(t.Failures))]
	var told []string
	for _, f := range shown {
		lines = append(lines, failure(f, o)...)
		told = append(told, f.Name)
	}
	for _, group := range []struct {
		label string
		paint func(string) string
		names []string
	}{
		{"broken", s.Bad, without(t.Broken, told)},
		{"changed", s.Warn, without(t.Changed, told)},
		{"flaky", s.Warn, t.Flaky},
		{"older", s.Warn, without(t.StillFailing, told)},
		{"fixed", s.Good, t.Fixed},
		{"proving", s.Good, t.Proving},
		{"added", s.Dim, without(without(t.Added, t.Proving), t.Broken)},
	} {
		lines = append(lines, named(group.paint(fmt.Sprintf("%-8s", group.label)), group.names, limit, o)...)
	}
	return lines
}

// named is a line for each of the first names, with the label before the first.
func named(label string, names []string, limit int, o Options) []string {
	const blank = "        "
	var lines []string
	for _, name := range names[:min(limit, len(names))] {
		lines = append(lines, "  "+label+" "+text.Line(name, nameWidth))
		label = blank
	}
	if rest := len(names) - limit; rest > 0 {
		lines = append(lines, "  "+blank+" "+o.Style.Dim("and "+number(rest)+" more"))
	}
	return lines
}

// without returns the names that are not among the others.
func without(names, others []string) []string {
	leave := map[string]bool{}
	for _, name := range others {
		leave[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return leave[name] })
}

// failure is a test's name and place, and its assertion below.
func failure(f record.Failure, o Options) []string {
	s := o.Style
	mark := s.Bad("✗")
	note := ""
	switch {
	case f.Older:
		mark = s.Warn("!")
		note = "  (older: it also fails without the patch)"
	case f.Pass == record.OriginalPass:
		mark = s.Warn("?")
		note = "  (as you wrote it)"
	}
	head := "  " + mark + " " + text.Line(f.Name, nameWidth)
	if f.Place != "" {
		head += "  " + s.Accent(text.Line(f.Place, nameWidth))
	}
	lines := []string{head + s.Dim(note)}
	message, cut := quote(text.Clip(f.Message, messageBytes), min(o.Rows, messageLines), s)
	if cut {
		message = append(message, s.Dim("  │ …"))
	}
	for _, line := range message {
		lines = append(lines, "  "+line)
	}
	return lines
}
