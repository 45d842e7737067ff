package workspace

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// Rewind asks for a base whose sources are those of an earlier commit. Dependencies and the private .git stay the project's,
// except that a submodule is on the commit that was pinned then.
type Rewind struct {
	// Commit is a full name, in hex.
	Commit string
	// PatchDir is the folder that keeps the changes that were taken out. If it is empty, they are not kept.
	PatchDir string
}

// rewind stores how the copied project differs from the commit, and then takes those changes out of the base.
func (m *mirror) rewind(ctx context.Context) error {
	scratch := filepath.Join(m.slot.path(scratchName), "rewind")
	defer os.RemoveAll(scratch)
	dir := m.options.Rewind.PatchDir
	if dir == "" {
		dir = filepath.Join(scratch, "patch")
	}
	builder, err := patch.NewBuilder(dir)
	if err != nil {
		return fmt.Errorf("start the patch: %w", err)
	}
	r := &rewinder{mirror: m, builder: builder, scratch: scratch}
	defer r.blobs.Close()
	if err := r.collect(ctx, &m.base.Top, m.options.Rewind.Commit); err != nil {
		return err
	}
	slices.SortFunc(builder.Pins, func(a, b record.Pin) int { return strings.Compare(a.Path, b.Path) })
	changes, err := builder.Finish(ctx, r.changes)
	if err != nil {
		return err
	}
	if m.options.Rewind.PatchDir != "" {
		m.rewound = changes
	}
	return m.absorb(ctx, changes.Reversed())
}

// rewinder gathers the changes of a project and its submodules.
type rewinder struct {
	*mirror
	builder *patch.Builder
	blobs   gitcopy.Blobs
	scratch string
	changes []patch.Change
}

// collect adds the changes since a commit in the repository at top, and in the submodules that the commit has.
func (r *rewinder) collect(ctx context.Context, top *manifest.Node, commit string) error {
	repo := top.Folder.Repo
	files, submodules, err := committed(ctx, repo, commit)
	if err != nil {
		return fmt.Errorf("list the files of %s: %w", filepath.Join(r.base.Root, repo.Path), err)
	}
	if err := r.collectFiles(ctx, repo, commit, differences(top, files)); err != nil {
		return err
	}
	for path, pinned := range submodules {
		n, exact := top.Nearest(path)
		if !exact || n.Folder == nil || n.Folder.Repo == nil {
			// A submodule that is not checked out has no files on either side.
			r.collectAbsentPin(repo, path, pinned)
			continue
		}
		if err := n.Folder.Repo.Git("cat-file", "-e", pinned).Run(ctx); err != nil {
			return fmt.Errorf("the submodule %s lacks its earlier commit: run \"git fetch origin %s\" in it", path, pinned)
		}
		if err := r.collect(ctx, n, pinned); err != nil {
			return err
		}
		r.collectPin(n.Folder.Repo, pinned)
	}
	return nil
}

// collectPin adds the move of a submodule that has left its earlier commit, and puts the base's copy back on that.
func (r *rewinder) collectPin(submodule *gitcopy.Repo, earlier string) {
	if submodule.Head == "" || submodule.Head == earlier {
		return
	}
	r.builder.Pins = append(r.builder.Pins, record.Pin{Path: submodule.Path, Old: earlier, New: submodule.Head})
	submodule.Detach(earlier)
}

// collectAbsentPin adds the move of a submodule that is not checked out, as the index of the outer repository has it.
func (r *rewinder) collectAbsentPin(outer *gitcopy.Repo, path, earlier string) {
	i := outer.Index.All().Find(path, -1)
	if i < 0 || outer.Index.Entries[i].Mode() != submoduleMode {
		return
	}
	pin := record.Pin{Path: fsys.Join(outer.Path, path), Old: earlier, New: hex.EncodeToString([]byte(outer.Index.Entries[i].OID))}
	if pin.New != pin.Old {
		r.builder.Pins = append(r.builder.Pins, pin)
	}
}

// collectFiles stores both versions of each path. The earlier one is stored as a checkout would write it,
// so that it has the same line ends as the user's file.
func (r *rewinder) collectFiles(ctx context.Context, repo *gitcopy.Repo, commit string, pairs map[string][2]blob) error {
	var wanted []git.File
	for path, pair := range pairs {
		if old := pair[0]; old.isFile() {
			wanted = append(wanted, git.File{Path: path, Object: fmt.Sprintf("%x", old.oid)})
		}
	}
	dir := filepath.Join(r.scratch, repo.Name())
	unfiltered, err := git.Export(ctx, filepath.Join(r.base.Root, repo.Path), commit, wanted, dir)
	if err != nil {
		return fmt.Errorf("write out the earlier files: %w", err)
	}
	for _, path := range unfiltered {
		r.remarks.add("the base has these as git stores them, because locum runs no filter", fsys.Join(repo.Path, path))
	}
	for path, pair := range pairs {
		change := patch.Change{Path: fsys.Join(repo.Path, path)}
		if old := pair[0]; old.isFile() {
			change.Old, err = r.storeFile(filepath.Join(dir, path), old.mode)
		} else {
			change.Old, err = r.storeVersion(ctx, repo, old)
		}
		if err != nil {
			return fmt.Errorf("read the earlier %q: %w", change.Path, err)
		}
		change.New, err = r.storeVersion(ctx, repo, pair[1])
		if err != nil {
			return fmt.Errorf("read %q: %w", change.Path, err)
		}
		r.changes = append(r.changes, change)
	}
	return nil
}

func (b blob) isFile() bool { return b.oid != "" && b.mode != patch.Symlink }

// storeVersion stores a blob. A file that does not exist in that version gives no image.
func (r *rewinder) storeVersion(ctx context.Context, repo *gitcopy.Repo, version blob) (image *patch.Image, err error) {
	if version.oid != "" {
		image, err = storeBlob(ctx, r.builder, &r.blobs, repo, version.oid, version.mode)
	}
	return image, err
}

func (r *rewinder) storeFile(path string, mode patch.Mode) (*patch.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.builder.Store(mode, file)
}
