package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/ignore"
)

// Peek stores in dir the patch that Capture would give now for the slot that a run claims. Without one, the error is fs.ErrNotExist.
//
// It takes no lock and changes nothing in the tree, so processes may be at work there. A file that one of them is
// writing may be half written in the patch, and one that vanishes or cannot be read is left out.
func (p Pool) Peek(ctx context.Context, owner, dir string) (*patch.Patch, error) {
	slots, err := p.Slots()
	if err != nil {
		return nil, fmt.Errorf("list the workspaces: %w", err)
	}
	i := slices.IndexFunc(slots, func(info SlotInfo) bool { return info.Owner == owner })
	if i < 0 || owner == "" {
		return nil, fmt.Errorf("find the run's workspace: %w", fs.ErrNotExist)
	}
	slotDir, err := filepath.EvalSymlinks(filepath.Join(p.Dir, slots[i].Name))
	if err != nil {
		return nil, fmt.Errorf("find the run's workspace: %w", err)
	}
	slot := &Slot{Name: slots[i].Name, Tree: filepath.Join(slotDir, treeName), dir: slotDir}
	c := &capture{slot: slot, live: true, rules: map[*place]*ignore.Folder{}}
	found, err := c.run(ctx, dir)
	return found, slot.explain("read the changes so far", err)
}

// openTree opens the tree that is to be captured.
func (c *capture) openTree() (fsys.Dir, error) {
	if c.live {
		return fsys.OpenShared(c.slot.Tree)
	}
	return c.slot.openTree()
}

// isWithheld reports whether Withhold has taken that very path out of the tree.
func (s *Slot) isWithheld(path string) bool {
	_, err := os.Lstat(filepath.Join(s.path(withheldName), url.PathEscape(path)))
	return err == nil
}

// passOver returns nil in place of the error about a path that has just gone from a live tree, or is locked there.
func passOver(live bool, err error) error {
	noLongerALink := errors.Is(err, syscall.EINVAL)
	if live && (fsys.Gone(err) || noLongerALink || errors.Is(err, fs.ErrPermission)) {
		return nil
	}
	return err
}
