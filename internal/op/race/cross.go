package race

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// entry is a candidate's patch, taken apart for the cross tests.
type entry struct {
	contender
	split *edits.Split
	names names
}

// pairing is one cell of the cross tests' table, while it is being filled.
type pairing struct {
	author, code *entry
	pass         verify.Cross
	outcome      CrossTest
	// passed names the author's new tests that pass on the code.
	passed []string
}

// newTests returns the tests with which a candidate may judge others. One that cannot win has shown too little to be believed.
func newTests(c contender) []string {
	tests := c.row.Run.Tests
	if tests == nil || !c.merit.canWin() {
		return nil
	}
	return lists.Filter(tests.Added, func(id string) bool { return !slices.Contains(tests.Skipped, id) && !slices.Contains(tests.Flaky, id) })
}

// crossTest runs each candidate's new tests on the code of the others that broke nothing.
func (r *race) crossTest(ctx context.Context) {
	sound := lists.Filter(originals(r.facts.rank()), func(c contender) bool { return c.merit != NoPatch && c.row.Status.BrokeNothing() })
	hasTests := func(c contender) bool { return len(newTests(c)) > 0 }
	if r.verifier == nil || len(sound) < 2 || !slices.ContainsFunc(sound, hasTests) {
		return
	}
	slices.SortFunc(sound, func(a, b contender) int { return a.order - b.order })
	row := &crew.Row{ID: "(cross tests)", Status: crew.Waiting}
	r.crew.Change(func() { r.facts.Crossing = row })
	r.crew.Begin(row)

	outcomes, err := r.runCrossTests(ctx, sound)
	if err != nil && ctx.Err() == nil {
		r.warn("the candidates could not test each other: " + err.Error())
	}
	r.crew.Record(func() {
		r.facts.Cross = outcomes
		r.facts.Crossing = nil
	})
}

// runCrossTests returns the whole table or none of it, since a part would be unfair to those that were tried.
func (r *race) runCrossTests(ctx context.Context, sound []contender) ([]CrossTest, error) {
	bundle := r.core.Ledger.Bundle(r.crew.ID())
	scratch := filepath.Join(bundle, "split")
	defer os.RemoveAll(scratch)
	var entries []*entry
	for _, c := range sound {
		e, err := r.takeApart(ctx, c, filepath.Join(scratch, c.row.Run.ID))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.row.ID, err)
		}
		entries = append(entries, e)
	}
	pairings := pair(entries, filepath.Join(bundle, "cross"))
	if err := r.runSideBySide(ctx, pairings); err != nil {
		return nil, err
	}

	for _, p := range pairings {
		if err := r.repeatFailures(ctx, p); err != nil {
			return nil, err
		}
	}
	var outcomes []CrossTest
	for _, p := range pairings {
		p.outcome.Passed = len(p.passed)
		p.outcome.Disputed = p.isDisputed(pairings)
		outcomes = append(outcomes, p.outcome)
	}
	return outcomes, nil
}

func (r *race) takeApart(ctx context.Context, c contender, scratch string) (*entry, error) {
	p, err := r.core.Ledger.Patch(c.row.Run.ID)
	if err != nil {
		return nil, fmt.Errorf("open the patch: %w", err)
	}
	split, err := r.verifier.Split(ctx, p, scratch)
	if err != nil {
		return nil, err
	}
	found, err := readNames(split)
	if err != nil {
		return nil, fmt.Errorf("read the patch: %w", err)
	}
	return &entry{contender: c, split: split, names: found}, nil
}

// pair returns a pairing of each entry that has new tests with each other one. Their logs go into the folder logs.
func pair(entries []*entry, logs string) []*pairing {
	var pairings []*pairing
	for _, author := range entries {
		for _, code := range entries {
			if author == code || author.split.Tests == nil || len(newTests(author.contender)) == 0 {
				continue
			}
			dir := filepath.Join(logs, author.row.Run.ID+"-on-"+code.row.Run.ID)
			usual := max(author.row.Run.CheckTime(), code.row.Run.CheckTime())
			pairings = append(pairings, &pairing{
				author: author, code: code,
				pass:    verify.Cross{Tests: author.split.Tests, Code: code.split.Code, Dir: dir, Usual: usual},
				outcome: CrossTest{Author: author.row.ID, Code: code.row.ID, Failed: []string{}, Logs: filepath.Join(dir, record.ChecksDir)},
			})
		}
	}
	return pairings
}

// quickCheck is the time up to which checks are light enough for twice as many of them to run at once.
const quickCheck = 3 * time.Second

// workersFor says how many of the pairings run at once.
func (r *race) workersFor(pairings []*pairing) int {
	if r.plan.Site.ChecksShareNetwork() {
		// Such passes take turns anyway.
		return 1
	}
	most := r.plan.Site.Settings.MaxRuns
	if !slices.ContainsFunc(pairings, func(p *pairing) bool { return p.pass.Usual > quickCheck }) {
		// The pool keeps that many workspaces, and an ordinary run has two passes going at once too.
		most *= 2
	}
	return min(len(pairings), most)
}

// runSideBySide fills the pairings in the race's own workspace, and in more that still match it.
func (r *race) runSideBySide(ctx context.Context, pairings []*pairing) error {
	r.showCrossing("running " + text.Count(len(pairings), "pair") + " of tests and code")
	workers := r.workersFor(pairings)
	queue := make(chan *pairing, len(pairings))
	for _, p := range pairings {
		// More passes than there were candidates make each of them slower than theirs.
		p.pass.Usual *= time.Duration(1 + workers/len(r.Entrants))
		queue <- p
	}
	close(queue)

	group, ctx := errgroup.WithContext(ctx)
	// A copy that is still being made when the queue is empty is of no use.
	copying, stopCopying := context.WithCancel(ctx)
	defer stopCopying()
	work := func(c *snapshot.Copy) error {
		defer stopCopying()
		for p := range queue {
			if err := r.fill(ctx, c, p); err != nil {
				return err
			}
		}
		return nil
	}
	group.Go(func() error { return work(r.verifier.Copy) })
	for range workers - 1 {
		group.Go(func() error {
			second, err := r.verifier.TakeSecond(copying)
			if err != nil {
				// The user has edited their files since, so only the race's own workspace has the snapshot.
				return nil
			}
			// It holds no work, so nothing is lost if it cannot be freed.
			defer func() { _ = second.Release() }()
			return work(second)
		})
	}
	return group.Wait()
}

// fill runs a pairing in a workspace, and counts what its tests say.
func (r *race) fill(ctx context.Context, c *snapshot.Copy, p *pairing) error {
	reported, err := r.verifier.RunCross(ctx, c, p.pass)
	if err != nil {
		return fmt.Errorf("the tests of %s on the code of %s: %w", p.outcome.Author, p.outcome.Code, err)
	}
	for _, id := range newTests(p.author.contender) {
		test := reported[id]
		switch {
		case test.Outcome == record.TestPassed:
			p.passed = append(p.passed, id)
		case test.Outcome == record.TestFailed && !p.author.names.neededBy(test, p.code.names):
			p.outcome.Failed = append(p.outcome.Failed, id)
		default:
			p.outcome.Silent++
		}
	}
	p.excuseParents(reported)
	return nil
}

// excuseParents silences a test that fails only because its subtests do, where none of those counts.
func (p *pairing) excuseParents(reported map[string]record.Test) {
	counted := slices.Clone(p.outcome.Failed)
	p.outcome.Failed = slices.DeleteFunc(p.outcome.Failed, func(parent string) bool {
		excused := false
		for id, test := range reported {
			if test.Outcome != record.TestFailed || !isSubtest(id, parent) {
				continue
			}
			if slices.Contains(counted, id) {
				return false
			}
			excused = true
		}
		return excused
	})
	p.outcome.Silent += len(counted) - len(p.outcome.Failed)
}

// repeatFailures runs a pairing's failures again, alone, before they may count against the code. One that does not recur says nothing.
func (r *race) repeatFailures(ctx context.Context, p *pairing) error {
	if len(p.outcome.Failed) == 0 {
		return nil
	}
	r.showCrossing(fmt.Sprintf("running the tests of %s again on the code of %s", p.outcome.Author, p.outcome.Code))
	p.pass.Again = true
	reported, err := r.verifier.RunCross(ctx, r.verifier.Copy, p.pass)
	if err != nil {
		return fmt.Errorf("the tests of %s on the code of %s: %w", p.outcome.Author, p.outcome.Code, err)
	}
	doubted := len(p.outcome.Failed)
	p.outcome.Failed = slices.DeleteFunc(p.outcome.Failed, func(id string) bool { return reported[id].Outcome != record.TestFailed })
	p.outcome.Silent += doubted - len(p.outcome.Failed)
	return nil
}

// isDisputed reports whether the pairing has failures, and each of them may as well be the test's fault as the code's.
// A test that passes without its author's code too may pin the very behaviour that the task is to change.
// Any other may ask for what the task does not, unless most of the good patches pass it. One patch against one shows nothing.
func (p *pairing) isDisputed(all []*pairing) bool {
	convicts := func(id string) bool {
		return slices.Contains(p.author.row.Run.Tests.Proving, id) && p.author.isBackedUp(id, all)
	}
	return len(p.outcome.Failed) > 0 && !slices.ContainsFunc(p.outcome.Failed, convicts)
}

// isBackedUp reports whether, of the patches that could win, more pass a test of e's than fail it. e's own is one of them.
func (e *entry) isBackedUp(id string, pairings []*pairing) bool {
	passing := 1
	failing := 0
	for _, p := range pairings {
		if p.author != e || !p.code.merit.canWin() {
			continue
		}
		if slices.Contains(p.passed, id) {
			passing++
		}
		if slices.Contains(p.outcome.Failed, id) {
			failing++
		}
	}
	return passing > failing
}

func (r *race) showCrossing(doing string) {
	r.crew.Show(r.facts.Crossing, record.Event{Kind: record.Step, Text: doing})
}
