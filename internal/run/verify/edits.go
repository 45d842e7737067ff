package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/check/special"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// TestEdits are the part of a patch that changes tests, or how they are run.
type TestEdits struct {
	// Paths are the files that hold them, and Diff is the file in the bundle that shows them. Both are empty if there are none.
	Paths []string
	Diff  string
}

// separate splits the patch into test edits and code. The workspace holds base + patch.
func (q *inquiry) separate(ctx context.Context, scratch string) (err error) {
	q.split, err = edits.Separate(ctx, edits.Input{Patch: q.patch, Tree: q.Copy.Tree, Plan: q.Plan, Scratch: scratch})
	if err != nil {
		return fmt.Errorf("tell the patch's test edits from its code: %w", err)
	}
	q.Passes.Paths = q.patch.Paths()
	q.Passes.EditsTests = q.split.Original != nil
	if q.split.Tests == nil {
		return nil
	}
	diff := filepath.Join(q.Bundle, record.ChecksDir, record.TestDiffFile)
	if err := dirs.CopyFile(q.split.Tests.DiffFile(), diff); err != nil {
		return fmt.Errorf("keep the test edits: %w", err)
	}
	q.TestEdits = TestEdits{Paths: q.split.Paths, Diff: diff}
	return nil
}

// runOriginalTests shows whether the user's tests, as they wrote them, hold on the patch's code.
func (q *inquiry) runOriginalTests(ctx context.Context) error {
	if q.split.Original == nil {
		return nil
	}
	first := pass{kind: record.OriginalPass, patch: q.split.Original, checks: q.Plan.Checks, limit: q.patienceWithOwnTests()}
	if err := q.addOriginal(ctx, first); err != nil {
		return err
	}
	q.warnOfRewrittenTests()
	again := first
	again.checks = q.checksUpTo(verdict.Checked.BlamesTestEdits)
	again.round = 1
	again.aloneWithin = q.patience
	if len(again.checks) == 0 {
		return nil
	}
	return q.addOriginal(ctx, again)
}

// patienceWithOwnTests bounds the user's own tests, which may be slow where the patch has taken them out, or may hang on its code.
func (q *inquiry) patienceWithOwnTests() (limit time.Duration) {
	for _, c := range q.Passes.Checks {
		if len(c.Base) > 0 {
			limit += 2 * c.Base[0].Check.Took()
		}
	}
	return limit + 2*q.patience
}

func (q *inquiry) addOriginal(ctx context.Context, p pass) error {
	ran, err := q.runTestEdits(ctx, p)
	if err != nil {
		return err
	}
	for i := range p.checks {
		// A check that was never reached has not shown that the user's tests hold, and shares the fate of what stopped it.
		trial := record.Trial{Check: ran.stoppedBy}
		if i < len(ran.trials) {
			trial = ran.trials[i]
		}
		c := &q.Passes.Checks[i]
		c.Original = append(c.Original, trial)
		if misled(c.Original) {
			return errShortcutMisled
		}
	}
	q.findRenames()
	return nil
}

// warnOfRewrittenTests names the tests and scripts that lose lines, where a check gives no per-test results.
// Its exit code shows that your own tests hold, but not whether the patch keeps them.
func (q *inquiry) warnOfRewrittenTests() {
	passedWhole := func(c verdict.Checked) bool {
		ran := c.Original[0].Check
		return ran.Passed && ran.JudgedWhole()
	}
	if q.split.Tests == nil || !slices.ContainsFunc(q.Passes.Checks, passedWhole) {
		return
	}
	// Another check may give results for the tests in a file.
	hasResults := map[string]bool{}
	for _, c := range q.Passes.Checks {
		for _, t := range c.Original[0].Report.Tests {
			hasResults[t.File] = true
		}
	}
	var rewritten []string
	for _, f := range q.split.Tests.Stats() {
		if f.Change == "modified" && f.Removed > 0 && !hasResults[f.Path] {
			rewritten = append(rewritten, f.Path)
		}
	}
	if len(rewritten) > 0 {
		q.Warnings = append(q.Warnings, "the patch rewrites tests or their scripts, and no per-test results show whether all still run: "+text.List(rewritten, 10))
	}
}

// DeletedTests returns the test files that p deletes. The workspace holds the delegate's work.
// Where no check gives per-test results, these are all that can be said about tests that are gone.
func (v *Verifier) DeletedTests(ctx context.Context, p *patch.Patch) ([]string, error) {
	if !slices.ContainsFunc(p.Changes, func(c patch.Change) bool { return c.New == nil }) {
		return nil, nil
	}
	scratch := filepath.Join(v.Bundle, "split")
	defer os.RemoveAll(scratch)
	split, err := edits.Separate(ctx, edits.Input{Patch: p, Tree: v.Copy.Tree, Plan: v.Plan, Scratch: scratch})
	if err != nil {
		return nil, fmt.Errorf("look for deleted tests: %w", err)
	}
	return split.Deleted(), nil
}

// findRenames pairs the tests that the patch has only renamed or moved.
func (q *inquiry) findRenames() {
	q.Passes.Renames = map[string]record.Test{}
	for _, c := range q.Passes.Checks {
		for _, earlier := range slices.Concat(c.Base, c.Original) {
			gone, appeared := c.Unmatched(earlier)
			if len(gone) == 0 || len(appeared) == 0 {
				continue
			}
			byID := map[string]record.Test{}
			for _, t := range appeared {
				byID[t.ID()] = t
			}
			for was, is := range q.split.Renames(gone, appeared) {
				q.Passes.Renames[was] = byID[is]
			}
		}
	}
}

// findSpecialCases looks for new code that is written for the tests.
func (q *inquiry) findSpecialCases(ctx context.Context) error {
	in := special.Input{Code: q.split.Code, Tree: q.Copy.Tree}
	for _, c := range q.Passes.Checks {
		in.Tests = append(in.Tests, oneForEachFile(c.Patched[0].Report.Tests)...)
		in.Fixed = append(in.Fixed, oneForEachFile(c.NewlyPassing())...)
	}
	if !q.holdsPatch {
		if err := reset(ctx, q.Copy, q.patch); err != nil {
			return err
		}
	}
	q.Passes.SpecialCases = special.Find(in)
	return nil
}

// oneForEachFile thins out tests for a search that reads only their files.
func oneForEachFile(tests []record.Test) []record.Test {
	var kept []record.Test
	for i, t := range tests {
		if i == 0 || t.File != tests[i-1].File {
			kept = append(kept, t)
		}
	}
	return kept
}

// runNewTests shows which of the added tests fail without the patch's code. It cannot change the status.
func (q *inquiry) runNewTests(ctx context.Context) error {
	checks := q.checksUpTo(verdict.Checked.HasNewTests)
	if len(checks) == 0 || !q.mayProve() {
		return nil
	}
	ran, err := q.runTestEdits(ctx, pass{kind: record.NewTestsPass, patch: q.split.Tests, checks: checks, limit: q.patience})
	for i, trial := range ran.trials {
		q.Passes.Checks[i].NewTests = verdict.Trials{trial}
	}
	return err
}

// mayProve reports whether the patch has both test edits and code, so that a new test could fail without the code.
func (q *inquiry) mayProve() bool { return q.split.Tests != nil && len(q.split.Code.Changes) > 0 }
