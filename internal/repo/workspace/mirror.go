package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// MirrorOptions adjust a snapshot.
type MirrorOptions struct {
	// Include names ignored paths or globs, relative to the project's root, to bring in as dependencies.
	Include []string
	// SkipIncludeFile leaves out what the project's own .worktreeinclude asks for.
	SkipIncludeFile bool
	// Relocated is true when processes see the tree at its own path and not at the project's,
	// so the project's path is rewritten in dependency text files and absolute links.
	Relocated bool
	// Rewind, if it names a commit, takes the changes since then out of the base. Under is laid on what remains.
	Rewind Rewind
	// Under holds patches that become part of the base, in order. A clash gives *patch.ConflictError.
	Under []*patch.Patch
	// Progress, if set, hears now and then how many files of a long copy are done.
	Progress func(done, total int)
}

// Snapshot describes the base that Mirror made.
type Snapshot struct {
	Head string // empty without a commit
	// Read holds paths outside Tree that its private .git needs to read. They must never be writable.
	Read     []string
	Warnings []string
	// RewoundTo is the commit of MirrorOptions.Rewind. Rewound leads from the base back to the project, if it was kept.
	RewoundTo string
	Rewound   *patch.Patch
}

// Mirror makes the tree equal to the project as it is now, with dependencies and a private .git. That is the base.
func (s *Slot) Mirror(ctx context.Context, p Project, o MirrorOptions) (Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	s.wasReset = false
	m := &mirror{slot: s, options: o}
	if err := m.run(ctx, p); err != nil {
		return Snapshot{}, s.explain("copy the project", err)
	}
	s.base = m.base
	return Snapshot{
		Head: m.base.Top.Folder.Repo.Head, Read: []string{s.path(storeName)}, Warnings: m.remarks.warnings(),
		RewoundTo: o.Rewind.Commit, Rewound: m.rewound,
	}, nil
}

// mirror is one call of Mirror.
type mirror struct {
	copier
	slot    *Slot
	options MirrorOptions
	tree    fsys.Dir
	base    *manifest.Manifest
	size    atomic.Int64
	rewound *patch.Patch
}

// disown notes that the slot holds no base, and empties its scratch folder.
func (s *Slot) disown() error {
	scratch := s.path(scratchName)
	return errors.Join(s.note(readyName, ""), s.note(admittedName, ""), os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700))
}

func (m *mirror) run(ctx context.Context, p Project) (err error) {
	s := m.slot
	if err := s.disown(); err != nil {
		return err
	}
	if err := dirs.Remove(s.path(withheldName)); err != nil {
		return err
	}
	if m.live, err = fsys.Open(p.Root); err != nil {
		return err
	}
	defer m.live.Close()
	if err := s.surround(p.Root, m.options.Relocated); err != nil {
		return err
	}
	if m.tree, err = s.openTree(); err != nil {
		return err
	}
	defer m.tree.Close()
	if err := m.copySteadily(ctx, p); err != nil {
		return err
	}
	if m.options.Rewind.Commit != "" {
		if err := m.rewind(ctx); err != nil {
			return fmt.Errorf("go back to the merge base: %w", err)
		}
	}
	for _, under := range m.options.Under {
		if err := m.absorb(ctx, under); err != nil {
			return err
		}
	}
	if !m.base.Top.Folder.Repo.Real() {
		if err := m.found(ctx); err != nil {
			return err
		}
	}
	return m.finish()
}

// copyOnce makes the manifest and then the tree agree with the project.
func (m *mirror) copyOnce(ctx context.Context, p Project) error {
	if err := m.scan(ctx, p); err != nil {
		return err
	}
	m.moved = m.slot.relocation(m.base)
	r := repair{tree: m.tree, workers: fsys.Workers(), write: m.write, settled: m.settled, progress: progress{report: m.options.Progress}}
	_, err := r.run(ctx, m.base)
	return err
}

// scan brings the last manifest up to date with the project.
func (m *mirror) scan(ctx context.Context, p Project) error {
	s := m.slot
	included, includeErr := readIncludes(m.live, m.options)
	at, err := gitcopy.Locate(p.Root)
	if err := cmp.Or(includeErr, err); err != nil {
		return err
	}
	var root *gitcopy.Repo
	var reading errgroup.Group
	reading.Go(func() (err error) {
		root, err = gitcopy.Read(ctx, s.path(storeName), "", at)
		return err
	})
	if m.base == nil {
		m.base, err = manifest.Load(s.path(manifestName), s.path(storeName))
	}
	if err != nil || m.base.Root != p.Root || m.base.Relocated != m.options.Relocated { // then everything is copied again
		top := manifest.Node{Kind: fsys.Folder, Role: manifest.Source, Folder: &manifest.Folder{}}
		m.base = &manifest.Manifest{Root: p.Root, Relocated: m.options.Relocated, Top: top}
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	sc := &scan{slot: s, live: m.live, clock: m.live.Clock(), start: m.start, includes: included, remarks: m.remarks, disturbed: m.disturbed}
	if err := sc.project(ctx, &m.base.Top, root); err != nil {
		return err
	}
	m.size.Store(sc.borrowed.Load())
	for _, p := range included {
		if p.given != "" && !p.used.Load() {
			m.remarks.add("nothing to include matches", p.given)
		}
	}
	if n, _ := m.base.Top.Nearest(p.Sub); n.Role != manifest.Source {
		return fmt.Errorf("%s is ignored by git or holds dependencies, so no change in it could be delivered: go to %s, or run `git init` here",
			text.Name(p.Sub), text.Name(p.Root))
	}
	return nil
}

func (m *mirror) write(to fsys.Dir, at *place, n *manifest.Node) error {
	if err := m.copy(to, at, n); err != nil {
		return err
	}
	var age time.Duration
	switch {
	case n.Vouched && at.repo.Filtered() && entryOf(at.repo, n).OID != n.OID:
		// git reads again a file from the same second as its index, and without the filter would call it modified.
		age = time.Second
	case n.Role == manifest.Source && n.Entry == 0 && looksBuilt(n.Name, modeOf(n.Kind, n.Perm)):
		if isCompiled(to, n.Name) {
			return to.SetTime(n.Name, longAgo())
		}
		// It may be out of date, so it must not look newer than the sources that are copied with it.
		age = fsys.ClockLag
	default:
		return nil
	}
	return to.SetTime(n.Name, m.start.Add(-age).UnixNano())
}

// entryOf returns a node's entry in the base's index, or nil if there is none that names content.
func entryOf(repo *gitcopy.Repo, n *manifest.Node) *gitindex.Entry {
	if n.Entry == 0 || !repo.Index.Entries[n.Entry-1].Staged() {
		return nil
	}
	return &repo.Index.Entries[n.Entry-1]
}

// markClean puts a file's status into the private index if it is unmodified, so that git need not read it.
func markClean(_ fsys.Dir, at *place, n *manifest.Node, st *fsys.Stat) error {
	if e := entryOf(at.repo, n); e != nil && (n.Vouched || e.OID == n.OID) {
		e.SetStat(st)
	}
	return nil
}

// settled accounts for a file of the base, and makes sure that its content can be had once the delegate has changed it.
func (m *mirror) settled(dir fsys.Dir, at *place, n *manifest.Node, st *fsys.Stat) error {
	size := st.Blocks * 512
	var err error
	n.Filtered = ""
	if e := entryOf(at.repo, n); n.Role == manifest.Source && (e == nil || e.OID != n.OID) {
		if size *= 2; n.Vouched && at.repo.Filtered() {
			n.Filtered = e.OID
		}
		if at.repo.Need(n.OID) {
			err = m.moved.read(dir, n.Name, n.Kind, func(size int64, content io.Reader) error { return at.repo.Save(n.OID, size, content) })
		}
	}
	m.size.Add(size)
	return cmp.Or(err, markClean(dir, at, n, st))
}

// found gives a folder that is no repository a first commit, so that git diff and git stash work in the tree.
func (m *mirror) found(ctx context.Context) (err error) {
	type file struct {
		path string
		node *manifest.Node
	}
	var files []file
	m.base.Top.Walk("", func(path string, n *manifest.Node) bool {
		if n.Role == manifest.Source && n.Folder == nil {
			files = append(files, file{path, n})
		}
		return n.Role == manifest.Source && (path == "" || n.Folder == nil || n.Folder.Repo == nil)
	})
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	entries := make([]gitindex.Entry, len(files))
	var st fsys.Stat
	for i, f := range files {
		if err := m.tree.Stat(f.path, &st); err != nil {
			return err
		}
		entries[i] = gitindex.NewEntry(f.path, f.node.OID, uint32(modeOf(f.node.Kind, f.node.Perm)))
		entries[i].SetStat(&st)
		f.node.Entry = uint32(i + 1)
	}
	return m.base.Top.Folder.Repo.Found(ctx, entries)
}

// finish writes each private .git and the manifest, and only then calls the base ready.
func (m *mirror) finish() error {
	s, repos := m.slot, m.base.Top.Repos()
	var group errgroup.Group
	group.SetLimit(2 + fsys.Workers())
	group.Go(func() error { return m.base.Save(s.path(manifestName)) })
	group.Go(func() error { return fsys.Tick(s.Lock) })
	used := map[string]bool{}
	for _, repo := range repos {
		used[repo.Name()] = true
		group.Go(func() error { return cmp.Or(repo.Install(s.Tree, true), repo.Sweep()) })
	}
	stored, err := os.ReadDir(s.path(storeName))
	for _, entry := range stored {
		if !used[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(s.path(storeName+"/"+entry.Name())))
		}
	}
	if err := cmp.Or(group.Wait(), err, s.note(sizeName, strconv.FormatInt(m.size.Load(), 10))); err != nil {
		return err
	}
	return s.note(readyName, "yes")
}
