package gitcopy

import (
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/repo/workspace/gitindex"
)

// largestGitFile bounds what is read of one file in a used .git.
const largestGitFile = 256 << 20

// Used is a private .git after a delegate has had it. Nothing in it is trusted: it is read as plain files, git never
// runs on it, no link leads out of it, and whatever is damaged counts as absent.
type Used struct {
	// Dir is the real path of the folder.
	Dir string

	root     *os.Root
	hashSize int
}

// OpenUsed opens the repository's .git in tree, which is a real path. It returns nil if that is no longer a folder.
func (r *Repo) OpenUsed(tree string) *Used {
	dir := filepath.Join(tree, r.Path, ".git")
	if !IsRealFolder(dir) {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	return &Used{Dir: dir, root: root, hashSize: r.HashSize}
}

// IsRealFolder reports whether an absolute path leads to a folder without passing through a link.
func IsRealFolder(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || resolved != dir {
		return false
	}
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

// Close lets go of the folder.
func (u *Used) Close() { _ = u.root.Close() }

// Text returns the content of a regular file, or nothing.
func (u *Used) Text(name string) string {
	file, err := u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestGitFile {
		return ""
	}
	data, _ := io.ReadAll(file)
	return string(data)
}

// Files lists the regular files at any depth below a folder.
func (u *Used) Files(folder string) []string {
	var names []string
	_ = fs.WalkDir(u.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// IsID reports whether s is an object's full name in hex.
func (u *Used) IsID(s string) bool {
	raw, err := hex.DecodeString(s)
	return err == nil && len(raw) == u.hashSize
}

// Refs maps the full name of each ref to the object that it names.
func (u *Used) Refs() map[string]string {
	refs := ParseRefs(u.Text("packed-refs"))
	for _, name := range u.Files("refs") {
		refs[name] = strings.TrimSpace(u.Text(name))
	}
	for name, id := range refs {
		if !u.IsID(id) {
			delete(refs, name)
		}
	}
	return refs
}

// ParseRefs reads the content of a packed-refs file.
func ParseRefs(packed string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(packed) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(name, "refs/") && path.Clean(name) == name {
			refs[name] = id
		}
	}
	return refs
}

// Head returns the commit that a HEAD file names, or nothing. refs is what Refs returned.
func (u *Used) Head(file string, refs map[string]string) string {
	head := strings.TrimSpace(u.Text(file))
	if u.IsID(head) {
		return head
	}
	return refs[strings.TrimPrefix(head, "ref: ")]
}

// Worktrees maps the name of each linked worktree to its folder, as the delegate saw and recorded it.
func (u *Used) Worktrees() map[string]string {
	folders := map[string]string{}
	for _, file := range u.Files("worktrees") {
		own := path.Dir(file)
		if path.Base(file) != "gitdir" || path.Dir(own) != "worktrees" {
			continue
		}
		pointer := strings.TrimSpace(u.Text(file))
		if !filepath.IsAbs(pointer) {
			pointer = filepath.Join(u.Dir, own, pointer)
		}
		folders[path.Base(own)] = filepath.Dir(pointer)
	}
	return folders
}

// Index returns the index, or an empty one.
func (u *Used) Index() *gitindex.Index {
	shared := func(name string) (string, error) { return u.Text(name), nil }
	index, err := gitindex.Parse(u.Text("index"), u.hashSize, shared)
	if err != nil {
		return &gitindex.Index{}
	}
	return index
}

// Fork makes a bare repository in dir that has the base's refs and can read its objects. Its settings are locum's own.
func (r *Repo) Fork(dir string) (*Repo, error) {
	files := map[string]string{"HEAD": unbornHead, "config": formatConfig(r.HashSize), "refs/": ""}
	if r.Head != "" {
		files["HEAD"] = r.Head + "\n"
	}
	for _, name := range []string{"packed-refs", "shallow", "info/exclude", "objects/info/alternates"} {
		files[name] = r.Files[name]
	}
	return &Repo{Facts: r.Facts, dir: dir}, writeFiles(dir, files)
}

// Identity is the environment under which git makes commits in locum's name.
func Identity() []string {
	return []string{
		"GIT_AUTHOR_NAME=" + authorName, "GIT_AUTHOR_EMAIL=" + authorEmail,
		"GIT_COMMITTER_NAME=" + authorName, "GIT_COMMITTER_EMAIL=" + authorEmail,
	}
}

// SharesHistory reports whether the work tree at other is a linked worktree of the repository that Read found.
func (r *Repo) SharesHistory(other Location) bool {
	return other.GitDir != other.Common && other.Common == r.from.Common
}
