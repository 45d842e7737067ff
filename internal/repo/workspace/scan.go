package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/repo/workspace/ignore"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// scan brings a manifest up to date with the live project. It clears the Copy stamp of all that must be copied again.
type scan struct {
	slot      *Slot
	live      fsys.Dir
	clock     fsys.Clock
	start     time.Time
	includes  includes
	remarks   *remarks
	disturbed *disturbances
	borrowed  atomic.Int64
}

// region is how the untracked names in a folder are judged.
type region uint8

const (
	inSource     region = iota // by the ignore rules
	inVendored                 // likewise, but what is ignored is a dependency
	inIncluded                 // likewise, and so on in every folder below
	inDependency               // all come in
	inSearch                   // only those that are included come in
)

// visit is a live folder that waits to be scanned.
type visit struct {
	path    string
	node    *manifest.Node
	up      *manifest.Node
	region  region
	tracked gitindex.Span
	rules   *ignore.Folder
	// newRules means that the verdicts in the manifest were given under other rules.
	newRules bool
	// nested is set once the folder turns out to be the top of a repository.
	nested gitcopy.Location
}

// repoScan is the scan of one repository's files.
type repoScan struct {
	*scan
	repo  *gitcopy.Repo
	judge ignore.Judge

	mu       sync.Mutex
	nested   []visit
	searched []visit
}

const leftOutUnreadable = "not in the workspace, because they cannot be read"

// project scans the project and every repository in it.
func (s *scan) project(ctx context.Context, top *manifest.Node, root *gitcopy.Repo) error {
	nested, err := s.repository(ctx, visit{node: top}, root)
	if err != nil {
		return err
	}
	const atOnce = 4
	return fsys.Spread(ctx, min(atOnce, len(nested)), nested, func(v visit) ([]visit, error) {
		repo, err := gitcopy.Read(ctx, s.slot.path(storeName), v.path, v.nested)
		if err != nil {
			return nil, err
		}
		return s.repository(ctx, v, repo)
	})
}

// repository scans the work tree at v, and returns the repositories nested in it.
func (s *scan) repository(ctx context.Context, v visit, repo *gitcopy.Repo) ([]visit, error) {
	var borrowErr error
	var borrowing sync.WaitGroup
	borrowing.Go(func() {
		var size int64
		size, borrowErr = repo.Borrow(ctx)
		s.borrowed.Add(size)
	})
	r := &repoScan{scan: s, repo: repo, judge: ignore.Judge{Repo: repo, Scratch: s.slot.path(scratchName)}}
	defer r.judge.Close()
	old := v.node.Folder.Repo
	v.newRules = old == nil || old.Excludes != repo.Excludes || old.IgnoreCase != repo.IgnoreCase
	v.node.Folder.Repo, v.tracked, v.rules, v.region = repo, repo.Index.All(), &ignore.Folder{}, inSource
	err := fsys.Spread(ctx, fsys.Workers(), []visit{v}, func(v visit) ([]visit, error) { return r.folder(ctx, v) })
	borrowing.Wait()
	for _, v := range slices.Backward(r.searched) { // inner folders come last
		if f := v.node.Folder; f != nil && !slices.ContainsFunc(f.Nodes, func(n manifest.Node) bool { return n.Role != manifest.Omitted }) {
			omit(v.up, v.node)
		}
	}
	return r.nested, cmp.Or(err, borrowErr)
}

// omit leaves n out of the workspace. up is its folder.
func omit(up, n *manifest.Node) {
	if n.Role != manifest.Omitted {
		atomic.StoreUint64((*uint64)(&up.Copy), 0) // two of its subfolders may get here at once
	}
	n.Role, n.Folder, n.Live, n.Copy, n.OID = manifest.Omitted, nil, 0, 0, ""
}

// folder scans one folder and returns its subfolders.
func (r *repoScan) folder(ctx context.Context, v visit) ([]visit, error) {
	dir, err := r.live.Sub(v.path)
	if err != nil {
		return nil, r.excuse(v, err)
	}
	defer dir.Close()
	relisted, err := r.list(dir, v.node)
	if err != nil {
		return nil, r.excuse(v, err)
	}
	if v.region < inDependency && r.isNested(dir, &v) {
		return nil, nil
	}
	if err := r.examine(dir, v, relisted); err != nil {
		return nil, r.excuse(v, err)
	}
	if v.region < inDependency {
		if err := cmp.Or(r.readRules(ctx, dir, &v), r.ask(ctx, v)); err != nil {
			return nil, err
		}
	}
	return r.assign(dir, v), nil
}

// excuse leaves out a folder that has just gone or may not be read, and passes any other error on.
func (r *repoScan) excuse(v visit, err error) error {
	denied := errors.Is(err, fs.ErrPermission)
	if v.up == nil || !denied && !fsys.Gone(err) {
		return err
	}
	if denied {
		r.remarks.add(leftOutUnreadable, v.path)
	} else if v.node.Role == manifest.Source {
		r.disturbed.file(v.path)
	}
	omit(v.up, v.node)
	return nil
}

// list updates a folder's names, unless its stamp shows that they are the same.
func (r *repoScan) list(dir fsys.Dir, n *manifest.Node) (relisted bool, err error) {
	var st, after fsys.Stat
	if err := dir.Stat("", &st); err != nil || r.clock.Unchanged(&st, n.Live) {
		return false, err
	}
	names, err := dir.Names()
	if n.Role == manifest.Source && dir.Stat("", &after) == nil {
		r.disturbed.folder(&after)
	}
	n.Folder.Relist(names)
	n.Live, n.Copy = st.StampBefore(r.start), 0
	return true, err
}

// isNested sets a folder aside if it is the top of another repository, and leaves out another worktree of this one.
func (r *repoScan) isNested(dir fsys.Dir, v *visit) bool {
	f := v.node.Folder
	if f.Repo == r.repo {
		return false
	}
	if v.tracked.Empty() && f.Find(gitName) != nil {
		if at, _ := gitcopy.Locate(dir.Path("")); at.GitDir != "" { // as to git, a broken one is a plain folder
			if r.repo.SharesHistory(at) {
				omit(v.up, v.node)
				return true
			}
			v.nested, v.node.Live = at, 0 // the second visit must examine every name
			r.mu.Lock()
			defer r.mu.Unlock()
			r.nested = append(r.nested, *v)
			return true
		}
	}
	if f.Repo != nil {
		f.Repo, v.node.Copy, v.newRules = nil, 0, true
	}
	return false
}

// examine finds each name's kind and index entry, and whether its copy is out of date.
func (r *repoScan) examine(dir fsys.Dir, v visit, relisted bool) error {
	var st fsys.Stat
	for i := range v.node.Folder.Nodes {
		n := &v.node.Folder.Nodes[i]
		n.Entry, n.Vouched = uint32(v.tracked.Find(n.Name, int(n.Entry)-1)+1), false
		if !relisted && (n.Kind == fsys.Folder || n.Role == manifest.Omitted && n.Entry == 0) {
			continue // its kind cannot have changed, and nothing else matters yet
		}
		if err := dir.Stat(n.Name, &st); err != nil {
			return err
		}
		if st.Kind() == fsys.Missing && n.Role == manifest.Source {
			r.disturbed.file(fsys.Join(v.path, n.Name))
		}
		if st.Kind() != n.Kind {
			omit(v.node, n)
			n.Kind, n.Verdict = st.Kind(), manifest.Unasked
		}
		if n.Kind != fsys.Folder && st.Stamp() != n.Live {
			n.Copy = 0
		}
		n.Vouched = n.Entry != 0 && r.repo.Vouches(&r.repo.Index.Entries[n.Entry-1], &st)
	}
	return nil
}
