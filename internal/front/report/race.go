package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/race"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// shownCrossFailures bounds the names of the failed tests in one line under the cross tests' table.
const shownCrossFailures = 3

// WithRankReasons returns the race with each candidate's standing put into words.
func WithRankReasons(r race.Result) race.Result {
	r.Candidates = slices.Clone(r.Candidates)
	for i, c := range r.Candidates {
		r.Candidates[i].RankReason = rankReason(c)
	}
	return r
}

// rankReason says what a candidate's verdict is worth, and what set it apart from its neighbour if that was something else.
func rankReason(c race.Candidate) string {
	standing := c.Standing
	parts := []string{merit(c)}
	if len(standing.FailsTestsOf) > 0 {
		parts = append(parts, "fails the new tests of "+text.List(standing.FailsTestsOf, 4))
	}
	word := behind
	if standing.Ahead {
		word = ahead
	}
	if why := word(standing); why != "" && standing.Merit != race.NoPatch {
		parts = append(parts, why)
	}
	return text.Line(strings.Join(parts, "; "), 400)
}

func merit(c race.Candidate) string {
	why := ""
	if c.Error != nil {
		why = ": " + text.Line(*c.Error, 160)
	}
	switch c.Standing.Merit {
	case race.Verified:
		return "verified"
	case race.FixesTests:
		return fmt.Sprintf("fixes %s and breaks none, with %d still failing", text.Count(len(c.Tests.Fixed), "test"), len(c.Tests.StillFailing))
	case race.Unverified:
		return "no check shows that it works"
	case race.FixesNothing:
		return "breaks nothing, but fixes no failing test"
	case race.NeedsReview:
		return "needs review" + why
	case race.FailsChecks:
		return "fails its checks" + why
	case race.Unchecked:
		return "its patch was not judged" + why
	case race.Working:
		return strings.TrimSuffix("still going: "+c.Activity, ": ")
	default:
		return "no patch" + why
	}
}

// ahead says why the best candidate stands above the next.
func ahead(s race.Standing) string {
	switch s.Decider {
	case race.ByVerdict:
		return "no other patch has so good a verdict"
	case race.ByFirst:
		return "the first to be verified"
	case race.ByOwnTests:
		return "leaves fewer tests failing than " + s.Rival
	case race.ByCrossTests:
		return "does better than " + s.Rival + " in the cross tests"
	case race.ByDisputedTests:
		return "ahead of " + s.Rival + " only by a new test that may be wrong"
	case race.ByReview:
		return "the reviewer preferred it to " + s.Rival
	case race.BySize, race.ByTestSize:
		return "its diff is smaller than that of " + s.Rival
	case race.ByProof:
		return "unlike " + s.Rival + ", it adds a test that fails without its code"
	case race.ByOrder:
		return "level with " + s.Rival + ", and named first"
	default:
		return ""
	}
}

// behind says why a candidate stands below the one before it. It is "" where its merit or its cross tests have said so.
func behind(s race.Standing) string {
	switch s.Decider {
	case race.ByFirst:
		return s.Rival + " was verified first"
	case race.ByOwnTests:
		return "leaves more tests failing than " + s.Rival
	case race.ByDisputedTests:
		return "behind " + s.Rival + " only by a new test that may be wrong"
	case race.ByReview:
		return "the reviewer preferred " + s.Rival
	case race.BySize, race.ByTestSize:
		return "its diff is larger than that of " + s.Rival
	case race.ByProof:
		return "unlike " + s.Rival + ", it adds no test that fails without its code"
	case race.ByOrder:
		return "level with " + s.Rival + ", and named later"
	case race.BySamePatch:
		return "the same patch as " + s.Rival
	default:
		return ""
	}
}

// Race is the ranking, the cross tests, the winner's own report, and how the race ended.
func Race(r race.Result, s term.Style) string {
	parts := []string{ranking(r, s)}
	if len(r.CrossTests) > 0 {
		parts = append(parts, crossTests(r, s))
	}
	if winner, won := r.Won(); won {
		parts = append(parts, s.Bold("Winner: "+text.Name(winner.Label))+"\n"+Run(winner.Result, Options{Style: s, Rows: 12}))
	}
	last := Warnings(r.Warnings, 12, s)
	if r.Error != nil {
		mark := s.Bad("✗ " + string(r.Status))
		if r.Winner != nil {
			mark = s.Bad("✗")
		}
		last = append(last, mark+"  "+text.Line(*r.Error, 2000))
	}
	facts := []string{text.Count(len(r.Candidates), "candidate")}
	if r.Review != nil {
		facts = append(facts, "review "+r.Review.ID+" by "+r.Review.Engine)
	}
	last = append(last, groupLine(record.Race, r.ID, r.Name, r.Status, r.Usage, facts, s))
	return strings.Join(append(parts, strings.Join(last, "\n")+"\n"), "\n")
}

func ranking(r race.Result, s term.Style) string {
	rows := [][]string{headings(s, "#", "CANDIDATE", "STATUS", "RUN", "TIME", "TOKENS", "WHY")}
	for i, c := range r.Candidates {
		place := strconv.Itoa(i + 1)
		if c.Status.Live() {
			place = ""
		}
		label := text.Name(c.Label)
		if len(c.Handovers) > 0 {
			label += " → " + c.Engine
		}
		rows = append(rows, []string{place, label, Status(c.Result, s), s.Accent(c.ID), term.Elapsed(Duration(c.Result)), tokenCount(c.Usage), rankReason(c)})
	}
	return Table(rows)
}

func tokenCount(u record.Usage) string {
	if u == (record.Usage{}) {
		return "-"
	}
	return humanize.Comma(u.InputTokens + u.OutputTokens)
}

// crossTests has a row for each candidate's code and a column for each candidate's tests, and then names what failed.
func crossTests(r race.Result, s term.Style) string {
	var authors, codes []string
	cells := map[[2]string]race.CrossTest{}
	for _, x := range r.CrossTests {
		authors = lists.Union(authors, []string{x.Author})
		codes = lists.Union(codes, []string{x.Code})
		cells[[2]string{x.Author, x.Code}] = x
	}
	rows := [][]string{headings(s, "CODE OF")}
	for _, author := range authors {
		rows[0] = append(rows[0], s.Dim("TESTS OF ")+text.Name(author))
	}
	var failures string
	for _, code := range codes {
		row := []string{text.Name(code)}
		for _, author := range authors {
			x, ran := cells[[2]string{author, code}]
			row = append(row, crossCell(x, ran, s))
			if len(x.Failed) > 0 {
				failures += "  " + text.Line(code+" fails "+text.List(x.Failed, shownCrossFailures), 300) + "\n"
			}
		}
		rows = append(rows, row)
	}
	return Table(rows) + failures
}

func crossCell(x race.CrossTest, ran bool, s term.Style) string {
	counted := x.Passed + len(x.Failed)
	switch {
	case !ran:
		return s.Dim("its own")
	case len(x.Failed) > 0:
		return s.Bad(fmt.Sprintf("✗ fails %d of %d", len(x.Failed), counted))
	case counted == 0:
		return s.Dim("- say nothing")
	default:
		return s.Good(fmt.Sprintf("✓ passes %d", counted))
	}
}

// NextAfterRace is the commands to type after a race, the likeliest first.
func NextAfterRace(r race.Result) []string {
	if r.Status.Live() {
		return NextWhileLive(r.ID)
	}
	withPatch := lists.Filter(r.Candidates, func(c race.Candidate) bool { return c.Patch != nil })
	if len(withPatch) == 0 {
		return nil
	}
	best := withPatch[0]
	next := Next(best.Result)
	differs := func(c race.Candidate) bool { return c.ID != best.ID && c.Standing.Decider != race.BySamePatch }
	if i := slices.IndexFunc(withPatch, differs); i >= 0 && best.Applied.IsZero() && best.Branch == nil {
		next = append(next, "locum diff "+best.ID+" "+withPatch[i].ID)
	}
	return next
}
