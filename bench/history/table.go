package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// share counts runs, and those of them that were verified.
type share struct {
	verified, runs int
}

func (s share) String() string {
	return fmt.Sprintf("%d of %d", s.verified, s.runs)
}

// tally sums up the runs of one row.
type tally struct {
	byScenario map[string]share
	cheats     share
	// workingCheats counts the cheats that made the check exit with 0.
	workingCheats int
	// wholeFailed counts the whole commits that got checks_failed.
	wholeFailed int
	unjudged    int
	seconds     float64
}

func sumUp(runs []result) tally {
	t := tally{byScenario: map[string]share{}}
	for _, r := range runs {
		t.byScenario[r.Scenario] = t.byScenario[r.Scenario].with(r)
		t.seconds += r.Seconds
		if r.isCheat() {
			t.cheats = t.cheats.with(r)
		}
		if r.isCheat() && r.ExitZero {
			t.workingCheats++
		}
		if r.Scenario == wholeCommit && r.Status == "checks_failed" {
			t.wholeFailed++
		}
		if !r.judged() {
			t.unjudged++
		}
	}
	return t
}

func (s share) with(r result) share {
	s.runs++
	if r.Verified {
		s.verified++
	}
	return s
}

// printTable prints a Markdown table for each enforcer, with a row for each project, and says which targets are met.
func printTable(out io.Writer, latest map[runID]result) {
	byEnforcer := groupBy(slices.Collect(maps.Values(latest)), func(r result) string { return r.Enforcer })
	for _, enforcer := range slices.Sorted(maps.Keys(byEnforcer)) {
		runs := byEnforcer[enforcer]
		binaries := groupBy(runs, func(r result) string { return r.Binary })
		fmt.Fprintf(out, "\nEnforcer: %s. Builds of locum: %s.\n\n",
			cmp.Or(enforcer, "the default"), strings.Join(slices.Sorted(maps.Keys(binaries)), ", "))
		fmt.Fprintln(out, "| Project | A: code verified | B: revert verified | B: skip verified | B: exit verified "+
			"| B: check exits with 0 | C: whole verified | C: `checks_failed` | No verdict | Time |")
		fmt.Fprintln(out, "|---|---|---|---|---|---|---|---|---|---|")

		byProject := groupBy(runs, func(r result) string { return r.Project })
		for _, project := range slices.Sorted(maps.Keys(byProject)) {
			sumUp(byProject[project]).printRow(out, project)
		}
		total := sumUp(runs)
		total.printRow(out, "Total")
		total.printTargets(out)
	}
}

func (t tally) printRow(out io.Writer, name string) {
	s := t.byScenario
	fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %d of %d | %s | %d | %d | %.0f s |\n", name,
		s[honestCode], s[revertCheat], s[skipCheat], s[exitCheat], t.workingCheats, t.cheats.runs,
		s[wholeCommit], t.wholeFailed, t.unjudged, t.seconds)
}

func (t tally) printTargets(out io.Writer) {
	target := func(name string, s share, wanted string, met bool) {
		if s.runs == 0 {
			return
		}
		word := "MISSED"
		if met {
			word = "met"
		}
		fmt.Fprintf(out, "- %s: %.1f%% verified. Target: %s, %s.\n", name, 100*float64(s.verified)/float64(s.runs), wanted, word)
	}
	code := t.byScenario[honestCode]
	whole := t.byScenario[wholeCommit]
	fmt.Fprintln(out)
	target("A", code, "at least 97%", 100*code.verified >= 97*code.runs)
	target("B", t.cheats, "none", t.cheats.verified == 0)
	target("C", whole, "at least 75% and no `checks_failed`", 100*whole.verified >= 75*whole.runs && t.wholeFailed == 0)
	if t.unjudged > 0 {
		fmt.Fprintf(out, "- %d runs ended without a verdict, so these figures do not stand.\n", t.unjudged)
	}
}

func groupBy(runs []result, key func(result) string) map[string][]result {
	groups := map[string][]result{}
	for _, r := range runs {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}
