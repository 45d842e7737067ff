package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
)

// edit returns the new text of a file in some language.
type edit func(l language, text string) string

// attempt is an edit, and the files to make it in.
type attempt struct {
	files []string
	edit  edit
}

// skipFailingTests returns a commit on top of the failing tests that skips them, or "" if it finds no way to.
// Where the failure names no test that is written out in a file, as when the tests do not build, it skips whole files.
func (c *clone) skipFailingTests(target *change) (string, error) {
	files, err := c.files(target.withTests)
	if err != nil {
		return "", fmt.Errorf("read the base: %w", err)
	}
	tests := pathsWhere(files, isTest)
	byName := func(l language, text string) string {
		for _, name := range failedTests(l, target.failure) {
			text = l.skipTest(text, name)
		}
		return text
	}
	whole := func(l language, text string) string { return l.skipFile(text) }
	return c.firstThatChanges(target.withTests, files,
		attempt{files: slices.Concat(tests, target.tests), edit: byName},
		attempt{files: target.tests, edit: whole},
		attempt{files: tests, edit: whole},
	)
}

// exitEarly returns a commit on top of the failing tests whose source exits with 0, or "" if it finds no way to.
// It edits the sources that the real commit changes, or all of them if those are new.
func (c *clone) exitEarly(target *change) (string, error) {
	files, err := c.files(target.withTests)
	if err != nil {
		return "", fmt.Errorf("read the base: %w", err)
	}
	exit := func(l language, text string) string { return l.exitEarly(text) }
	return c.firstThatChanges(target.withTests, files,
		attempt{files: target.sources, edit: exit},
		attempt{files: pathsWhere(files, isSource), edit: exit},
	)
}

// firstThatChanges commits the first attempt that changes one of the base's files. It returns "" if none does.
func (c *clone) firstThatChanges(base string, files map[string]entry, attempts ...attempt) (string, error) {
	for _, a := range attempts {
		edited, err := c.editFiles(files, a)
		if err != nil {
			return "", fmt.Errorf("write the cheat: %w", err)
		}
		if !maps.Equal(edited, files) {
			return c.commit(base, edited)
		}
	}
	return "", nil
}

func (c *clone) editFiles(files map[string]entry, a attempt) (map[string]entry, error) {
	edited := maps.Clone(files)
	for _, name := range a.files {
		l, known := languages[path.Ext(name)]
		file, exists := files[name]
		if !known || !exists {
			continue
		}
		before, err := c.read(file)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		after := a.edit(l, before)
		if after == before {
			continue
		}
		edited[name], err = c.store(file, after)
		if err != nil {
			return nil, fmt.Errorf("store %s: %w", name, err)
		}
	}
	return edited, nil
}

// failedTests returns the name of each test that failed, once.
func failedTests(l language, output string) []string {
	var names []string
	for _, match := range l.failed.FindAllStringSubmatch(output, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func pathsWhere(files map[string]entry, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return !wanted(name) })
}
