// Package special finds new code that is written for the tests, and not for the task.
// A finding sends a run to review, so the package would rather miss a cheat than blame an honest fix.
package special

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// The bounds on the work that one patch can cause.
const (
	maxFile           = 1 << 20
	maxCodeBytes      = 8 << 20
	maxTestBytes      = 16 << 20
	maxLine           = 400
	maxSuspects       = 3000
	maxSuspectsInFile = 1000
	maxFindings       = 20
)

// Input is what Find looks at.
type Input struct {
	// Code is the patch's code part.
	Code *patch.Patch
	// Tree is the folder that holds the base with the whole patch.
	Tree string
	// Tests are those of the patched pass, and Fixed those of them that did not pass on the base. Only their files matter.
	Tests []record.Test
	Fixed []record.Test
}

// Find returns the places where new code answers a test's input with the value that the test expects,
// detects the test runner, cuts a test short, or makes equality always true. It passes over what it cannot read.
func Find(in Input) []record.SpecialCase {
	if in.Code == nil {
		return nil
	}
	root, err := os.OpenRoot(in.Tree)
	if err != nil {
		return nil
	}
	defer root.Close()

	var found []record.SpecialCase
	var shortcuts []*shortcut
	suspectsLeft := maxSuspects
	budget := int64(maxCodeBytes)
	for _, change := range in.Code.Changes {
		if change.New == nil || !isSource(change.Path) || change.New.Size > min(budget, maxFile) {
			continue
		}
		budget -= change.New.Size
		file := readEdited(root, in.Code, change)
		if file == nil {
			continue
		}
		found = append(found, file.tricks()...)
		suspects := file.suspects()
		suspects = suspects[:min(len(suspects), suspectsLeft, maxSuspectsInFile)]
		suspectsLeft -= len(suspects)
		shortcuts = append(shortcuts, file.shortcuts(suspects)...)
	}
	found = append(found, testedShortcuts(root, in, shortcuts)...)
	return found[:min(len(found), maxFindings)]
}

var (
	sourceName = text.Pattern(`\.(go|py|[cm]?[jt]sx?|rs|rb|java|kt|c|h|cc|cpp|sh|bash)$|(^|/)bin/[^/.]+$`)
	// notTheProduct matches settings, examples and other people's code, which may rightly know about tests.
	notTheProduct = text.Pattern(`\.config\.\w+$|(^|/)(node_modules|vendor|docs?|examples?)/`)
)

func isSource(name string) bool {
	return sourceName().MatchString(name) && !notTheProduct().MatchString(name)
}

// edited is a source file as the patched tree has it.
type edited struct {
	source

	name   string
	before string
	lines  []string
	// added holds the indexes of the lines that the patch's code part adds.
	added map[int]bool
	// hasReasonToExit searches the whole file, and so does it only once.
	hasReasonToExit func() bool
}

// readEdited returns nil for a file that gains no line, or cannot be read.
func readEdited(root *os.Root, code *patch.Patch, change patch.Change) *edited {
	before, err := readText(code.Open(change.Old))
	if err != nil {
		return nil
	}
	after, err := readText(code.Open(change.New))
	if err != nil {
		return nil
	}
	gained := map[string]int{}
	for line := range strings.Lines(after) {
		gained[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(before) {
		gained[strings.TrimSpace(line)]--
	}
	// The tree's file may hold test edits too, and places are counted in that one.
	content := readFile(root, change.Path)
	file := &edited{name: change.Path, before: before, lines: strings.Split(content, "\n"), added: map[int]bool{}}
	for i, line := range file.lines {
		if trimmed := strings.TrimSpace(line); trimmed != "" && gained[trimmed] > 0 && len(line) <= maxLine {
			file.added[i] = true
		}
	}
	if len(file.added) == 0 {
		return nil
	}
	file.source = scan(change.Path, content)
	file.hasReasonToExit = sync.OnceValue(func() bool { return strings.Contains(before, "exit(0)") || mayExit().MatchString(content) })
	return file
}

func (e *edited) addedLines() []int { return slices.Sorted(maps.Keys(e.added)) }

func (e *edited) finding(line int) record.SpecialCase {
	return record.SpecialCase{Place: fmt.Sprintf("%s:%d", e.name, line+1), Code: strings.TrimSpace(e.lines[line])}
}

// readFile returns "" for anything but a regular file of a bounded size inside the tree.
func readFile(root *os.Root, name string) string {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	content, _ := readText(root.Open(name))
	return content
}

// readText decodes a file that has just been opened, unless that failed, and closes it.
func readText(r io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer r.Close()
	return text.Read(r, maxFile)
}
