package gitcopy

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/util/dirs"
)

const (
	defaultBranch = "refs/heads/main"
	unbornHead    = "ref: " + defaultBranch + "\n"
	// packedRefsHeader claims no trait. git does without it, but the .NET SDK's own reader fails every build.
	packedRefsHeader = "# pack-refs with: \n"
)

// describe works out the private .git's files. refs is what git show-ref --head printed.
func (r *Repo) describe(config settings, refs string) {
	var history strings.Builder
	for line := range strings.Lines(refs) {
		oid, name, _ := strings.Cut(line, " ")
		kind, _, _ := strings.Cut(strings.TrimPrefix(name, "refs/"), "/")
		switch kind {
		case "HEAD\n":
			r.Head = oid
		case "heads", "tags", "remotes":
			history.WriteString(line)
		}
	}
	r.Files = map[string]string{
		"HEAD": unbornHead, "config": config.private(), "packed-refs": packedRefsHeader + history.String(), "refs/heads/": "",
		"info/exclude": r.Excludes, "objects/info/alternates": filepath.Join(r.dir, "objects") + "\n",
	}
	if !r.Real() {
		return
	}
	// With refs in a reftable, the HEAD file names a branch that cannot exist.
	if head := readLine(filepath.Join(r.from.GitDir, "HEAD")); strings.HasPrefix(head, "ref: refs/heads/") && !strings.HasSuffix(head, "/.invalid") {
		r.Files["HEAD"] = head + "\n"
	} else if r.Head != "" {
		r.Files["HEAD"] = r.Head + "\n"
	}
	for name, dir := range map[string]string{
		"shallow": r.from.Common, "info/attributes": r.from.Common,
		"info/sparse-checkout": r.from.GitDir, "MERGE_HEAD": r.from.GitDir, "MERGE_MSG": r.from.GitDir,
	} {
		r.Files[name] = readText(filepath.Join(dir, name))
	}
}

// Detach makes the private .git's HEAD that commit, and leaves its index alone.
func (r *Repo) Detach(commit string) {
	r.Head = commit
	r.Files["HEAD"] = commit + "\n"
}

// Found gives a plain folder a history: one commit of the entries, whose blobs must have been saved.
func (r *Repo) Found(ctx context.Context, entries []gitindex.Entry) error {
	r.Index = &gitindex.Index{Entries: entries}
	if err := errors.Join(r.expireHistory(), r.writeIndex(r.dir), dirs.Remove(filepath.Join(r.dir, "index.lock"))); err != nil {
		return err
	}
	run := func(args ...string) (string, error) {
		command := r.Git(args...)
		command.Env = append(command.Env, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.dir, historyName))
		command.Env = append(command.Env, Identity()...)
		out, err := command.Output(ctx)
		return strings.TrimSpace(string(out)), err
	}
	tree, err := run("write-tree", "--missing-ok")
	if err != nil {
		return err
	}
	commit, err := run("commit-tree", "-m", "The folder as it was", tree)
	if err != nil {
		return err
	}
	r.Files["packed-refs"] = packedRefsHeader + commit + " " + defaultBranch + "\n"
	r.Index = nil // git has added the cached trees
	return r.LoadIndex()
}

// historyName is the object folder of Found's trees and commits. Keeping it spares writing every tree for each run.
const historyName = "history"

// expireHistory empties that folder once a day, which bounds its growth.
func (r *Repo) expireHistory() error {
	dir := filepath.Join(r.dir, historyName)
	if made, err := os.Stat(filepath.Join(dir, "info")); err == nil && time.Since(made.ModTime()) < 24*time.Hour {
		return nil
	}
	return errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "info"), 0o755))
}

// Install replaces the .git of the repository's work tree in tree with a new one.
// With keep, the index is also kept for LoadIndex.
func (r *Repo) Install(tree string, keep bool) error {
	dir := filepath.Join(tree, r.Path, ".git")
	if err := dirs.Remove(dir); err != nil {
		return err
	}
	if err := writeFiles(dir, r.Files); err != nil {
		return err
	}
	if keep {
		return r.writeIndex(dir, r.dir)
	}
	return r.writeIndex(dir)
}

func (r *Repo) writeIndex(dirs ...string) (err error) {
	var files []io.Writer
	for _, dir := range dirs {
		path := filepath.Join(dir, "index")
		_ = os.Remove(path) // ext4 flushes a file that is rewritten in place
		f, createErr := os.Create(path)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, f.Close()) }()
		files = append(files, f)
	}
	return r.Index.Encode(io.MultiWriter(files...), r.HashSize)
}
