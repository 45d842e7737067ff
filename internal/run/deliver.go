package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

func (p *plan) validateBranch(ctx context.Context) error {
	if !p.req.Branch {
		return nil
	}
	if _, err := git.Line(ctx, p.project.Root, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return Usagef("a branch needs a git repository with a commit, and %s has none: commit first, or leave out --branch", p.project.Root)
	}
	if p.req.BranchName == "" {
		return nil
	}
	if err := patch.CheckBranch(ctx, p.project.Root, p.req.BranchName); err != nil {
		return &UsageError{err}
	}
	return nil
}

// deliver makes the branch and the apply that were asked for. The patch stays ready if either fails, and Error says why.
func (j *job) deliver(ctx context.Context) {
	var err error
	if j.req.Branch {
		err = j.branch(ctx)
	}
	if j.req.Apply && err == nil {
		err = j.apply(ctx)
	}
	if err != nil {
		j.result.Error = new(withRemedy(err).Error())
	}
}

func (j *job) apply(ctx context.Context) error {
	if !j.result.Verified && !j.req.NoCheck {
		return fmt.Errorf("the patch was not applied, because no check verified it: read it, then run \"locum apply %s\"", j.result.ID)
	}
	if err := j.core.grounded(j.result.ID, nil); err != nil {
		return fmt.Errorf("the patch was not applied, because %w", err)
	}
	j.step("applying the patch")
	_, notes, err := j.core.land(ctx, j.result, []string{j.result.ID})
	if j.result.Warn(notes...); err == nil {
		j.result.Applied = now()
	}
	return err
}

func (j *job) branch(ctx context.Context) error {
	r := &j.result
	name := cmp.Or(j.req.BranchName, "locum/"+r.ID)
	j.step("making the branch %s", name)
	scratch := filepath.Join(r.Bundle, "uncommitted")
	defer os.RemoveAll(scratch)
	uncommitted, err := j.copy.Uncommitted(ctx, scratch)
	if err != nil {
		return fmt.Errorf("make the branch: %w", err)
	}
	disclosed, err := j.patch.Branch(ctx, r.Project, patch.BranchOptions{
		Name: name, Base: r.BaseCommit, Uncommitted: uncommitted, Message: commitMessage(*r),
	})
	if err != nil {
		return fmt.Errorf("make the branch: %w", err)
	}
	r.Branch = &name
	if len(disclosed) > 0 {
		r.Warn("the branch also holds your uncommitted work, in a separate commit under the delegate's: " + text.List(disclosed, 10))
	}
	return nil
}

func commitMessage(r record.Result) string {
	message := fmt.Sprintf("%s\n\nLocum-Run: %s\nLocum-Engine: %s\n", text.Line(r.Title, 72), r.ID, r.Engine)
	for _, c := range r.Checks {
		if c.Passed && !c.Setup {
			message += "Locum-Check: " + text.Line(c.Command, 200) + "\n"
		}
	}
	return message
}
