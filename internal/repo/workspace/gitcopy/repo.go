// Package gitcopy keeps what a workspace needs of one repository: its objects, out of the delegate's reach,
// and the makings of a private .git.
package gitcopy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/util/text"
)

// Facts are what must be remembered of a repository.
type Facts struct {
	// Path is the work tree's top, relative to the project's root.
	Path string
	// Head is the commit in hex, empty without one.
	Head string
	// Excludes holds the ignore rules that are in no .gitignore.
	Excludes string
	HashSize int
	// IgnoreCase and IgnoreMode say that the repository's file system cannot be trusted with either.
	IgnoreCase, IgnoreMode bool
	// Files are the private .git's files, but for the index.
	Files map[string]string
}

// Repo is a workspace's copy of one repository. Its folder is a bare repository that only locum writes.
type Repo struct {
	Facts
	// Index is the base's index. It is nil until Read or LoadIndex.
	Index *gitindex.Index

	dir string
	// The rest is only set by Read.
	from         Location
	indexWritten int64
	filtered     bool
	mu           sync.Mutex
	// saved holds the hex names of the objects that are locum's own, and whether the base needs each.
	saved map[string]bool
}

// Open returns the copy that is kept in store, a folder shared by a workspace's repositories.
func Open(store string, f Facts) *Repo {
	id := sha256.Sum256([]byte(strconv.Itoa(f.HashSize) + f.Path))
	return &Repo{Facts: f, dir: filepath.Join(store, hex.EncodeToString(id[:8]))}
}

// Name returns the name of the copy's folder in the store.
func (r *Repo) Name() string { return filepath.Base(r.dir) }

// Git returns a command on the copy, which no one's configuration reaches.
func (r *Repo) Git(args ...string) git.Command {
	return git.Command{Dir: r.dir, Args: args, Env: []string{
		"GIT_DIR=" + r.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=0",
		"GIT_CONFIG_PARAMETERS=", "GIT_FLUSH=1", "GIT_LITERAL_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0",
		"GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0",
	}}
}

// git runs a command on the user's repository. Only commands that start no other program may be given.
func (l Location) git(ctx context.Context, args ...string) (string, error) {
	if l.GitDir != "" {
		args = append([]string{"--git-dir=" + l.GitDir}, args...)
	}
	// Without paranoia a broken ref is passed over, as git status would.
	out, err := git.Command{Dir: l.Top, Args: args, Env: []string{"GIT_REF_PARANOIA=0"}}.Output(ctx)
	return string(out), err
}

// Read takes the repository's settings, refs and index as they are now. Borrow must follow.
func Read(ctx context.Context, store, path string, from Location) (*Repo, error) {
	var (
		group  errgroup.Group
		config settings
		refs   string
	)
	group.Go(func() (err error) {
		config, err = readSettings(ctx, from)
		return err
	})
	if from.GitDir != "" {
		group.Go(func() (err error) {
			refs, err = from.git(ctx, "show-ref", "--head")
			if failed, ok := errors.AsType[*git.Error](err); ok && failed.ExitCode == 1 {
				return nil // no refs yet
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read the repository at %s: %w", text.Name(from.Top), err)
	}
	r := Open(store, Facts{
		Path: path, HashSize: config.hashSize(), Excludes: config.excludes(from),
		IgnoreCase: config.is("core.ignorecase", true), IgnoreMode: config.is("core.filemode", false),
	})
	r.from = from
	r.filtered = len(config.filters()) > 0
	r.describe(config, refs)
	// The index comes after git, whose start a large one would hold up where processors are few.
	if err := r.takeIndex(); err != nil {
		return nil, fmt.Errorf("read the git index of %s: %w; see whether `git status` works there", text.Name(from.Top), err)
	}
	r.listSaved()
	return r, writeFiles(r.dir, map[string]string{"HEAD": unbornHead, "config": formatConfig(r.HashSize), "refs/": "", "objects/": ""})
}

// takeIndex reads the user's index. A plain folder, or a repository without one, gets an empty index.
func (r *Repo) takeIndex() error {
	if !r.Real() {
		return r.parseIndex("", "")
	}
	data, written, err := readIndex(filepath.Join(r.from.GitDir, "index"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.indexWritten = written
	return r.parseIndex(data, r.from.GitDir)
}

func readIndex(path string) (data string, written int64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", 0, err
	}
	var b strings.Builder
	b.Grow(int(info.Size()))
	_, err = fsys.Pour(&b, struct{ fs.File }{f}) // hides WriteTo, which would bring a small buffer of its own
	return b.String(), info.ModTime().UnixNano(), err
}

func (r *Repo) parseIndex(data, gitDir string) (err error) {
	if data == "" {
		r.Index = &gitindex.Index{}
		return nil
	}
	r.Index, err = gitindex.Parse(data, r.HashSize, func(name string) (string, error) {
		shared, _, err := readIndex(filepath.Join(gitDir, name))
		return shared, err
	})
	return err
}

// LoadIndex reads the base's index back, unless it is there already.
func (r *Repo) LoadIndex() error {
	if r.Index != nil {
		return nil
	}
	data, _, err := readIndex(filepath.Join(r.dir, "index"))
	if err != nil {
		return err
	}
	return r.parseIndex(data, r.dir)
}

// Vouches reports whether the user's git takes the live file with status s as equal to the entry, filters and all.
func (r *Repo) Vouches(e *gitindex.Entry, s *fsys.Stat) bool {
	return e.Staged() && e.Describes(s, r.indexWritten)
}

// Filtered reports whether a clean or smudge filter is configured.
func (r *Repo) Filtered() bool { return r.filtered }

// Real reports whether Read found a repository, and not a plain folder.
func (r *Repo) Real() bool { return r.from.GitDir != "" }

// LiveBlob returns a blob of the user's repository.
func (r *Repo) LiveBlob(ctx context.Context, oid string) (string, error) {
	return r.from.git(ctx, "-c", "protocol.allow=never", "cat-file", "blob", hex.EncodeToString([]byte(oid)))
}

// writeFiles makes files below dir, leaving alone those that are right. A name that ends in a slash is a folder.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		folder, file := filepath.Split(name)
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
		if path := filepath.Join(dir, name); file != "" && readText(path) != content {
			if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
