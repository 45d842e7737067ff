package patch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// ownPart returns what a commit in the committer's repository holds of p: its own files, and the pins of its submodules.
// It is an error if that would leave anything out, as when p edits a file in a submodule.
func (c *committer) ownPart(ctx context.Context, p *Patch) (*Patch, error) {
	own := &Patch{Dir: p.Dir, borrowed: p.borrowed}
	for _, pin := range p.Pins {
		if c.nestedRepository(pin.Path) != pin.Path {
			// The check of the repository around it covers this one.
			continue
		}
		if err := c.checkMove(ctx, pin, p.within(pin.Path)); err != nil {
			return nil, fmt.Errorf("a branch cannot hold the move of the submodule %s: %w. Apply the patch instead", text.Name(pin.Path), err)
		}
		own.Pins = append(own.Pins, pin)
	}

	for _, name := range p.Paths() {
		nested := c.nestedRepository(name)
		moves := slices.ContainsFunc(own.Pins, func(pin record.Pin) bool { return pin.Path == nested })
		if nested != "" && !moves {
			return nil, fmt.Errorf("the patch changes %s, and a branch of this repository cannot hold that: %s is a submodule or a repository of its own. Apply the patch instead",
				text.Name(name), text.Name(nested))
		}
		if change, found := p.Find(name); found && nested == "" {
			own.Changes = append(own.Changes, change)
		}
	}
	return own, nil
}

// checkMove returns an error unless inside, which is the patch within a submodule, leads exactly from the pin's old commit to its new one.
func (c *committer) checkMove(ctx context.Context, pin record.Pin, inside *Patch) error {
	if !pinIsSound(pin) {
		return errDamagedPin
	}
	scratch, err := os.MkdirTemp(c.scratch, "submodule-")
	if err != nil {
		return fmt.Errorf("make room to compare its commits: %w", err)
	}
	submodule, err := newCommitter(ctx, filepath.Join(string(c.root.Dir), pin.Path), scratch, pin.Old)
	if err != nil {
		return err
	}
	own, err := submodule.ownPart(ctx, inside)
	if err != nil {
		return err
	}
	if err := submodule.add(ctx, own); err != nil {
		return err
	}
	edited, err := submodule.fields(ctx, nil, "diff-index", "--cached", "--name-only", "-z", pin.New)
	if err != nil {
		return fmt.Errorf("compare its commits: %w", err)
	}
	if len(edited) > 0 {
		return errors.New("the patch also changes " + text.List(edited, 5) + " in it")
	}
	return nil
}
