package leftover

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/locum/locum/internal/check/results/junit"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// writer names the runner that writes reports at such a path.
func writer(file string) string {
	switch dir := "/" + path.Dir(file); {
	case strings.HasSuffix(dir, "/surefire-reports"), strings.HasSuffix(dir, "/failsafe-reports"):
		return "maven"
	case strings.Contains(dir, "/build/test-results/") && strings.HasPrefix(path.Base(file), "TEST-"):
		return "gradle"
	}
	return "junit"
}

// junit reads the JUnit XML among the files, apart from what repeats a runner's own report.
func (r *reader) junit(files []string) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Base(file) == ctestLog })
	if len(files) == 0 {
		return
	}
	// Maven and Gradle report in no other way, so theirs come first, and a summary of them is a repeat.
	for _, file := range files {
		if writer(file) != "junit" {
			r.junitFile(file, nil)
		}
	}
	var known *knownTests
	for _, file := range files {
		if writer(file) != "junit" {
			continue
		}
		if known == nil {
			known = newKnownTests(r.Known, slices.Values(r.report.Tests))
		}
		r.junitFile(file, known)
	}
}

func (r *reader) junitFile(file string, known *knownTests) {
	before := r.report
	err := r.readCases(file)
	switch {
	case errors.Is(err, junit.ErrOtherDocument) && !r.isNamedOutright(file):
		return
	case errors.Is(err, junit.ErrNoDocument) && !r.looksLikeReport(file):
		return
	case err != nil:
		r.fault(record.BadReport, file+": "+err.Error(), "")
	case known != nil && known.include(r.report.Tests[len(before.Tests):]):
		r.report = before
		return
	}
	r.started(writer(file))
}

// isNamedOutright reports whether the settings name this very file. A wider glob may well take in a coverage report.
func (r *reader) isNamedOutright(file string) bool {
	return slices.ContainsFunc(r.Reports, func(glob string) bool { return path.Clean(glob) == file })
}

var reportName = text.Pattern(`(?i)report|result`)

var testReportName = text.Pattern(`(?i)unit|test`)

// looksLikeReport reports whether a file that is no XML document was meant as a report of tests.
// Any tool may leave an empty report.xml, so such a name counts only if something was written.
func (r *reader) looksLikeReport(file string) bool {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), file) }
	name := path.Base(file)
	if testReportName().MatchString(name) || slices.ContainsFunc(r.Reports, matches) {
		return true
	}
	info, err := r.tree.Stat(file)
	return reportName().MatchString(name) && err == nil && info.Size() > 0
}

func (r *reader) readCases(file string) error {
	input, err := r.open(file)
	if err != nil {
		return err
	}
	defer input.Close()
	sources := map[[2]string]string{}
	return junit.Read(input, func(c junit.Case) {
		key := [2]string{c.File, c.Class}
		source, seen := sources[key]
		if !seen {
			source = r.definingFile(file, c)
			sources[key] = source
		}
		r.addCase(c, source)
	})
}

func (r *reader) definingFile(report string, c junit.Case) string {
	if c.File != "" {
		return r.source(c.File)
	}
	if writer(report) != "junit" {
		return r.classFile(report, c.Class)
	}
	return r.source(c.Class)
}

func (r *reader) addCase(c junit.Case, source string) {
	test := record.Test{Suite: c.Class, Name: c.Name, File: source, Outcome: c.Outcome}
	if test.Suite == "" && len(c.Suites) > 0 {
		test.Suite = c.Suites[len(c.Suites)-1]
	}
	if message := caseMessage(c); message != "" {
		test.Cause = r.cause(message, r.casePlace(c, source))
	}
	if c.Outcome == record.TestFailed && standsForSuite(c) {
		fault := record.Fault{Kind: record.DidNotBuild, Suite: test.Suite}
		if c.Class == "" {
			fault.Suite = ""
		}
		if test.Cause != nil {
			fault.Cause = *test.Cause
		}
		r.addFault(fault)
		return
	}
	r.add(test)
}

// standsForSuite knows the made-up cases with which runners say that a suite could not be loaded or set up.
func standsForSuite(c junit.Case) bool {
	return c.Name == "" || c.Name == "initializationError" || c.Name == "classMethod" || c.Message == "collection failure"
}

// caseMessage prefers the message, unless it is only a label for the text.
func caseMessage(c junit.Case) string {
	if strings.Contains(c.Message, " ") && c.Message != "collection failure" {
		return c.Message
	}
	detail, _, _ := strings.Cut(c.Detail, "\n\tat ")
	if detail != "" {
		return detail
	}
	if c.Message != "" {
		return c.Message
	}
	return c.Type
}

func (r *reader) casePlace(c junit.Case, source string) string {
	if c.Outcome == record.TestFailed {
		if place := framePlace(c.Detail, source); place != "" {
			return place
		}
		if place := r.firstPlace(c.Message+"\n"+c.Detail, source); place != "" {
			return place
		}
	}
	return r.place(c.File, c.Line)
}

// knownTests recognises tests that were already reported. Writers spell a test's suite and groups each in their own
// way, so only the words of names are compared.
type knownTests struct {
	// names holds the words of each name, and each ending of them that begins at a group.
	names  map[string]bool
	failed bool
}

func newKnownTests(lists ...iter.Seq[record.Test]) *knownTests {
	known := &knownTests{names: map[string]bool{}}
	for _, tests := range lists {
		for test := range tests {
			known.failed = known.failed || test.Outcome == record.TestFailed
			known.names[letters(test.Name)] = true
			for i, c := range test.Name {
				if strings.ContainsRune(":>./", c) {
					known.names[letters(test.Name[i:])] = true
				}
			}
		}
	}
	return known
}

// include reports whether most of the tests are known. It never lets the only failure be dropped as a repeat.
func (k *knownTests) include(tests []record.Test) bool {
	if len(k.names) == 0 {
		return false
	}
	repeats := 0
	for _, test := range tests {
		if test.Outcome == record.TestFailed && !k.failed {
			return false
		}
		if k.names[letters(test.Name)] || k.names[letters(test.Suite+test.Name)] {
			repeats++
		}
	}
	return 2*repeats > len(tests)
}

func letters(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return -1
	}, name)
}
