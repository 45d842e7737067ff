// Package narrow takes the tests that a patch's test edits do not bear on out of a tree, so that a pass there is quick.
//
// It changes files and not the check's command, so it needs nothing from the runners but the names in their reports.
package narrow

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

const (
	goRunner = "go test"
	goSuffix = "_test.go"
)

// Input describes a tree that is to be narrowed. No process may be at work in it.
type Input struct {
	Tree string
	// Edited are the files that hold test edits.
	Edited []string
	// Base has what each check reported without the patch.
	Base []record.TestReport
}

// Omitted holds the files, and the folders of Go packages, whose tests were taken out.
type Omitted map[string]bool

// Has reports whether a test was taken out.
func (o Omitted) Has(t record.Test) bool { return o[t.File] || o[folderOf(t)] }

// MayCause reports whether the lack of those tests could be behind a fault, as when a check names their folder.
func (o Omitted) MayCause(f record.Fault) bool {
	if f.Suite != "" {
		return o[f.Suite]
	}
	// The Go package at the root has no name as a suite, so only the place of its error shows whose it is.
	file, _, _ := strings.Cut(f.Place, ":")
	return f.Kind != record.DidNotBuild || !strings.HasSuffix(file, goSuffix) || path.Dir(file) != "."
}

// folderOf returns the folder of a Go test's package.
func folderOf(t record.Test) string { return cmp.Or(t.Suite, ".") }

// Unaffected takes out only tests whose outcome the edits cannot change.
// That is certain for Go alone, where each package's tests are a program of their own, and no other package can import them.
func Unaffected(in Input) (Omitted, error) {
	if slices.ContainsFunc(in.Edited, in.mayServeOthers) {
		return nil, nil
	}
	return narrow(in, (*tree).omitPackages)
}

// mayServeOthers reports whether a file is anything but the tests of a Go package that the checks run.
// One with such a name elsewhere, as in testdata, is a fixture.
func (in Input) mayServeOthers(name string) bool {
	inFolder := func(t record.Test) bool { return folderOf(t) == path.Dir(name) }
	testsFolder := func(report record.TestReport) bool { return slices.ContainsFunc(report.Tests, inFolder) }
	return !strings.HasSuffix(name, goSuffix) || !slices.ContainsFunc(in.Base, testsFolder)
}

// Unedited takes out the tests in files that the edited ones do not need. What is left runs as when those files are run by themselves.
func Unedited(in Input) (Omitted, error) {
	return narrow(in, (*tree).omitPackages, (*tree).omitFiles)
}

// tree is one that is being narrowed.
type tree struct {
	Input
	root    *os.Root
	omitted Omitted
}

func narrow(in Input, steps ...func(*tree, record.TestReport) error) (Omitted, error) {
	root, err := os.OpenRoot(in.Tree)
	if err != nil {
		return nil, fmt.Errorf("open the workspace: %w", err)
	}
	defer root.Close()
	t := &tree{Input: in, root: root, omitted: Omitted{}}
	for _, report := range in.Base {
		for _, step := range steps {
			if err := step(t, report); err != nil {
				return nil, fmt.Errorf("take out the other tests: %w", err)
			}
		}
	}
	return t.omitted, nil
}

// omitPackages removes the tests of each Go package in whose own folder nothing is edited.
func (t *tree) omitPackages(report record.TestReport) error {
	if !slices.Contains(report.Runners, goRunner) {
		return nil
	}
	seen := map[string]bool{}
	for _, name := range t.Edited {
		seen[path.Dir(name)] = true
	}
	for _, test := range report.Tests {
		folder := folderOf(test)
		if seen[folder] {
			continue
		}
		seen[folder] = true
		for _, name := range t.filesIn(folder) {
			if !strings.HasSuffix(name, goSuffix) {
				continue
			}
			if err := t.root.Remove(name); err != nil {
				return err
			}
			t.omitted[folder] = true
		}
	}
	return nil
}

// filesIn returns the paths of the regular files in a folder. It has none if the patch has taken the folder away.
func (t *tree) filesIn(folder string) []string {
	entries, _ := fs.ReadDir(t.root.FS(), folder)
	var names []string
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names
}
