package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// repair makes the tree equal to a manifest. Mirror and Reset differ only in where a file's content comes from.
type repair struct {
	tree    fsys.Dir
	workers int
	// write makes the file for n, whose name is free. errOmit leaves it out.
	write func(to fsys.Dir, at *place, n *manifest.Node) error
	// settled hears of each file once it is right.
	settled func(dir fsys.Dir, at *place, n *manifest.Node, st *fsys.Stat) error
	// coming, if set, is a patch that is about to be written, so its files need no repair.
	coming *patch.Patch
	// known, if set, is how the tree differs, which spares a survey. settled then hears only of the files that are written.
	known    *findings
	progress progress
}

var errOmit = errors.New("the file is left out")

// run repairs the tree, and reports whether it changed any file's stamp in the manifest.
func (r *repair) run(ctx context.Context, m *manifest.Manifest) (changed bool, err error) {
	drifts, err := r.findDrifts(ctx, m)
	if err != nil {
		return false, err
	}
	for i := range drifts {
		d := &drifts[i]
		if r.coming != nil {
			d.changed = slices.DeleteFunc(d.changed, func(n *manifest.Node) bool {
				_, replaced := r.coming.Find(fsys.Join(d.path, n.Name))
				return replaced && n.Folder == nil
			})
		}
		for _, n := range d.changed {
			changed = true
			r.progress.total += countFiles(n)
		}
	}
	r.progress.last = time.Now()
	return changed, fsys.Spread(ctx, r.workers, drifts, func(d drift) ([]drift, error) { return r.folder(ctx, d) })
}

func (r *repair) findDrifts(ctx context.Context, m *manifest.Manifest) ([]drift, error) {
	if r.known != nil {
		return r.known.drifts, nil
	}
	return (&survey{tree: r.tree, intact: r.settled}).run(ctx, m)
}

func countFiles(n *manifest.Node) (count int) {
	if n.Role == manifest.Omitted {
		return 0
	}
	if n.Folder == nil {
		return 1
	}
	for i := range n.Folder.Nodes {
		count += countFiles(&n.Folder.Nodes[i])
	}
	return count
}

// folder repairs one folder, and returns the subfolders that it had to make.
func (r *repair) folder(ctx context.Context, d drift) (made []drift, err error) {
	dir, err := r.tree.Sub(d.path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	for _, name := range d.strays {
		if err := dir.Remove(name); err != nil {
			return nil, err
		}
	}
	var st fsys.Stat
	for _, n := range d.changed {
		if err = context.Cause(ctx); err == nil && !d.fresh {
			err = dir.Remove(n.Name)
		}
		if err == nil && n.Kind == fsys.Folder {
			err = dir.Mkdir(n.Name)
			made = append(made, emptied(d.into(n)))
		} else if err == nil {
			err = r.file(dir, d.place, n, &st)
		}
		if err != nil {
			return nil, err
		}
	}
	err = dir.Stat("", &st)
	d.node.Copy = st.Stamp()
	return made, err
}

// emptied returns the drift of a folder that has nothing in it.
func emptied(at *place) drift {
	d, nodes := drift{place: at, fresh: true}, at.node.Folder.Nodes
	for i := range nodes {
		if nodes[i].Role != manifest.Omitted {
			d.changed = append(d.changed, &nodes[i])
		}
	}
	return d
}

func (r *repair) file(dir fsys.Dir, at *place, n *manifest.Node, st *fsys.Stat) error {
	defer r.progress.step()
	err := r.write(dir, at, n)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w; if two names differ only in case, set LOCUM_HOME to a disk that tells them apart", err)
	}
	if errors.Is(err, errOmit) {
		omit(at.node, n)
		return nil
	}
	if err := cmp.Or(err, dir.Stat(n.Name, st)); err != nil {
		return err
	}
	n.Copy = st.Stamp()
	return r.settled(dir, at, n, st)
}

// progress reports on a copy that takes long.
type progress struct {
	report      func(done, total int)
	mu          sync.Mutex
	done, total int
	last        time.Time
	reported    bool
}

func (p *progress) step() {
	if p.report == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if time.Since(p.last) > 100*time.Millisecond || p.reported && p.done == p.total {
		p.last, p.reported = time.Now(), true
		p.report(p.done, p.total)
	}
}
