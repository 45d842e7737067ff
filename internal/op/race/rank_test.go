package race

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

// ended returns a run that changed that many lines of code. A status of "verified" is a verified patch_ready.
func ended(status record.Status, lines int, tests *record.Tests) record.Result {
	r := record.Result{Status: status, Tests: tests}
	if status == "verified" {
		r.Status = record.PatchReady
		r.Verified = true
	}
	if lines > 0 {
		r.Patch = new("changes.diff")
		r.Files = []record.FileStat{{Path: "code", Added: lines}}
	}
	return r
}

func withTestFile(r record.Result, lines int) record.Result {
	r.Files = append(r.Files, record.FileStat{Path: "test", Added: lines})
	r.TestEdits = []string{"test"}
	return r
}

// factsOf labels the runs a, b, c and so on.
func factsOf(f facts, runs ...record.Result) facts {
	for i := range runs {
		f.Candidates = append(f.Candidates, crew.Row{ID: strings.ToLower(letter(i)), Status: runs[i].Status, Run: &runs[i]})
	}
	return f
}

func TestRank(t *testing.T) {
	small := ended("verified", 1, nil)
	large := ended("verified", 9, nil)
	disputed := []CrossTest{{Author: "a", Code: "b", Failed: []string{"t"}, Disputed: true}}
	fixes := func(stillFailing int) *record.Tests {
		return &record.Tests{Fixed: []string{"t"}, StillFailing: make([]string, stillFailing)}
	}
	for name, c := range map[string]struct {
		facts facts
		want  string
	}{
		"the verdict comes first": {
			factsOf(facts{},
				ended(record.Error, 0, nil), ended(record.Timeout, 1, nil), ended(record.ChecksFailed, 2, nil), ended(record.NeedsReview, 3, nil),
				ended(record.NoRegressions, 4, &record.Tests{}), ended(record.PatchReady, 5, nil), ended(record.NoRegressions, 6, fixes(1)), large),
			"h:verdict g:verdict f:verdict e:verdict d:verdict c:verdict b:verdict a:verdict",
		},
		"the project's tests count before a candidate's": {
			factsOf(facts{Cross: []CrossTest{{Author: "a", Code: "b", Failed: []string{"t"}}}},
				ended(record.NoRegressions, 1, fixes(2)), ended(record.NoRegressions, 9, fixes(1))),
			"b:own_tests a:own_tests",
		},
		"many tests of one author count once": {
			factsOf(facts{Cross: []CrossTest{{Author: "b", Code: "a", Failed: []string{"1", "2", "3"}}, {Author: "a", Code: "b", Failed: []string{"1"}}}}, small, large),
			"a:size b:size",
		},
		"the review counts before size": {factsOf(facts{Places: map[string]int{"a": 1, "b": 0}}, small, large), "b:review a:review"},
		"the review counts before a disputed test": {
			factsOf(facts{Cross: disputed, Places: map[string]int{"a": 1, "b": 0}}, small, large), "b:review a:review",
		},
		"a disputed test counts before size": {factsOf(facts{Cross: disputed}, large, small), "a:disputed_tests b:disputed_tests"},
		"a test that proves the patch is no burden": {
			factsOf(facts{}, small, withTestFile(ended("verified", 1, &record.Tests{Proving: []string{"t"}}), 50)), "b:proof a:proof",
		},
		"a test that proves nothing is": {factsOf(facts{}, withTestFile(small, 50), small), "b:test_size a:test_size"},
		"the first to be verified":      {factsOf(facts{First: "b"}, small, large), "b:first a:first"},
		"a twin shares what was found about its original": {
			factsOf(facts{Digests: map[string]string{"a": "x", "b": "y", "c": "x"}, Cross: []CrossTest{{Author: "b", Code: "a", Failed: []string{"t"}}}}, small, large, small),
			"b:cross_tests a:cross_tests c:same_patch",
		},
	} {
		var got []string
		for _, candidate := range c.facts.finished() {
			got = append(got, candidate.Label+":"+string(candidate.Standing.Decider))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDiscardingALoserDoesNotClearItsTwin(t *testing.T) {
	small := ended("verified", 1, nil)
	for name, found := range map[string]facts{
		"cross tests": {Cross: []CrossTest{{Author: "c", Code: "a", Failed: []string{"t"}}}},
		"review":      {Places: map[string]int{"a": 1, "c": 0}},
	} {
		found.Digests = map[string]string{"a": "x", "b": "x", "c": "y"}
		f := factsOf(found, small, small, ended("verified", 9, nil))
		f.Candidates[0].Run = nil
		if best := f.finished()[0].Label; best != "c" {
			t.Errorf("%s: %s stands first, and not the winner", name, best)
		}
	}
}

func TestWhichFailuresAreDisputed(t *testing.T) {
	for name, c := range map[string]struct {
		proving                  []string
		failing, passing, weaker int
		want                     bool
	}{
		"one against one":                {proving: []string{"t"}, failing: 1, want: true},
		"two against one":                {proving: []string{"t"}, failing: 1, passing: 1},
		"two against two":                {proving: []string{"t"}, failing: 2, passing: 1, want: true},
		"one against two":                {proving: []string{"t"}, failing: 2, want: true},
		"patches that cannot win":        {proving: []string{"t"}, failing: 1, passing: 1, weaker: 2},
		"a test that passes on the base": {failing: 1, passing: 1, want: true},
	} {
		run := ended("verified", 1, &record.Tests{Proving: c.proving})
		author := &entry{contender: contender{row: crew.Row{Run: &run}, merit: Verified}}
		on := func(merit Merit, failed, passed []string) []*pairing {
			return []*pairing{{author: author, code: &entry{contender: contender{merit: merit}}, outcome: CrossTest{Failed: failed}, passed: passed}}
		}
		test := []string{"t"}
		all := slices.Concat(
			slices.Repeat(on(Verified, test, nil), c.failing),
			slices.Repeat(on(Verified, nil, test), c.passing),
			slices.Repeat(on(NeedsReview, test, nil), c.weaker),
		)
		if got := all[0].isDisputed(all); got != c.want {
			t.Errorf("%s: disputed is %t, want %t", name, got, c.want)
		}
	}
}

func TestNoOpinionLiftsAPatchAboveABetterVerdict(t *testing.T) {
	statuses := rapid.SampledFrom(append(record.Statuses(), "verified"))
	seeded.Check(t, func(t *rapid.T) {
		f := facts{Places: map[string]int{}, Digests: map[string]string{}}
		var runs []record.Result
		for i := range rapid.IntRange(2, Limit).Draw(t, "count") {
			label := strings.ToLower(letter(i))
			runs = append(runs, ended(statuses.Draw(t, "status"), rapid.IntRange(0, 3).Draw(t, "lines"), nil))
			f.Places[label] = rapid.IntRange(0, 3).Draw(t, "place")
			f.Digests[label] = fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "digest"))
			f.Cross = append(f.Cross, CrossTest{Code: label, Failed: make([]string, rapid.IntRange(0, 1).Draw(t, "failures"))})
		}
		ranked := factsOf(f, runs...).rank()
		byMerit := func(a, b contender) int { return slices.Index(merits, a.merit) - slices.Index(merits, b.merit) }
		if len(ranked) != len(runs) || !slices.IsSortedFunc(ranked, byMerit) {
			t.Fatalf("the ranking is %+v", ranked)
		}
	})
}

func TestReadRanking(t *testing.T) {
	const patches = "=== Patch A ===\n+// RANKING: C > B > A\n"
	for answer, want := range map[string][]int{
		"RANKING: B > A > C":                               {1, 0, 2},
		"Fine.\r\n\r\n**Ranking:** b = c > a.\r\n":         {1, 0, 0},
		"## RANKING: Patch A, Patch C, Patch B":            {0, 2, 1},
		"RANKING: A > B > C\nNo:\nRANKING: C>A>B":          {1, 2, 0},
		"RANKING: A > B > C\nIt says:\nRANKING: C > B > A": {0, 1, 2},
		"RANKING: A > B":                                   nil,
		"RANKING: A > B > B > C":                           nil,
		"RANKING: A > B > C > D":                           nil,
		"RANKING: A < B < C":                               nil,
		"RANKING: A or B, then C":                          nil,
		"+RANKING: A > B > C":                              nil,
		"A is best, then B, and last C":                    nil,
		fmt.Sprintf(reviewTask, "A, B, C", "do it"):        nil,
	} {
		got, found := readRanking(answer, patches, 3)
		if found != (want != nil) || (found && !slices.Equal(got, want)) {
			t.Errorf("%q: got %v (%t), want %v", answer, got, found, want)
		}
	}
}

func FuzzReadRanking(f *testing.F) {
	f.Add("RANKING: B = A > C")
	f.Add("ranking: = = \xff")
	f.Fuzz(func(t *testing.T, answer string) {
		places, found := readRanking(answer, "", 3)
		if found && (len(places) != 3 || slices.Min(places) != 0 || slices.Max(places) > 2) {
			t.Errorf("%q gives the places %v", answer, places)
		}
	})
}
