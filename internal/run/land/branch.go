package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// runTrailer names the runs in a commit's message.
const runTrailer = "Locum-Run"

// CanBranch says why the project at root cannot get a new branch, if it cannot. An empty name stands for a generated one.
func CanBranch(ctx context.Context, root, name string) error {
	if _, err := git.Line(ctx, root, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return fmt.Errorf("a branch needs a git repository with a commit, and %s has none: commit first, or leave out --branch", root)
	}
	if name == "" {
		return nil
	}
	return patch.CheckBranch(ctx, root, name)
}

// BranchName returns the name that was asked for, or else the one that the run id gets.
func BranchName(asked, id string) string { return cmp.Or(asked, "locum/"+id) }

// Branch commits p, which is the work's patch, on a new branch. It gives o its message, from the work and its verdict.
// It returns the paths of the user's uncommitted work that the branch holds too.
func Branch(ctx context.Context, runs *ledger.Ledger, w Work, p *patch.Patch, o patch.BranchOptions) (uncommitted []string, err error) {
	o.Message = commitMessage(runs, w)
	uncommitted, err = p.Branch(ctx, w.Source.Project, o)
	if err != nil {
		return nil, fmt.Errorf("make the branch: %w", err)
	}
	return uncommitted, nil
}

// BranchWarnings tell the user of the uncommitted work that a branch holds, if it holds any.
func BranchWarnings(uncommitted []string) []string {
	if len(uncommitted) == 0 {
		return nil
	}
	return []string{"the branch also holds your uncommitted work, in a separate commit under the delegate's: " + text.List(uncommitted, 10)}
}

// HasBranch reports whether the branch exists, and still ends in the commit that locum made of the whole work.
func HasBranch(ctx context.Context, w Work, name string) bool {
	made, err := git.Line(ctx, w.Source.Project, "log", "-1", "--no-show-signature", "--format=%(trailers:key="+runTrailer+",valueonly)", "refs/heads/"+name, "--")
	return err == nil && len(w.Part) == 0 && strings.TrimSpace(made) == strings.Join(w.IDs, " ")
}

// Subject says on one line what the whole work is for. A later turn only adds to the task of the first.
func Subject(runs *ledger.Ledger, w Work) string {
	var titles []string
	for _, id := range w.IDs {
		titles = append(titles, tasks(runs, id)[0])
	}
	subject := strings.Join(titles, "; ")
	if len(w.Part) > 0 {
		subject = "Part of: " + subject
	}
	return text.Line(subject, 72)
}

// tasks returns the titles of a run's turns, oldest first. A question about the work is no part of it. There is at least one.
func tasks(runs *ledger.Ledger, id string) []string {
	var titles []string
	for _, turn := range slices.Backward(runs.History(id)) {
		if !turn.AnswerOnly {
			titles = append(titles, turn.Title)
		}
	}
	if len(titles) == 0 {
		return []string{"run " + id}
	}
	return slices.Compact(titles)
}

func commitMessage(runs *ledger.Ledger, w Work) string {
	paragraphs := []string{Subject(runs, w)}
	var asked []string
	for _, id := range w.IDs {
		asked = append(asked, tasks(runs, id)...)
	}
	if len(asked) > 1 || asked[0] != paragraphs[0] {
		paragraphs = append(paragraphs, "Asked for:\n- "+strings.Join(asked, "\n- "))
	}
	paragraphs = append(paragraphs, strings.Join(verdictLines(w.Source), "\n"))

	named := strings.Join(w.IDs, " ")
	if len(w.Part) > 0 {
		named += " (part)"
	}
	trailers := []string{runTrailer + ": " + named, "Locum-Engine: " + w.Source.Engine}
	for _, c := range w.Source.Checks {
		if c.Passed && !c.Setup {
			trailers = append(trailers, "Locum-Check: "+text.Line(c.Command, 200))
		}
	}
	return strings.Join(append(paragraphs, strings.Join(trailers, "\n")), "\n\n") + "\n"
}

func verdictLines(r record.Result) []string {
	proof := "not verified"
	if r.Verified {
		proof = "verified"
	}
	lines := []string{fmt.Sprintf("Verdict: %s, %s", r.Status, proof)}
	if !r.Status.Passed() && r.Error != nil {
		lines = append(lines, "Why: "+text.Line(*r.Error, 400))
	}
	if r.Tests == nil {
		return lines
	}
	lines = append(lines, fmt.Sprintf("Tests passed: %d", r.Tests.Passed))
	add := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, label+": "+text.Line(text.List(names, 10), 400))
		}
	}
	add("Fixed", r.Tests.Fixed)
	add("Added", r.Tests.Added)
	add("Changed", r.Tests.Changed)
	add("Broken", r.Tests.Broken)
	add("Still failing", r.Tests.StillFailing)
	return lines
}
