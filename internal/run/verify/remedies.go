package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// These bound the work that one failed check can cause, and what the report says of it.
const (
	explainedFailures = 1000
	shownHints        = 8
)

// remedies names what a failed check was denied, and the ignored files that it seems to need.
// It also returns the IDs of the tests whose own errors show such a denial.
func (v *Verifier) remedies(box *sandbox.Box, trial record.Trial) (hints, withheld []string, err error) {
	hints = box.Explain(trial.Check.Excerpt)
	failed := lists.Filter(trial.Report.Tests, func(t record.Test) bool { return t.Outcome == record.TestFailed && t.Cause != nil })
	for _, t := range failed[:min(len(failed), explainedFailures)] {
		if denials := box.Explain(t.Cause.Message); len(denials) > 0 {
			withheld = append(withheld, t.ID())
			hints = lists.Union(hints, denials)
		}
	}
	hints = hints[:min(len(hints), shownHints)]

	missed, err := v.Copy.Missed(trial.Check.Excerpt)
	if err != nil {
		return hints, withheld, fmt.Errorf("look for ignored files that the check needs: %w", err)
	}
	if len(missed) > 0 {
		// The box names the one file that was asked for, where a whole folder of build output is missing.
		hints = slices.DeleteFunc(hints, func(hint string) bool { return strings.Contains(hint, " with --include ") })
	}
	for _, name := range missed[:min(len(missed), 3)] {
		// Both paths are relative to the project's root, so this cannot fail.
		typed, _ := filepath.Rel(v.Site.Project.Sub, name)
		hints = append(hints, text.Name(name)+" is ignored, so it is not in the workspace: have the check build it, "+
			"or bring your copy, which no patch updates, with --include "+text.Name(text.ShellWord(typed)))
	}
	return hints, withheld, nil
}
