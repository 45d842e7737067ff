package results

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/check/results/junit"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const bunRunner = "bun"

var (
	bunFrame           = text.Pattern(`(?m)^\s+at (?:.* \()?(.+):(\d+):\d+\)?$`)
	bunExpectedFailure = text.Pattern(`\b(test|it)(\.\w+)*\.(failing|fails)\b`)
)

func init() {
	register(prepareBun)
}

// prepareBun has bun write JUnit XML, and load a shim that gives each run its own report and a log of its steps.
func prepareBun(s *Session) error {
	shim, err := s.dropJavaScript(bunRunner, "bun.cjs")
	if err != nil {
		return err
	}
	outfile := quoteOption("--reporter-outfile=" + filepath.Join(s.Out, "bun.xml"))
	s.appendWords("BUN_OPTIONS", "--reporter=junit "+outfile+" "+quoteOption("--preload="+shim))

	// A run that finds no file loads no shim and writes no report, so only the console tells of it.
	announced := false
	foundNothing := false
	s.watch(func(line string) {
		announced = announced || strings.HasPrefix(line, "bun test v")
		if announced && (strings.Contains(line, "No tests found") || strings.Contains(line, "did not match any test files") ||
			strings.Contains(line, "0 test files matching")) {
			foundNothing = true
		}
	})
	s.afterwards(func(r *report) {
		if foundNothing {
			r.started(bunRunner)
		}
		readBunRuns(s, r)
	})
	return nil
}

func readBunRuns(s *Session, r *report) {
	// A folder that cannot be listed is already a fault, and these patterns are well formed.
	logs, _ := fs.Glob(s.out.FS(), "bun-*.log")
	reports, _ := fs.Glob(s.out.FS(), "bun-*.xml")
	for _, log := range logs {
		run := bunRun{report: r, tree: s.Tree}
		r.readFile(s.out, log, run.readLog)
		name := strings.TrimSuffix(log, ".log") + ".xml"
		if run.unfinished == 0 && len(reports) == 0 {
			// The command names a reporter or a report of its own, which wins.
			continue
		}
		r.started(bunRunner)
		if run.unfinished != 0 {
			r.fault(record.StoppedEarly, "", record.Cause{Message: "bun ended before it had run all its tests"})
		}
		if run.unfinished == 0 || slices.Contains(reports, name) {
			r.readFile(s.out, name, func(file io.Reader) error { return junit.Read(file, run.add) })
		}
	}
}

// bunRun reads what one `bun test` left.
type bunRun struct {
	report *report
	// tree is the project's real path, and dir is the run's working folder.
	tree, dir string
	// unfinished counts the starts that have no end. Each isolated file has a start of its own.
	unfinished int
	// expectedFailures has the numbers of the lines of sourceFile that define a test that should fail.
	sourceFile       string
	expectedFailures map[string]bool
}

func (b *bunRun) readLog(file io.Reader) error {
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if dir, isStart := strings.CutPrefix(lines.Text(), "start "); isStart {
			b.dir = dir
			b.unfinished++
		} else {
			b.unfinished--
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read its steps: %w", err)
	}
	return nil
}

// add takes one case of the report. bun gives errors outside tests as cases with these names.
func (b *bunRun) add(c junit.Case) {
	file := b.absolute(c.File)
	failed := c.Outcome == record.TestFailed
	switch {
	case failed && c.Name == "(unhandled error)":
		b.report.fault(record.DidNotBuild, file, b.cause(c))
		return
	case failed && (c.Name == "(worker crashed)" || c.Name == "(unnamed)" && c.Line == ""):
		b.report.fault(record.StoppedEarly, file, b.cause(c))
		return
	}
	// The suites around the groups end with the file's.
	groups := c.Suites[slices.Index(c.Suites, c.File)+1:]
	test := record.Test{Suite: file, Name: strings.Join(append(slices.Clone(groups), c.Name), " > "), File: file, Outcome: c.Outcome}
	if failed {
		cause := b.cause(c)
		test.Cause = &cause
	}
	if c.Outcome == record.TestPassed && b.isExpectedFailure(file, c.Line) {
		test.Outcome = record.TestSkipped
	}
	b.report.add(test)
}

func (b *bunRun) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.dir, path)
}

// cause places a failure at its first frame in the project's own code, or else at the test.
func (b *bunRun) cause(c junit.Case) record.Cause {
	cause := record.Cause{Message: c.Message}
	if c.Message == "" {
		cause.Message = c.Type
	}
	if c.Line != "" {
		cause.Place = b.absolute(c.File) + ":" + c.Line
	}
	for _, frame := range bunFrame().FindAllStringSubmatch(c.Detail, -1) {
		if !strings.Contains(frame[1], "node_modules/") && !strings.Contains(frame[1], ":") {
			cause.Place = b.absolute(frame[1]) + ":" + frame[2]
			break
		}
	}
	return cause
}

// isExpectedFailure looks at the line that defines a test, because bun reports an expected failure as a plain pass.
func (b *bunRun) isExpectedFailure(file, line string) bool {
	if file != b.sourceFile {
		b.sourceFile = file
		b.expectedFailures = map[string]bool{}
		b.readSource(b.report.clean.file(file))
	}
	return b.expectedFailures[line]
}

// readSource finds the expected failures in a file of the project. One that is gone has none.
func (b *bunRun) readSource(name string) {
	tree, err := os.OpenRoot(b.tree)
	if err != nil {
		return
	}
	defer tree.Close()
	if info, err := tree.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return
	}
	b.report.readFile(tree, name, func(file io.Reader) error {
		source, err := io.ReadAll(file)
		if err != nil {
			return fmt.Errorf("read it: %w", err)
		}
		number := 0
		for line := range strings.Lines(string(source)) {
			number++
			if strings.Contains(line, ".fail") && bunExpectedFailure().MatchString(line) {
				b.expectedFailures[strconv.Itoa(number)] = true
			}
		}
		return nil
	})
}
