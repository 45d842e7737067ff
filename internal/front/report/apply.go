package report

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/op/undo"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Applied says what an apply did.
func Applied(a apply.Result, s term.Style) string {
	ids := strings.Join(a.IDs, " + ")
	var lines []string
	switch {
	case a.Branch != "":
		lines = append(lines, s.Good("✓ committed "+ids)+" on the branch "+s.Accent(text.Name(a.Branch)))
	case len(a.Written) == 0 && a.Partial:
		lines = append(lines, s.Good("✓ that part of "+ids)+" is already in "+text.Name(a.Project)+": nothing was written")
	case len(a.Written) == 0:
		lines = append(lines, s.Good("✓ "+ids)+" is already in "+text.Name(a.Project)+": nothing was written")
	case a.Partial:
		lines = append(lines,
			s.Good("✓ applied a part of "+ids)+" to "+text.Name(a.Project)+": "+text.List(a.Written, 8)+reinstall(a.Reinstall),
			s.Accent("locum apply "+ids)+" lands the rest")
	default:
		lines = append(lines, s.Good("✓ applied "+ids)+" to "+text.Name(a.Project)+": "+text.List(a.Written, 8)+reinstall(a.Reinstall))
	}
	if a.Check != nil {
		lines = append(lines, "checked on your files as they are now, in run "+a.Check.ID)
	}
	if a.PullRequest != "" {
		lines = append(lines, "pull request: "+s.Accent(text.Line(a.PullRequest, 300)))
	}
	warnings := a.Warnings
	if !a.Verified {
		warnings = append([]string{"unverified: " + whyUnverified(a.Status)}, warnings...)
	}
	return strings.Join(append(lines, Warnings(warnings, 20, s)...), "\n  ") + "\n"
}

// AfterBranch is the commands that bring a branch's work into the user's files, the likeliest first.
// git refuses to merge a branch that holds uncommitted work while the files have that work too.
// If the branch holds a part of a patch, only has the globs that chose it.
func AfterBranch(branch string, ids, only, uncommitted []string) []string {
	write := "locum apply " + strings.Join(ids, " ")
	for _, glob := range only {
		write += " --only " + shellWord(glob)
	}
	if len(uncommitted) > 0 {
		return []string{write, "git show " + shellWord(branch)}
	}
	return []string{"git merge " + shellWord(branch), write}
}

// shellWord spells an argument so that it can be pasted into a shell.
func shellWord(argument string) string {
	// Only a zero byte cannot be quoted, and no argument holds one.
	quoted, _ := syntax.Quote(argument, syntax.LangBash)
	if strings.Contains(quoted, "!") && quoted == argument {
		// An interactive shell would look it up in its history.
		quoted = "'" + quoted + "'"
	}
	return text.Inert(quoted)
}

// Undone says what an undo did.
func Undone(u undo.Result, s term.Style) string {
	done := s.Good("✓ undid "+strings.Join(u.IDs, " + ")) + " in " + text.Name(u.Project)
	lines := []string{done + ": " + text.List(u.Written, 8) + reinstall(u.Reinstall)}
	if len(u.Written) == 0 {
		lines[0] = done + ": the files were as before already, so nothing was written"
	}
	if len(u.Merged) > 0 {
		lines = append(lines, "kept your later edits in "+text.List(u.Merged, 8))
	}
	if u.More {
		lines = append(lines, "an earlier apply of it still stands: "+s.Accent("locum undo "+u.IDs[0])+" takes that back too")
	}
	return strings.Join(append(lines, Warnings(u.Warnings, 20, s)...), "\n  ") + "\n"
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
