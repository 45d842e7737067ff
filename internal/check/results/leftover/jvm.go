package leftover

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// classFile returns the source of a test class, if it is in the usual place in the module that wrote the report.
func (r *reader) classFile(report, class string) string {
	module := "/" + report
	end := max(strings.LastIndex(module, "/target/"), strings.LastIndex(module, "/build/"), 0)
	module = strings.TrimPrefix(module[:end], "/")
	outer, _, _ := strings.Cut(class, "$")
	name := strings.ReplaceAll(outer, ".", "/")
	// Gradle names a report's folder after the task, and a task is mostly named after its sources.
	for _, set := range []string{"test", path.Base(path.Dir(report))} {
		for _, language := range [][2]string{{"java", ".java"}, {"kotlin", ".kt"}, {"java", ".kt"}, {"groovy", ".groovy"}, {"scala", ".scala"}} {
			if file := path.Join(module, "src", set, language[0], name+language[1]); r.isFile(file) {
				return file
			}
		}
	}
	return ""
}

// framePlace returns the first frame of a stack trace that is in the source. Frames give only a file's base name.
func framePlace(trace, source string) string {
	if source == "" {
		return ""
	}
	_, rest, found := strings.Cut(trace, "("+path.Base(source)+":")
	line, _, closed := strings.Cut(rest, ")")
	if !found || !closed || strings.Trim(line, "0123456789") != "" {
		return ""
	}
	return source + ":" + line
}

// requireFailures notices reports that are turned off, or written where they are not looked for.
func (r *reader) requireFailures() {
	failed := func(test record.Test) bool { return test.Outcome == record.TestFailed }
	if r.testsFailed && len(r.report.Faults) == 0 && !slices.ContainsFunc(r.report.Tests, failed) {
		r.fault(record.BadReport, "the build says that tests failed, but no report lists them", "")
	}
}

// compileError matches an error of javac or kotlinc, as Maven and Gradle print it.
var compileError = text.Pattern(`^(?:\[ERROR\] |e: )(\S.*?\.(?:java|kts?|scala|groovy)):\[?(\d+)[,:]\d*\]? ?(.+)$|^\s*(\S.*?\.java):(\d+): error: (.+)$`)

// didNotBuild reports the compiler's errors, or else the build tool's own summary.
func (r *reader) didNotBuild(summary string) {
	found := false
	for _, line := range r.lines {
		if match := compileError().FindStringSubmatch(line); match != nil {
			found = true
			r.fault(record.DidNotBuild, match[3]+match[6], r.place(match[1]+match[4], match[2]+match[5]))
		}
	}
	if !found {
		r.fault(record.DidNotBuild, summary, r.firstPlace(summary, ""))
	}
}
