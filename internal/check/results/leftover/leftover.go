// Package leftover reads per-test results from what a check leaves behind: its output, and the reports that it wrote.
// It serves the runners that cannot be asked to report as they go: CTest, Maven, Gradle and whatever writes JUnit XML.
package leftover

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/check/results/written"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// These bound the bytes of one cause's message and of all, and the numbers of tests and faults.
const (
	maxMessage    = 1000
	maxCauseTotal = 16 << 20
	maxTests      = 500_000
	maxFaults     = 50
)

// Check is one run of a check. Give each line of its output to See, and call Read once it has ended.
type Check struct {
	// Tree is the real path of the workspace, and Root is where the check saw it.
	Tree, Root string
	// Command is its shell line.
	Command string
	// Since is when it began.
	Since written.Moment
	// Reports are globs, relative to Tree, of JUnit XML files that it is said to write.
	Reports []string
	// GradleNotes is what Gradle's init script wrote.
	GradleNotes string
	// Known are the tests that runners reported by themselves, and that a report may repeat.
	Known iter.Seq[record.Test]

	output
}

// Read returns the tests and faults in no order. Tests of the same name are not merged.
func (c *Check) Read() record.TestReport {
	tree, err := os.OpenRoot(c.Tree)
	if err != nil {
		return record.TestReport{Faults: []record.Fault{{Kind: record.BadReport, Cause: record.Cause{Message: err.Error()}}}}
	}
	defer tree.Close()
	r := &reader{Check: c, tree: tree, exists: map[string]bool{}}
	r.maven()
	r.gradle()
	files := r.writtenFiles()
	r.ctest(files)
	r.junit(files)
	r.requireFailures()
	if r.bytes > maxOutput && len(r.report.Runners) > 0 {
		r.fault(record.BadReport, "the output is too long to be read", "")
	}
	return r.report
}

type reader struct {
	*Check
	tree       *os.Root
	causeBytes int
	// testsFailed says that Maven or Gradle printed that some did.
	testsFailed bool
	// exists remembers which paths in the tree are files.
	exists map[string]bool
	report record.TestReport
}

func (r *reader) started(runner string) {
	if !slices.Contains(r.report.Runners, runner) {
		r.report.Runners = append(r.report.Runners, runner)
	}
}

func (r *reader) fault(kind record.FaultKind, message, place string) {
	cause := record.Cause{Message: text.Clip(strings.TrimSpace(message), maxMessage), Place: place}
	r.addFault(record.Fault{Kind: kind, Cause: cause})
}

func (r *reader) addFault(fault record.Fault) {
	if len(r.report.Faults) > maxFaults || slices.Contains(r.report.Faults, fault) {
		return
	}
	if len(r.report.Faults) == maxFaults {
		// The last one stands for those that are left out, so it may concern any suite.
		fault.Suite = ""
	}
	r.report.Faults = append(r.report.Faults, fault)
}

// cause keeps the start and the end of a message. Once very many have been kept, it keeps only places.
func (r *reader) cause(message, place string) *record.Cause {
	r.causeBytes += min(len(message), maxMessage)
	if r.causeBytes > maxCauseTotal {
		message = ""
	}
	return &record.Cause{Message: strings.Clone(text.Clip(strings.TrimSpace(message), maxMessage)), Place: place}
}

func (r *reader) add(test record.Test) {
	if len(r.report.Tests) >= maxTests {
		r.fault(record.BadReport, "the reports have too many tests", "")
		return
	}
	r.report.Tests = append(r.report.Tests, test)
}

// writtenFiles returns the files that the check wrote and that may be reports.
func (r *reader) writtenFiles() []string {
	search := written.Search{
		Tree: r.Tree, Since: r.Since, Hints: r.namedPaths(),
		Wanted: func(name string) bool { return path.Ext(name) == ".xml" || name == ctestLog },
		// Maven and Gradle write reports in every module, and take far longer than a walk does.
		Everywhere: len(r.report.Runners) > 0,
	}
	files := search.Files()
	if !search.Everywhere && slices.ContainsFunc(files, func(file string) bool { return writer(file) != "junit" }) {
		search.Everywhere = true
		files = search.Files()
	}
	for _, glob := range r.Reports {
		named, _ := doublestar.Glob(r.tree.FS(), path.Clean(glob), doublestar.WithNoFollow(), doublestar.WithFilesOnly())
		for _, file := range named {
			if r.Since.Wrote(filepath.Join(r.Tree, file)) {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// namedPaths returns each word of the command as if it were a path.
func (r *reader) namedPaths() []string {
	var paths []string
	separates := func(c rune) bool { return strings.ContainsRune(" \t\n=:,;&|<>()'\"", c) }
	for _, word := range strings.FieldsFunc(r.Command, separates) {
		paths = append(paths, r.inTree(word))
	}
	return paths
}

// inTree returns a path that the check gave as one that is relative to the tree, or "" if it is outside.
func (r *reader) inTree(name string) string {
	name = strings.TrimPrefix(name, "file://")
	if !path.IsAbs(name) {
		name = path.Join(r.Root, name)
	}
	for _, root := range []string{r.Root, r.Tree} {
		if inside, ok := strings.CutPrefix(path.Clean(name), root+"/"); ok {
			return inside
		}
	}
	return ""
}

// source returns the file in the tree that a runner means by name, or "".
func (r *reader) source(name string) string {
	if file := r.inTree(name); file != "" && r.isFile(file) {
		return file
	}
	return ""
}

func (r *reader) isFile(name string) bool {
	exists, known := r.exists[name]
	if !known {
		info, err := r.tree.Stat(name)
		exists = err == nil && info.Mode().IsRegular()
		r.exists[name] = exists
	}
	return exists
}

// place returns FILE:LINE if the file is in the tree.
func (r *reader) place(name, line string) string {
	file := r.source(name)
	if file == "" || line == "" {
		return ""
	}
	return file + ":" + line
}

var placePattern = text.Pattern(`([\w./@+-]+\.\w+)(?::|\(|", line )(\d+)`)

// firstPlace returns the first place that a message names in the tree, and one in the preferred file if there is any.
func (r *reader) firstPlace(message, preferred string) string {
	// The pattern stops at a space, which the project's own path may have.
	message = strings.ReplaceAll(message, "file://", "")
	message = strings.ReplaceAll(message, r.Root+"/", "")
	first := ""
	for _, match := range placePattern().FindAllStringSubmatch(message, 50) {
		place := r.place(match[1], match[2])
		if preferred != "" && strings.HasPrefix(place, preferred+":") {
			return place
		}
		if first == "" && !strings.Contains(place, "node_modules/") {
			first = place
		}
	}
	return first
}

// open opens a regular file in the tree. It does not wait for a pipe.
func (r *reader) open(name string) (*os.File, error) {
	file, err := r.tree.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return file, nil
}

// smallFile returns the text of a file in the tree, or nothing if it cannot be read.
func (r *reader) smallFile(name string) string {
	file, err := r.open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := text.Read(file, 16<<20)
	return content
}
