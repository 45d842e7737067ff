package apply

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/util/usage"
)

// Branch asks for a commit of the patch on a new branch.
type Branch struct {
	// Name is empty for a generated one.
	Name string
	// PullRequest, if set, also pushes the branch and opens a pull request. No front sets it for a model's tool call.
	PullRequest *PullRequest
}

func (a *applier) branchName() string { return land.BranchName(a.request.Branch.Name, a.work.IDs[0]) }

// reusesBranch reports whether a pull request is wanted for a branch that locum has made of this work before.
func (a *applier) reusesBranch(ctx context.Context) bool {
	return a.request.Branch.PullRequest != nil && land.HasBranch(ctx, a.work, a.branchName())
}

// canBranch finds what would stop the branch or its pull request, before any time is spent on checks.
func (a *applier) canBranch(ctx context.Context) error {
	if !a.reusesBranch(ctx) {
		if err := land.CanBranch(ctx, a.result.Project, a.branchName()); err != nil {
			return usage.Wrap(err)
		}
	}
	if a.request.Branch.PullRequest == nil {
		return nil
	}
	_, err := findDestination(ctx, a.result.Project)
	return usage.Wrap(err)
}

// branch commits the work, and publishes it if that was asked for.
func (a *applier) branch(ctx context.Context) error {
	name := a.branchName()
	var err error
	if a.reusesBranch(ctx) {
		err = a.adoptBranch(ctx, name)
	} else {
		a.begin(record.MakeBranch, name)
		err = a.core.UseSnapshot(ctx, a.work.Source, func(today *snapshot.Copy) error { return a.commit(ctx, today, name) })
	}
	if err != nil {
		return err
	}
	a.result.Branch = name
	a.warn(land.BranchWarnings(a.result.Uncommitted)...)
	if a.request.Branch.PullRequest == nil {
		return nil
	}
	return a.publish(ctx, name)
}

func (a *applier) adoptBranch(ctx context.Context, name string) (err error) {
	a.result.Uncommitted, err = patch.UncommittedOn(ctx, a.result.Project, name)
	if err != nil {
		return fmt.Errorf("read the branch: %w", err)
	}
	return a.mayPublish(a.result.Uncommitted)
}

// commit makes the branch out of a copy of the project, so that it ends in the very files that an apply would give.
func (a *applier) commit(ctx context.Context, today *snapshot.Copy, name string) error {
	p, release, err := a.work.Open(ctx, a.core.Ledger)
	if err != nil {
		return err
	}
	defer release()
	scratch, err := os.MkdirTemp("", "locum-branch-")
	if err != nil {
		return fmt.Errorf("make the branch: %w", err)
	}
	defer os.RemoveAll(scratch)
	options := patch.BranchOptions{Name: name, Base: today.Head, Approve: a.mayPublish}
	options.Uncommitted, err = today.Uncommitted(ctx, filepath.Join(scratch, "uncommitted"))
	if err != nil {
		return fmt.Errorf("make the branch: %w", err)
	}

	toWrite, err := land.Try(ctx, a.core.Ledger, a.work)
	if err != nil {
		return err
	}
	if len(toWrite) == 0 {
		// The patch is in the user's files already. It is taken out of their work, so that it gets a commit of its own.
		uncommitted := func(c patch.Change) bool {
			_, found := options.Uncommitted.Find(c.Path)
			return found
		}
		if len(p.Pins) == 0 && !slices.ContainsFunc(p.Changes, uncommitted) {
			return errors.New("no branch was made, because the patch is committed already")
		}
		options.TakenOut, err = applyInCopy(ctx, p.Reversed(), today, filepath.Join(scratch, "taken-out"))
		if err != nil {
			return err
		}
	}
	exact, err := applyInCopy(ctx, p, today, filepath.Join(scratch, "applied"))
	if err != nil {
		return err
	}
	exact.Pins = p.Pins
	a.result.Uncommitted, err = land.Branch(ctx, a.core.Ledger, a.work, exact, options)
	return err
}

// applyInCopy returns what p changes in the copy, where it may have been merged with the user's edits.
func applyInCopy(ctx context.Context, p *patch.Patch, today *snapshot.Copy, dir string) (*patch.Patch, error) {
	applied, err := p.Apply(ctx, today.Tree, patch.ApplyOptions{Receipt: dir})
	if err != nil {
		return nil, fmt.Errorf("make the branch: %w", err)
	}
	if len(applied.Written) == 0 {
		return &patch.Patch{}, nil
	}
	receipt, err := patch.LoadReceipt(dir)
	if err != nil {
		return nil, fmt.Errorf("make the branch: %w", err)
	}
	return receipt.Patch, nil
}
