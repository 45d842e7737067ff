package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

const ownerRead = 0o400

func modeOf(kind fsys.Kind, perm uint16) patch.Mode {
	switch {
	case kind == fsys.Link:
		return patch.Symlink
	case perm&0o100 != 0:
		return patch.Executable
	}
	return patch.Regular
}

// read hands use the content of a file in the tree, as the project would hold it.
func (r relocation) read(dir fsys.Dir, name string, kind fsys.Kind, use func(size int64, content io.Reader) error) error {
	if kind == fsys.Link {
		target, err := dir.Readlink(name)
		if err != nil {
			return err
		}
		target = r.reversed().link(target)
		return use(int64(len(target)), strings.NewReader(target))
	}
	f, err := dir.Read(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f.Stat.Size, f)
}

// write is the reverse of read.
func (r relocation) write(dir fsys.Dir, name string, mode patch.Mode, perm uint16, content io.Reader) error {
	if mode != patch.Symlink {
		return dir.Write(name, perm, content)
	}
	target, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return dir.Symlink(r.link(string(target)), name)
}

// hash returns the blob name of a file in the tree.
func (r relocation) hash(repo *gitcopy.Repo, dir fsys.Dir, name string, kind fsys.Kind) (oid string, err error) {
	err = r.read(dir, name, kind, func(size int64, content io.Reader) error {
		h := repo.NewBlobHash(size)
		_, err := fsys.Pour(h, content)
		oid = string(h.Sum(nil))
		return err
	})
	return oid, err
}

// copier copies live files into the tree.
type copier struct {
	live    fsys.Dir
	start   time.Time
	moved   relocation
	remarks *remarks
	cloner  fsys.Cloner
	// disturbed is nil when it does not matter whether the project changes meanwhile.
	disturbed *disturbances
}

// copy copies the file for n, and records what it copied.
func (c *copier) copy(to fsys.Dir, at *place, n *manifest.Node) (err error) {
	path := fsys.Join(at.path, n.Name)
	n.OID = ""
	if n.Kind == fsys.Link {
		err = c.link(path, to, n)
	} else {
		err = c.file(path, to, at, n)
	}
	if c.disturbed != nil && n.Role == manifest.Source {
		c.checkUndisturbed(path)
	}
	if err == nil && n.Role == manifest.Source && n.OID == "" {
		n.OID, err = c.moved.hash(at.repo, to, n.Name, n.Kind)
	}
	return err
}

// checkUndisturbed notes it if a file that has just been copied was written or removed since the pass began.
func (c *copier) checkUndisturbed(path string) {
	var st fsys.Stat
	if c.live.Stat(path, &st) == nil && (st.Kind() == fsys.Missing || c.disturbed.isNewer(&st)) {
		c.disturbed.file(path)
	}
}

// excuse turns a live file that has just gone, or may not be read, into errOmit.
func (c *copier) excuse(path string, err error) error {
	if errors.Is(err, fs.ErrPermission) {
		c.remarks.add(leftOutUnreadable, path)
	} else if !fsys.Gone(err) {
		return err
	}
	return errOmit
}

func (c *copier) link(path string, to fsys.Dir, n *manifest.Node) error {
	var st fsys.Stat
	if err := c.live.Stat(path, &st); err != nil || st.Kind() != fsys.Link {
		return c.excuse(path, cmp.Or(err, errOmit))
	}
	target, err := c.live.Readlink(path)
	if err != nil {
		return c.excuse(path, err)
	}
	n.Live = st.StampBefore(c.start)
	return to.Symlink(c.moved.link(target), n.Name)
}

func (c *copier) file(path string, to fsys.Dir, at *place, n *manifest.Node) error {
	src, err := c.live.Read(path)
	if err != nil {
		return c.excuse(path, err)
	}
	defer src.Close()
	size := src.Stat.Size
	n.Live, n.Perm = src.Stat.StampBefore(c.start), src.Stat.Perm()|ownerRead
	switch {
	case n.Role == manifest.Dependency && c.moved.covers(at.path, n.Name, size):
		data, err := io.ReadAll(src)
		if err != nil {
			return err
		}
		return to.Write(n.Name, n.Perm, bytes.NewReader(c.moved.text(data)))
	case n.Role == manifest.Dependency:
		return c.dependency(src, to, at, n)
	case c.cloner.Clone(src, to, n.Name, n.Perm):
		return nil
	}
	h, rest := at.repo.NewBlobHash(size), &io.LimitedReader{R: src, N: size}
	err = to.Write(n.Name, n.Perm, io.TeeReader(rest, h))
	if rest.N == 0 { // otherwise the file shrank meanwhile, and the copy must be hashed
		n.OID = string(h.Sum(nil))
	}
	return err
}

// dependency copies an installed file as it is. A Python package's source also keeps its mtime, by which its bytecode knows it.
func (c *copier) dependency(src *fsys.Reader, to fsys.Dir, at *place, n *manifest.Node) error {
	if !c.cloner.Clone(src, to, n.Name, n.Perm) {
		if err := to.Write(n.Name, n.Perm, src); err != nil {
			return err
		}
	}
	if strings.HasSuffix(n.Name, ".py") && isInPythonPackages(at.path) {
		return to.SetTime(n.Name, src.Stat.Mtim.Nano())
	}
	return nil
}
