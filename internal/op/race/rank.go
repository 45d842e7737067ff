package race

import (
	"cmp"
	"slices"

	"github.com/locum/locum/internal/op/crew"
	"github.com/locum/locum/internal/record"
)

// Merit is what a candidate's own verdict is worth in a race.
type Merit string

// The merits. Only the first two can win.
const (
	Verified Merit = "verified"
	// FixesTests is a patch that breaks nothing and fixes a test, while another still fails.
	FixesTests Merit = "fixes_tests"
	// Unverified is a patch that no check speaks for or against.
	Unverified Merit = "unverified"
	// FixesNothing is a patch that breaks nothing, beside tests that fail as they did before.
	FixesNothing Merit = "fixes_nothing"
	NeedsReview  Merit = "needs_review"
	FailsChecks  Merit = "fails_checks"
	// Unchecked is a patch whose run ended in some other way, such as a crash or a change outside its scope.
	Unchecked Merit = "unchecked"
	NoPatch   Merit = "no_patch"
	// Working is a candidate that is not over yet.
	Working Merit = "working"
)

// merits are best first.
var merits = []Merit{Verified, FixesTests, Unverified, FixesNothing, NeedsReview, FailsChecks, Unchecked, NoPatch}

func (m Merit) canWin() bool { return m == Verified || m == FixesTests }

func meritOf(r record.Result) Merit {
	switch {
	case r.Patch == nil:
		return NoPatch
	case r.Status == record.PatchReady && r.Verified:
		return Verified
	case r.Status == record.PatchReady:
		return Unverified
	case r.Status == record.NoRegressions && r.Tests != nil && len(r.Tests.Fixed) > 0:
		return FixesTests
	case r.Status == record.NoRegressions:
		return FixesNothing
	case r.Status == record.NeedsReview:
		return NeedsReview
	case r.Status == record.ChecksFailed:
		return FailsChecks
	default:
		return Unchecked
	}
}

// Decider is the first thing in which two candidates differ.
type Decider string

// The deciders, in the order in which they count.
const (
	// ByVerdict is a better merit.
	ByVerdict Decider = "verdict"
	// ByFirst is being verified first, in a race that ends then.
	ByFirst Decider = "first"
	// ByOwnTests is leaving fewer of the project's tests failing.
	ByOwnTests Decider = "own_tests"
	// ByCrossTests is failing the new tests of fewer other candidates, leaving out disputed failures.
	ByCrossTests Decider = "cross_tests"
	ByReview     Decider = "review"
	// ByDisputedTests is the same with the disputed failures. It only breaks a tie, since those tests may be wrong.
	ByDisputedTests Decider = "disputed_tests"
	// BySize is changing fewer lines, where tests do not count.
	BySize Decider = "size"
	// ByProof is adding a test that fails without the code.
	ByProof Decider = "proof"
	// ByTestSize is changing fewer lines of tests.
	ByTestSize Decider = "test_size"
	// ByOrder is having been named first, and BySamePatch is that for equal patches.
	ByOrder     Decider = "order"
	BySamePatch Decider = "same_patch"
)

// Standing says why a candidate is where it is.
type Standing struct {
	Merit Merit `json:"merit"`
	// Rival is the label of the candidate just above it, or for the best one just below. Decider says what set the two apart.
	Rival   string  `json:"rival,omitempty"`
	Decider Decider `json:"decider,omitempty"`
	// Ahead is true for the best candidate.
	Ahead bool `json:"ahead,omitempty"`
	// FailsTestsOf are the labels of the candidates whose new tests fail on its code.
	FailsTestsOf []string `json:"fails_tests_of,omitempty"`
}

// contender is a finished candidate, with all that its rank depends on.
type contender struct {
	row   crew.Row
	merit Merit
	// original is the label of the first candidate with the same patch and merit, which is judged for all of them.
	// order is that one's place in the request.
	original string
	order    int
	first    bool
	// failsTestsOf are labels, and undisputed counts those of them whose tests are believed without a review.
	failsTestsOf []string
	undisputed   int
	// place is the reviewer's.
	place int
}

// criterion gives a candidate a number, of which less is better.
type criterion struct {
	decider Decider
	cost    func(contender) int
}

// evidence has the criteria that come before the review, and tieBreaks has the rest.
var (
	evidence = []criterion{
		{ByVerdict, func(c contender) int { return slices.Index(merits, c.merit) }},
		{ByFirst, func(c contender) int { return unless(c.first) }},
		{ByOwnTests, contender.failingTests},
		{ByCrossTests, func(c contender) int { return c.undisputed }},
	}
	tieBreaks = []criterion{
		{ByReview, func(c contender) int { return c.place }},
		{ByDisputedTests, func(c contender) int { return len(c.failsTestsOf) }},
		{BySize, func(c contender) int { return c.lines(false) }},
		{ByProof, func(c contender) int { return unless(c.row.Run.Tests != nil && len(c.row.Run.Tests.Proving) > 0) }},
		{ByTestSize, func(c contender) int { return c.lines(true) }},
		{ByOrder, func(c contender) int { return c.order }},
	}
	criteria = slices.Concat(evidence, tieBreaks)
)

// unless is the cost of lacking something good.
func unless(good bool) int {
	if good {
		return 0
	}
	return 1
}

func (c contender) failingTests() int {
	tests := c.row.Run.Tests
	if tests == nil {
		return 0
	}
	return len(tests.StillFailing) + len(tests.Broken)
}

// lines counts the changed lines in the files that hold test edits, or in all others. Each file counts as at least one.
func (c contender) lines(ofTests bool) int {
	total := 0
	for _, f := range c.row.Run.Files {
		if slices.Contains(c.row.Run.TestEdits, f.Path) == ofTests {
			total += max(f.Added+f.Removed, 1)
		}
	}
	return total
}

// compare returns the first of the criteria in which two candidates differ, and a negative number if a is the better.
func compare(by []criterion, a, b contender) (Decider, int) {
	for _, c := range by {
		if order := cmp.Compare(c.cost(a), c.cost(b)); order != 0 {
			return c.decider, order
		}
	}
	return BySamePatch, 0
}

// rank returns the finished candidates, best first. The order in which they ended counts only in a race that ends with the first.
func (f facts) rank() []contender {
	var all []contender
	for i, row := range f.Candidates {
		if row.Run == nil {
			continue
		}
		c := contender{row: row, merit: meritOf(*row.Run), original: row.ID, order: i, first: row.ID == f.First}
		isTwin := func(other contender) bool {
			return other.merit == c.merit && f.Digests[row.ID] != "" && f.Digests[other.row.ID] == f.Digests[row.ID]
		}
		if twin := slices.IndexFunc(all, isTwin); twin >= 0 {
			c.original = all[twin].original
			c.order = all[twin].order
		}
		f.addFindings(&c)
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b contender) int {
		_, order := compare(criteria, a, b)
		return order
	})
	return all
}

// addFindings gives a contender what the cross tests and the review found about its patch.
func (f facts) addFindings(c *contender) {
	judged := f.judgedFor(c.original)
	c.place = f.Places[judged]
	for _, x := range f.Cross {
		if x.Code != judged || len(x.Failed) == 0 {
			continue
		}
		c.failsTestsOf = append(c.failsTestsOf, x.Author)
		if !x.Disputed {
			c.undisputed++
		}
	}
}

// judgedFor returns the label under which a candidate's patch was judged. That is its own, unless an earlier candidate
// with an equal patch was judged for both, and has been discarded since.
func (f facts) judgedFor(label string) string {
	wasJudged := func(label string) bool {
		_, reviewed := f.Places[label]
		return reviewed || slices.ContainsFunc(f.Cross, func(x CrossTest) bool { return x.Code == label })
	}
	if wasJudged(label) || f.Digests[label] == "" {
		return label
	}
	for _, row := range f.Candidates {
		if row.Run == nil && f.Digests[row.ID] == f.Digests[label] && wasJudged(row.ID) {
			return row.ID
		}
	}
	return label
}

// originals leaves out the candidates whose patch an earlier one has too.
func originals(ranked []contender) []contender {
	return slices.DeleteFunc(slices.Clone(ranked), func(c contender) bool { return c.original != c.row.ID })
}

// levelAtTheTop returns the different patches that could win, and that no evidence tells from the best.
func levelAtTheTop(ranked []contender) []contender {
	return slices.DeleteFunc(originals(ranked), func(c contender) bool {
		_, order := compare(evidence, ranked[0], c)
		return order != 0 || !c.merit.canWin()
	})
}

// standingOf explains the place of ranked[i].
func standingOf(ranked []contender, i int) Standing {
	c := ranked[i]
	s := Standing{Merit: c.merit, FailsTestsOf: c.failsTestsOf, Ahead: i == 0}
	rival := i - 1
	if s.Ahead {
		// That the best patch was written twice does not say why it is the best.
		rival = slices.IndexFunc(ranked, func(other contender) bool { return other.original != c.original })
	}
	if rival < 0 {
		return s
	}
	s.Decider, _ = compare(criteria, c, ranked[rival])
	s.Rival = ranked[rival].row.ID
	if s.Decider == BySamePatch {
		s.Rival = c.original
	}
	return s
}

// disagreements returns the failed cross tests between the best patch and any other that neither the evidence nor the review tells from it.
func (f facts) disagreements(ranked []contender) []CrossTest {
	var found []CrossTest
	for _, rival := range levelAtTheTop(ranked) {
		best := ranked[0]
		if rival.place != best.place {
			continue
		}
		for _, x := range f.Cross {
			isBetween := (x.Author == best.original && x.Code == rival.original) || (x.Author == rival.original && x.Code == best.original)
			if isBetween && len(x.Failed) > 0 {
				found = append(found, x)
			}
		}
	}
	return found
}
