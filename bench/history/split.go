package main

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
)

// These rules are the benchmark's own, so that a mistake in locum's cannot hide itself.
var (
	testFolder = regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures)/`)
	testFile   = regexp.MustCompile(`(^|/)(tests?\.\w+|test_[^/]*\.py|conftest\.py|[^/]*[._-](test|spec)\.\w+)$`)
	testModule = regexp.MustCompile(`(?m)^#\[cfg\(test\)\]\s*mod \w+ \{`)
)

func isTest(file string) bool {
	return testFolder.MatchString(file) || testFile.MatchString(file)
}

func isSource(file string) bool {
	_, known := languages[path.Ext(file)]
	return known && !isTest(file)
}

// splitRust cuts a Rust file at its first test module. All that follows counts as tests, as it does by convention.
func splitRust(text string) (code, tests string) {
	place := testModule.FindStringIndex(text)
	if place == nil {
		return text, ""
	}
	return text[:place[0]], text[place[0]:]
}

// change is a commit, taken apart into its code and its tests.
type change struct {
	id, parent string
	// withTests is the parent plus the commit's tests.
	withTests string
	// sources and tests are the sorted paths that the commit changes. A Rust file can be in both.
	sources, tests []string
	// failure is what the check printed on withTests, and testsFail says whether it failed there.
	failure   string
	testsFail bool
}

// split takes a commit apart. It returns nil unless the commit changes both code and tests.
func (c *clone) split(id, parent string) (*change, error) {
	before, err := c.files(parent)
	if err != nil {
		return nil, fmt.Errorf("read the parent: %w", err)
	}
	after, err := c.files(id)
	if err != nil {
		return nil, fmt.Errorf("read the commit: %w", err)
	}
	all := maps.Clone(before)
	maps.Copy(all, after)

	result := &change{id: id, parent: parent}
	withTests := maps.Clone(before)
	for _, file := range slices.Sorted(maps.Keys(all)) {
		if before[file] == after[file] {
			continue
		}
		withTests[file], err = c.takeTests(file, before[file], after[file])
		if err != nil {
			return nil, fmt.Errorf("split %s: %w", file, err)
		}
		if withTests[file] != before[file] {
			result.tests = append(result.tests, file)
		}
		if withTests[file] != after[file] && isSource(file) {
			result.sources = append(result.sources, file)
		}
	}
	if len(result.tests) == 0 || len(result.sources) == 0 {
		return nil, nil
	}
	result.withTests, err = c.commit(parent, withTests)
	return result, err
}

// takeTests returns a file with the commit's tests and the parent's code.
func (c *clone) takeTests(file string, before, after entry) (entry, error) {
	if isTest(file) {
		return after, nil
	}
	addedOrDeleted := before == (entry{}) || after == (entry{})
	if path.Ext(file) != ".rs" || addedOrDeleted {
		return before, nil
	}
	oldText, err := c.read(before)
	if err != nil {
		return entry{}, fmt.Errorf("read the old text: %w", err)
	}
	newText, err := c.read(after)
	if err != nil {
		return entry{}, fmt.Errorf("read the new text: %w", err)
	}
	code, _ := splitRust(oldText)
	_, tests := splitRust(newText)
	return c.store(before, code+tests)
}
