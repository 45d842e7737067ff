package patch

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// step replaces what is at one path.
type step struct {
	Path   rawString `json:"path"`
	Before *Image    `json:"before"`
	After  *Image    `json:"after"`
	// Anchor is the nearest folder that exists both before and after the apply.
	// The step's temporary files go there, which keeps them on the path's file system.
	Anchor rawString `json:"anchor"`

	content func() (io.ReadCloser, error)
	merged  bool
	// earlier, in an undo, is what the file had before the apply removed it or changed its mode.
	earlier *attributes
}

// planner compares a patch with a tree, and writes nothing to it.
type planner struct {
	Applied

	patch   *Patch
	tree    liveTree
	markers bool
	scratch string // a folder for merges, made when needed

	steps   []step      // deletions first
	folders []rawString // those to make, parents first
	removed map[string]bool
}

func (pl *planner) plan(ctx context.Context) error {
	spellings := map[string]int{}
	for _, c := range pl.patch.Changes {
		spellings[strings.ToLower(c.Path)]++
	}
	// Deletions go first, because they make room for the rest.
	for _, c := range deletionsFirst(pl.patch.Changes, func(c Change) *Image { return c.New }) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		now, err := pl.tree.look(c.Path)
		if now != nil && spellings[strings.ToLower(c.Path)] > 1 && !pl.tree.spelledSo(c.Path) {
			now = nil // The patch renames by letter case, and this is the other name's file.
		}
		if err == nil && c.New == nil {
			err = pl.planDelete(c, now)
		} else if err == nil {
			err = pl.planWrite(ctx, c, now)
		}
		if err != nil {
			return fmt.Errorf("nothing was applied: %s: %w", text.Name(c.Path), err)
		}
	}
	slices.Sort(pl.Conflicts)
	pl.Conflicts = slices.Compact(pl.Conflicts)
	pl.steps = deletionsFirst(pl.steps, func(s step) *Image { return s.After })
	return pl.anchor()
}

func deletionsFirst[T any](all []T, result func(T) *Image) []T {
	var deletions, rest []T
	for _, one := range all {
		if result(one) == nil {
			deletions = append(deletions, one)
		} else {
			rest = append(rest, one)
		}
	}
	return append(deletions, rest...)
}

func (pl *planner) planDelete(c Change, now *Image) error {
	if now == nil || now.isFolder() {
		// The file is gone, unless it lives on behind a symlink that the user has made.
		stop, blocked, err := pl.tree.reach(c.Path)
		if above, _ := pl.patch.Find(stop); blocked && above.New == nil {
			pl.Conflicts = append(pl.Conflicts, c.Path)
		}
		return err
	}
	if !now.equal(c.Old) {
		pl.Conflicts = append(pl.Conflicts, c.Path)
	}
	pl.remove(c.Path, now)
	return nil
}

func (pl *planner) remove(name string, now *Image) {
	pl.removed[name] = true
	pl.steps = append(pl.steps, step{Path: rawString(name), Before: now})
}

func (pl *planner) planWrite(ctx context.Context, c Change, now *Image) error {
	s := step{Path: rawString(c.Path), Before: now, After: c.New, content: func() (io.ReadCloser, error) { return pl.patch.Open(c.New) }}
	clean := true
	var err error
	switch {
	case now.equal(c.New), now.equal(c.Old) && now != nil:
	case now == nil || now.isFolder():
		clean, err = pl.makeRoom(c.Path, now)
		clean = clean && c.Old == nil
	case now.isFile() && c.New.isFile() && !c.Old.isLink():
		clean, err = pl.merge(ctx, c, &s)
	default:
		clean = false
	}
	if !clean {
		pl.Conflicts = append(pl.Conflicts, c.Path)
	}
	if !s.After.equal(now) {
		pl.steps = append(pl.steps, s)
		if s.merged && clean {
			pl.Merged = append(pl.Merged, c.Path)
		}
	}
	return err
}

// makeRoom reports whether the patch's own deletions leave room for a file at name. With markers, it deletes what remains.
func (pl *planner) makeRoom(name string, now *Image) (clean bool, err error) {
	var obstacles []string
	stop, blocked, err := pl.tree.reach(name)
	if blocked {
		obstacles = []string{stop}
	} else if now.isFolder() {
		obstacles, _, err = pl.tree.contents(name)
	}
	obstacles = slices.DeleteFunc(obstacles, func(name string) bool { return pl.removed[name] })
	if err != nil || !pl.markers {
		return len(obstacles) == 0, err
	}
	for _, obstacle := range obstacles {
		if inGitDir(obstacle) {
			return false, &ConflictError{Paths: []string{name}}
		}
		img, err := pl.tree.look(obstacle)
		if err != nil {
			return false, err
		}
		pl.remove(obstacle, img)
	}
	return len(obstacles) == 0, nil
}

// anchor gives each step its anchor, and lists the folders to make.
func (pl *planner) anchor() error {
	for i := range pl.steps {
		s := &pl.steps[i]
		name := string(s.Path)
		stop, _, err := pl.tree.reach(name)
		if err != nil {
			return err
		}
		s.Anchor = rawString(path.Dir(name))
		dirs := parents(name)
		for depth, dir := range dirs {
			if above, _ := pl.patch.Find(dir); dir != stop && above.New == nil {
				continue
			}
			s.Anchor = rawString(path.Dir(dir))
			if s.After != nil {
				for _, missing := range dirs[depth:] {
					pl.folders = append(pl.folders, rawString(missing))
				}
			}
			break
		}
	}
	slices.Sort(pl.folders)
	pl.folders = slices.Compact(pl.folders)
	return nil
}
