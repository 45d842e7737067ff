package narrow

import (
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// longestRead bounds how much of a file is searched for the names of others.
const longestRead = 1 << 20

var (
	// testFile matches the files that hold nothing but tests. A runner also reports tests in the product's own, such as doc tests.
	testFile = text.Pattern(`(^|/)(test[^/]*\.py|[^/]*_test\.py|[^/]*_spec\.rb|[^/]*\.(test|spec)\.[cm]?[jt]sx?|(tests?|__tests__)/[^/]*\.([cm]?[jt]sx?|rs))$`)
	// refuseEmptyFiles are the runners to which a file without a test is a failure. The others may be given it by name, so it must stay.
	refuseEmptyFiles = []string{"bun", "jest", "vitest"}
)

// omitFiles empties or removes the files of a report's tests, except those that the edited files may need.
func (t *tree) omitFiles(report record.TestReport) error {
	unneeded := map[string]bool{}
	for _, test := range report.Tests {
		for _, name := range []string{test.File, test.Suite} {
			if !unneeded[name] && !t.omitted[name] && testFile().MatchString(name) && t.isFile(name) {
				unneeded[name] = true
			}
		}
	}
	t.spareNeeded(unneeded)

	remove := slices.ContainsFunc(report.Runners, func(runner string) bool { return slices.Contains(refuseEmptyFiles, runner) })
	for name := range unneeded {
		var err error
		if remove {
			err = t.root.Remove(name)
		} else {
			err = t.root.WriteFile(name, nil, 0o644)
		}
		if err != nil {
			return err
		}
		t.omitted[name] = true
	}
	return nil
}

// spareNeeded drops from the set the edited files, and each file that is named by them, by their helpers, or by one that was dropped.
func (t *tree) spareNeeded(unneeded map[string]bool) {
	toRead := slices.Clone(t.Edited)
	folders := map[string]bool{}
	for _, name := range t.Edited {
		delete(unneeded, name)
		folders[path.Dir(name)] = true
	}
	for folder := range folders {
		isTest := func(name string) bool { return unneeded[name] }
		toRead = append(toRead, slices.DeleteFunc(t.filesIn(folder), isTest)...)
	}
	for len(toRead) > 0 && len(unneeded) > 0 {
		content := t.read(toRead[0])
		toRead = toRead[1:]
		for _, name := range slices.Collect(maps.Keys(unneeded)) {
			if bytes.Contains(content, []byte(strings.TrimSuffix(path.Base(name), path.Ext(name)))) {
				delete(unneeded, name)
				toRead = append(toRead, name)
			}
		}
	}
}

func (t *tree) isFile(name string) bool {
	info, err := t.root.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// read returns the start of a file, or nothing if it is gone.
func (t *tree) read(name string) []byte {
	if !t.isFile(name) {
		return nil
	}
	file, err := t.root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, longestRead))
	return content
}
