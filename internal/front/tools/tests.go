package tools

import (
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The bounds on the tests in a summary.
const (
	testsPerList = 5
	testWidth    = 120
	messageWidth = 300
)

// TestsSummary is a result's tests, with each list cut short. Its Summary has the full counts.
type TestsSummary struct {
	Summary      string           `json:"summary"`
	Passed       int              `json:"passed"`
	Fixed        []string         `json:"fixed"`
	Broken       []string         `json:"broken"`
	StillFailing []string         `json:"still_failing"`
	Changed      []string         `json:"changed"`
	Added        []string         `json:"added"`
	Proving      []string         `json:"proving"`
	Skipped      []string         `json:"skipped"`
	Flaky        []string         `json:"flaky"`
	Failures     []record.Failure `json:"failures"`
}

// SummarizeTests returns the tests, short and inert, or nil if no check gave per-test results.
func SummarizeTests(t *record.Tests) *TestsSummary {
	if t == nil {
		return nil
	}
	failures := []record.Failure{}
	for _, f := range t.Failures[:min(testsPerList, len(t.Failures))] {
		f.Name = text.Line(f.Name, testWidth)
		f.Place = text.Line(f.Place, testWidth)
		f.Message = text.Line(f.Message, messageWidth)
		failures = append(failures, f)
	}
	return &TestsSummary{
		Summary:      report.Tally(*t),
		Passed:       t.Passed,
		Fixed:        firstTests(t.Fixed),
		Broken:       firstTests(t.Broken),
		StillFailing: firstTests(t.StillFailing),
		Changed:      firstTests(t.Changed),
		Added:        firstTests(t.Added),
		Proving:      firstTests(t.Proving),
		Skipped:      firstTests(t.Skipped),
		Flaky:        firstTests(t.Flaky),
		Failures:     failures,
	}
}

func firstTests(names []string) []string {
	return firstRows(names[:min(testsPerList, len(names))], func(name string) string { return text.Line(name, testWidth) })
}
