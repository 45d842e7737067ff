package verdict

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/locum/locum/internal/record"
)

// Aligned returns the trials with one name for each test on all the trees.
func (c Checked) Aligned(renames map[string]record.Test) Checked {
	c = c.renamed(renames)
	c = c.renamed(c.shiftedRows())
	return c.withSteadyNames()
}

// renamed returns c with the new names in the passes that ran the base's tests.
func (c Checked) renamed(renames map[string]record.Test) Checked {
	if len(renames) == 0 {
		return c
	}
	follow := func(report record.TestReport) record.TestReport { return withRenames(report, renames) }
	c.Base = c.Base.mapReports(follow)
	c.Original = c.Original.mapReports(follow)
	return c
}

// shiftedRows pairs the cases that a test edit has only moved in their table, where a runner puts the row's number in the name.
// So pytest's test_parse[1.2-expected3] becomes test_parse[1.2-expected4] when a row is added above it.
func (c Checked) shiftedRows() map[string]record.Test {
	gone, appeared := c.Unmatched(c.Original.last())
	candidates := map[record.Test][]record.Test{}
	for _, t := range appeared {
		key := withoutRowNumbers(t)
		candidates[key] = append(candidates[key], t)
	}
	shifted := map[string]record.Test{}
	for _, t := range gone {
		key := withoutRowNumbers(t)
		if rest := candidates[key]; len(rest) > 0 {
			shifted[t.ID()] = rest[0]
			candidates[key] = rest[1:]
		}
	}
	return shifted
}

// rowNumber matches the number after a parameter's name.
var rowNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([A-Za-z_])\d+([-\]])`) })

func withoutRowNumbers(t record.Test) record.Test {
	function, parameters, _ := strings.Cut(t.Name, "[")
	return record.Test{Suite: t.Suite, Name: function + "[" + rowNumber().ReplaceAllString(parameters, "$1$2")}
}

// family stands for all the cases of one test with parameters or subtests. It is zero for any other test.
func family(t record.Test) record.Test {
	i := strings.IndexAny(t.Name, "[/")
	if i <= 0 {
		return record.Test{}
	}
	return record.Test{Suite: t.Suite, Name: t.Name[:i]}
}

// passingFamilies returns the families of which a case passes.
func passingFamilies(report record.TestReport) map[record.Test]bool {
	families := map[record.Test]bool{}
	for _, t := range report.Tests {
		if t.Outcome == record.TestPassed {
			families[family(t)] = true
		}
	}
	delete(families, record.Test{})
	return families
}

func (ts Trials) mapReports(change func(record.TestReport) record.TestReport) Trials {
	changed := slices.Clone(ts)
	for i := range changed {
		changed[i].Report = change(changed[i].Report)
	}
	return changed
}

// withRenames gives the tests in a report the names that the patch has given them.
func withRenames(report record.TestReport, renames map[string]record.Test) record.TestReport {
	tests := slices.Clone(report.Tests)
	for i, t := range tests {
		if now, renamed := renames[t.ID()]; renamed && report.Find(now).Outcome == record.TestAbsent {
			tests[i].Suite = now.Suite
			tests[i].Name = now.Name
		}
	}
	slices.SortFunc(tests, record.CompareTests)
	report.Tests = tests
	return report
}

// withSteadyNames numbers the tests whose names hold a value that differs from run to run, so that they do not seem to vanish.
// Such a name shows when the user's own tests, run twice, lose one name and gain another of the same shape.
func (c Checked) withSteadyNames() Checked {
	base := c.Base.last().Report
	again := c.Patched.last().Report
	if len(c.Original) > 0 {
		again = c.Original.last().Report
	}
	if !swapsNames(base, again) {
		return c
	}
	lost := map[record.Test]bool{}
	for t := range absentFrom(again, base) {
		lost[shape(t)] = true
	}
	unsteady := map[record.Test]bool{}
	for t := range absentFrom(base, again) {
		if lost[shape(t)] {
			unsteady[shape(t)] = true
		}
	}
	if len(unsteady) == 0 {
		return c
	}
	varies := func(t record.Test) bool {
		inBoth := base.Find(t).Outcome != record.TestAbsent && again.Find(t).Outcome != record.TestAbsent
		return !inBoth && unsteady[shape(t)]
	}
	number := func(report record.TestReport) record.TestReport { return numbered(report, varies) }
	c.Base = c.Base.mapReports(number)
	c.Patched = c.Patched.mapReports(number)
	c.Original = c.Original.mapReports(number)
	c.NewTests = c.NewTests.mapReports(number)
	return c
}

// numbered names each varying test by its shape and a number. Failures and skips come first, so that one more of them shows.
func numbered(report record.TestReport, varies func(record.Test) bool) record.TestReport {
	rank := map[record.Outcome]int{record.TestFailed: 1, record.TestSkipped: 2, record.TestPassed: 3}
	tests := slices.Clone(report.Tests)
	slices.SortStableFunc(tests, func(a, b record.Test) int { return cmp.Compare(rank[a.Outcome], rank[b.Outcome]) })
	counts := map[record.Test]int{}
	for i, t := range tests {
		if varies(t) {
			s := shape(t)
			counts[s]++
			tests[i].Name = s.Name + " #" + strconv.Itoa(counts[s])
		}
	}
	slices.SortFunc(tests, record.CompareTests)
	report.Tests = tests
	return report
}

// shape is a test's name without its parameters, and without the words in it that hold a digit.
func shape(t record.Test) record.Test {
	name := t.Name
	if i := strings.IndexAny(name, "[/"); i > 0 {
		name = name[:i+1] + "…"
	}
	words := strings.Fields(name)
	for i, word := range words {
		// A function's own name is written by hand, whatever digits it has.
		if len(words) > 1 && strings.ContainsFunc(word, unicode.IsDigit) {
			words[i] = "…"
		}
	}
	return record.Test{Suite: t.Suite, Name: strings.Join(words, " ")}
}

// spellings returns the ways in which a person might name a test: in full, without its suite or class, or without its parameters.
func spellings(t record.Test) []string {
	function := t.Name
	if i := strings.IndexAny(function, "[/("); i > 0 {
		function = function[:i]
	}
	bare := function[strings.LastIndexAny(function, ":.>")+1:]
	return []string{t.ID(), t.Name, record.Test{Suite: t.Suite, Name: function}.ID(), function, strings.TrimSpace(bare)}
}

// knows reports whether a pattern of the known failures covers a test. A test also fails when one of its subtests does.
func (p Policy) knows(t record.Test) bool {
	return slices.ContainsFunc(p.KnownFailures, func(pattern string) bool {
		namesSubtest := strings.HasPrefix(pattern, t.Name+"/") || strings.HasPrefix(pattern, t.ID()+"/")
		return namesSubtest || slices.ContainsFunc(spellings(t), func(name string) bool { return matches(pattern, name) })
	})
}

// matches reports whether a name fits a pattern, in which * stands for any text. Names hold brackets and slashes, so globs would not do.
func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	last := len(parts) - 1
	for _, part := range parts[1:last] {
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[last])
}

// asksFor reports whether the task names a test, as a word of its own.
func (p Policy) asksFor(t record.Test) bool {
	return slices.ContainsFunc(spellings(t), func(name string) bool { return name != "" && hasWord(p.Task, name) })
}

func hasWord(text, word string) bool {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return false
		}
		if strings.TrimRightFunc(before, inWord) == before && strings.TrimLeftFunc(after, inWord) == after {
			return true
		}
		text = after
	}
}
