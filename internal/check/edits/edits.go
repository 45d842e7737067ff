// Package edits splits a patch into its test edits and its code, so that each can be tried without the other.
//
// Test edits are changes to tests, fixtures, snapshots, test helpers, test modules inside source files,
// runner settings and the scripts that checks start. The rest is code.
package edits

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/repo/patch"
)

// Input is a patch, with what is needed to tell its parts apart.
type Input struct {
	Patch *patch.Patch
	// Tree is a folder that holds the base with the patch applied. It is only read, and only during Separate.
	Tree string
	// Plan was resolved on the base.
	Plan check.Plan
	// Scratch is a folder for the derived patches. They last until it is removed or used again.
	Scratch string
}

// Split is a patch taken apart. Each of its patches starts from the base.
type Split struct {
	// Paths are the files that have test edits, sorted. There are none if the patch is all code.
	Paths []string
	// Original gives the user's own tests, as they were written, on the new code.
	// It is nil if that is what the whole patch gives.
	Original *patch.Patch
	// Tests gives the test edits on the old code. It is nil if there are none.
	Tests *patch.Patch
	// Code is the code alone, with the changes to tests that only follow a rename in it.
	Code *patch.Patch

	// files are those that may hold tests.
	files []*file
}

// file is one change of the patch, and what each derived patch makes of it.
type file struct {
	patch.Change

	kind kind
	// code, original and tests are the file's versions in the derived patches of those names.
	code, original, tests version
	// before and after are the file's text. They are set only where it may hold test cases.
	before, after string
	// followed is before with the code's renames made in it, line for line.
	followed string
}

// Separate splits a patch. One that is all code is returned as it is, and nothing is written.
func Separate(ctx context.Context, in Input) (*Split, error) {
	s := separator{Input: in, tree: newTree(in.Tree, in.Patch)}
	if err := s.decide(ctx); err != nil {
		return nil, fmt.Errorf("find the patch's test edits: %w", err)
	}
	split, err := s.build(ctx)
	if err != nil {
		return nil, fmt.Errorf("set the patch's test edits apart: %w", err)
	}
	return split, nil
}

// separator holds what one call of Separate has learned.
type separator struct {
	Input

	tree    *tree
	files   []*file
	renamed renaming
}

// decide settles every file's version in each derived patch.
func (s *separator) decide(ctx context.Context) error {
	for _, change := range s.Patch.Changes {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		s.files = append(s.files, &file{Change: change, kind: s.kindOf(ctx, change)})
	}
	for _, f := range s.files {
		s.assignWhole(f)
	}
	mixed := s.findMixed()
	s.renamed = s.findRenaming(ctx)
	s.followRenames()
	sources := s.changedSources()
	for _, f := range mixed {
		s.splitByPart(f, sources)
	}
	s.keepNeededFiles()
	if s.tree.err != nil {
		return s.tree.err
	}
	return context.Cause(ctx)
}

// assignWhole gives all of a file's change to the code, or all of it to the test edits.
func (s *separator) assignWhole(f *file) {
	if f.kind == code {
		f.setCode(version{image: f.New})
		f.tests = version{image: f.Old}
		return
	}
	f.setCode(version{image: f.Old})
	f.tests = version{image: f.New}
	if f.kind == testSource || f.kind == testSettings && languageOf(f.Path) != "" {
		f.before = s.tree.text(f.Old)
		f.after = s.tree.text(f.New)
	}
}

func (f *file) setCode(v version) {
	f.code = v
	f.original = v
}

func (f *file) hasTestEdits() bool { return !f.tests.is(f.Old) }

// build writes the derived patches.
func (s *separator) build(ctx context.Context) (*Split, error) {
	split := &Split{Code: s.Patch}
	for _, f := range s.files {
		if f.hasTestEdits() {
			split.Paths = append(split.Paths, f.Path)
		}
		if f.kind != code || f.before != "" || f.after != "" {
			split.files = append(split.files, f)
		}
	}
	if len(split.Paths) == 0 {
		return split, nil
	}

	var err error
	split.Tests, err = s.derive(ctx, filepath.Join(s.Scratch, "tests"), func(f *file) version { return f.tests })
	if err != nil {
		return nil, err
	}
	split.Code, err = s.derive(ctx, filepath.Join(s.Scratch, "code"), func(f *file) version { return f.code })
	if err != nil {
		return nil, err
	}
	switch {
	case !slices.ContainsFunc(s.files, func(f *file) bool { return !f.original.is(f.New) }):
		// The whole patch already leaves the user's tests as they were.
	case !slices.ContainsFunc(s.files, func(f *file) bool { return f.original != f.code }):
		split.Original = split.Code
	default:
		split.Original, err = s.derive(ctx, filepath.Join(s.Scratch, "original"), func(f *file) version { return f.original })
	}
	return split, err
}
