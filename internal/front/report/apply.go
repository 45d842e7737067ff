package report

import (
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Applied says what an apply did.
func Applied(a apply.Result, s term.Style) string {
	ids := strings.Join(a.IDs, " + ")
	line := s.Good("✓ applied "+ids) + " to " + text.Name(a.Project) + ": " + text.List(a.Written, 8) + reinstall(a.Reinstall)
	if len(a.Written) == 0 {
		line = s.Good("✓ "+ids) + " is already in " + text.Name(a.Project) + ": nothing was written"
	}
	warnings := a.Warnings
	if !a.Verified {
		warnings = append([]string{"unverified: " + whyUnverified(a.Status)}, warnings...)
	}
	return strings.Join(append([]string{line}, Warnings(warnings, 20, s)...), "\n  ") + "\n"
}

func whyUnverified(status record.Status) string {
	switch status {
	case record.NeedsReview:
		return "it needed review, and lands on your word"
	case record.NoRegressions:
		return "it breaks nothing, but tests that failed before still fail"
	default:
		return "no check has passed on this patch"
	}
}
