package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/text"
)

// overlay writes a patch's new images over the base.
type overlay struct {
	slot  *Slot
	tree  fsys.Dir
	base  *manifest.Manifest
	patch *patch.Patch
}

func (o overlay) run(ctx context.Context) error {
	// What the delegate may have built is written before what it may be built from, so that make builds it again.
	const built, untracked, tracked = 0, 1, 2
	var rounds [3][]patch.Change
	for _, c := range o.patch.Changes {
		if slices.ContainsFunc(strings.Split(c.Path, "/"), isGit) {
			return fmt.Errorf("the patch writes to %s, inside a .git folder", text.Name(c.Path))
		}
		n, exact := o.base.Top.Nearest(c.Path)
		switch {
		case c.New == nil && exact:
			if err := o.delete(c.Path); err != nil {
				return err
			}
		case c.New == nil:
		case looksBuilt(c.Path, c.New.Mode):
			rounds[built] = append(rounds[built], c)
		case !exact || n.Entry == 0:
			rounds[untracked] = append(rounds[untracked], c)
		default:
			rounds[tracked] = append(rounds[tracked], c)
		}
	}
	for i, round := range slices.DeleteFunc(rounds[:], func(round []patch.Change) bool { return round == nil }) {
		if i > 0 {
			if err := fsys.Tick(o.slot.Lock); err != nil {
				return err
			}
		}
		for _, c := range round {
			if err := cmp.Or(context.Cause(ctx), o.write(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

// delete removes a file of the base, and the folders that this leaves empty.
func (o overlay) delete(name string) error {
	err := o.tree.Remove(name)
	for dir := path.Dir(name); dir != "." && os.Remove(o.tree.Path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return err
}

// makeWay makes the folder at name, whose parent is one. It never follows a link.
func (o overlay) makeWay(name string) error {
	var st fsys.Stat
	if err := o.tree.Stat(name, &st); err != nil || st.Kind() == fsys.Folder {
		return err
	}
	if n, exact := o.base.Top.Nearest(name); exact && n.Role == manifest.Dependency { // no patch deletes one
		if err := o.tree.Remove(name); err != nil {
			return err
		}
	}
	return o.tree.Mkdir(name)
}

func (o overlay) write(c patch.Change) error {
	for i := range len(c.Path) {
		if c.Path[i] != '/' {
			continue
		}
		if err := o.makeWay(c.Path[:i]); err != nil {
			return err
		}
	}
	content, err := o.patch.Open(c.New)
	if err != nil {
		return err
	}
	defer content.Close()
	perm := uint16(c.New.Mode & 0o777)
	n, exact := o.base.Top.Nearest(c.Path)
	if exact && n.Role == manifest.Source && n.Kind == fsys.File && modeOf(n.Kind, n.Perm) == c.New.Mode {
		perm = n.Perm
	}
	if err := o.tree.Remove(c.Path); err != nil {
		return err
	}
	if err := o.slot.relocation(o.base).write(o.tree, c.Path, c.New.Mode, perm, content); err != nil {
		return err
	}
	if (!exact || n.Entry == 0) && looksBuilt(c.Path, c.New.Mode) && isCompiled(o.tree, c.Path) {
		return o.tree.SetTime(c.Path, longAgo())
	}
	return nil
}
