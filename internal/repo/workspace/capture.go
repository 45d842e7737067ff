package workspace

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/ignore"
	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/text"
)

// Captured is what a delegate did to the tree.
type Captured struct {
	Patch *patch.Patch // never nil; it may have no changes
	// Ignored lists the topmost ignored or dependency paths that were written. They are not in the patch.
	Ignored  []string
	Warnings []string

	// hidden are those of Ignored that only a rule kept out, so that they may hold work for Keep.
	hidden []string
}

// Capture stores the difference between the base and the tree as a patch in dir. No process may be writing the tree.
// On a reclaimed slot whose Mirror never finished, the patch is empty.
func (s *Slot) Capture(ctx context.Context, dir string) (Captured, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.captured = nil
	if err := s.putBack(); err != nil {
		return Captured{}, s.explain("capture the changes", err)
	}
	c := &capture{slot: s, rules: map[*place]*ignore.Folder{}}
	p, err := c.run(ctx, dir)
	if err != nil {
		return Captured{}, s.explain("capture the changes", err)
	}
	s.littered = s.littered || len(c.ignored) > 0
	if !s.wasReset {
		s.captured = &c.found
	}
	slices.Sort(c.ignored)
	return Captured{Patch: p, Ignored: slices.Compact(c.ignored), Warnings: c.remarks.warnings(), hidden: c.hidden}, nil
}

// capture is one call of Capture.
type capture struct {
	// live is true for Peek, which must change nothing.
	live bool
	// skipsNewFiles is true for Rewritten.
	skipsNewFiles bool

	slot    *Slot
	base    *manifest.Manifest
	tree    fsys.Dir
	moved   relocation
	judge   *ignore.Judge
	wishes  *wishes
	rules   map[*place]*ignore.Folder
	found   findings
	edits   []edit
	ignored []string
	hidden  []string
	// forced are the files that are in the patch although a rule ignores them.
	forced  []string
	remarks remarks
}

// edit is a source path that may differ from the base.
type edit struct {
	path string
	repo *gitcopy.Repo
	// old is nil for a new file.
	old *manifest.Node
	// kind is Missing for a deleted file.
	kind fsys.Kind
	perm uint16
}

func (c *capture) run(ctx context.Context, dir string) (*patch.Patch, error) {
	b, err := patch.NewBuilder(dir)
	if err != nil {
		return nil, err
	}
	err = c.begin(ctx)
	if errors.Is(err, errNoBase) {
		return b.Finish(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	defer c.tree.Close()
	drifts := c.found.drifts
	// Taking the repositories in turn keeps one git running at a time.
	slices.SortFunc(drifts, func(a, b drift) int {
		return cmp.Or(strings.Compare(a.repo.Path, b.repo.Path), strings.Compare(a.path, b.path))
	})
	for len(drifts) > 0 {
		repo := drifts[0].repo
		c.judge = &ignore.Judge{Repo: repo, Scratch: c.slot.path(scratchName)}
		c.wishes = c.newWishes(repo)
		for ; err == nil && len(drifts) > 0 && drifts[0].repo == repo; drifts = drifts[1:] {
			err = c.sort(ctx, drifts[0])
		}
		c.judge.Close()
		c.wishes.judge.Close()
		if err != nil {
			return nil, err
		}
	}
	if !c.live {
		if err := c.slot.admit(c.forced); err != nil {
			return nil, err
		}
	}
	b.Pins, err = c.movedPins(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := c.store(ctx, b)
	if err != nil {
		return nil, err
	}
	return b.Finish(ctx, changes)
}

// begin opens the tree and surveys it. Unless that fails, the caller closes the tree.
func (c *capture) begin(ctx context.Context) (err error) {
	c.base, err = c.slot.load()
	if err != nil {
		return err
	}
	c.moved = c.slot.relocation(c.base)
	c.tree, err = c.openTree()
	if err != nil {
		return err
	}
	c.found.drifts, err = (&survey{tree: c.tree, live: c.live}).run(ctx, c.base)
	if err != nil {
		c.tree.Close()
	}
	return err
}

// sort divides a folder's drift into edits and what is ignored.
func (c *capture) sort(ctx context.Context, d drift) error {
	if len(d.strays)+len(d.changed) == 0 {
		return nil
	}
	if d.node.Role == manifest.Dependency {
		// locum itself points this file at the private pnpm store.
		if len(d.strays) == 0 && len(d.changed) == 1 && d.changed[0].Name == ".modules.yaml" {
			return nil
		}
		top := d.place
		for top.up.node.Role == manifest.Dependency {
			top = top.up
		}
		c.ignored = append(c.ignored, top.path)
		return nil
	}
	var st fsys.Stat
	for _, n := range d.changed {
		path := fsys.Join(d.path, n.Name)
		if c.live && d.lacks(n.Name) && c.slot.isWithheld(path) {
			continue
		}
		if d.lacks(n.Name) {
			st = fsys.Stat{}
		} else if err := c.tree.Stat(path, &st); err != nil {
			return err
		}
		if n.Role == manifest.Dependency && (st.Kind() == n.Kind || st.Kind() == fsys.Missing) {
			c.ignored = append(c.ignored, path)
			continue
		}
		if n.Role == manifest.Source && n.Folder == nil && (st.Kind() == fsys.File || st.Kind() == fsys.Link) {
			c.edits = append(c.edits, edit{path: path, repo: d.repo, old: n, kind: st.Kind(), perm: st.Perm()})
			continue
		}
		c.deleted(d.place, n)
		if st.Kind() != fsys.Missing {
			d.strays = append(d.strays, n.Name)
		}
	}
	if c.skipsNewFiles {
		return nil
	}
	return c.added(ctx, d.path, c.rulesAt(d.place), d.strays)
}

func (c *capture) deleted(at *place, n *manifest.Node) {
	if n.Role != manifest.Source {
		return
	}
	if n.Folder == nil {
		c.edits = append(c.edits, edit{path: fsys.Join(at.path, n.Name), repo: at.repo, old: n})
		return
	}
	below := at.into(n)
	for i := range n.Folder.Nodes {
		c.deleted(below, &n.Folder.Nodes[i])
	}
}

// rulesAt returns the base's ignore rules for a folder.
func (c *capture) rulesAt(at *place) *ignore.Folder {
	if c.rules[at] == nil {
		f := &ignore.Folder{Rules: at.node.Folder.Rules}
		if at.node.Folder.Repo == nil {
			f.Up = c.rulesAt(at.up)
			f.Path = fsys.Join(f.Up.Path, at.node.Name)
		}
		c.rules[at] = f
	}
	return c.rules[at]
}

// added sorts the names in a folder that the base does not have, and all below them.
func (c *capture) added(ctx context.Context, folder string, rules *ignore.Folder, names []string) error {
	var questions []ignore.Question
	var files []edit
	var st fsys.Stat
	for _, name := range names {
		path := fsys.Join(folder, name)
		err := c.tree.Stat(path, &st)
		switch {
		case fsys.TooLong(err):
			c.remarks.add("not in the patch, because their paths are too long", text.Line(path, 80))
		case err != nil:
			return passOver(c.live, err)
		case isGit(name):
			c.remarks.add("not in the patch, because they are new repositories' own folders", path)
		default:
			questions = append(questions, ignore.Question{Name: name, IsFolder: st.Kind() == fsys.Folder})
			files = append(files, edit{path: path, repo: c.judge.Repo, kind: st.Kind(), perm: st.Perm()})
		}
	}
	answers, err := c.judge.Ignored(ctx, rules, questions)
	for i := 0; err == nil && i < len(files); i++ {
		err = c.admit(ctx, &ignore.Folder{Up: rules, Path: fsys.Join(rules.Path, questions[i].Name)}, files[i], answers[i])
	}
	return err
}

// leftOut reports whether a new path stays out of the patch. ignored is what the base's rules say of it.
func (c *capture) leftOut(ctx context.Context, rules *ignore.Folder, e edit, ignored bool) (bool, error) {
	name := path.Base(e.path)
	never := e.kind == fsys.Folder && isMachineMade(c.tree, e.path) || ignored && isDependency(name, e.kind)
	if !ignored && !never {
		return false, nil
	}
	if err := e.repo.LoadIndex(); err != nil {
		return false, err
	}
	// A tracked path was only deleted, or left out of a sparse checkout.
	if tracks(e.repo.Index, rules.Path) {
		return false, nil
	}
	if never {
		return true, nil
	}
	unignored, err := c.wishes.unignored(ctx, rules.Up, ignore.Question{Name: name, IsFolder: e.kind == fsys.Folder})
	if err != nil || unignored {
		return false, err
	}
	forced, err := c.wishes.forced(rules.Path)
	if err != nil {
		return false, err
	}
	if !forced {
		c.hidden = append(c.hidden, e.path)
	} else if e.kind != fsys.Folder {
		c.forced = append(c.forced, e.path)
		c.remarks.add("in the patch although git ignores them, so committing them takes `git add -f`", e.path)
	}
	return !forced, nil
}

// admit takes in one new name of a folder. rules stands for that name, and has no rules of its own.
func (c *capture) admit(ctx context.Context, rules *ignore.Folder, e edit, ignored bool) error {
	if e.kind == fsys.Folder && !c.live {
		if err := unlockFolder(c.tree, e.path, e.perm); err != nil {
			return err
		}
	}
	leftOut, err := c.leftOut(ctx, rules, e, ignored)
	if err != nil {
		return err
	}
	switch {
	case leftOut:
		c.ignored = append(c.ignored, e.path)
	case e.kind == fsys.Missing:
		// It has gone from a live tree since its folder was listed.
	case e.kind == fsys.Special:
		c.remarks.add("not in the patch, because they are pipes, sockets or devices", e.path)
	case e.kind != fsys.Folder:
		c.edits = append(c.edits, e)
	default:
		dir, err := c.tree.Sub(e.path)
		if err != nil {
			return passOver(c.live, err)
		}
		names, err := dir.Names()
		dir.Close()
		if err != nil {
			return passOver(c.live, err)
		}
		return c.added(ctx, e.path, rules, names)
	}
	return nil
}
