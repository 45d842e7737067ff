package patch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/util/text"
)

// committer makes commits in a repository from a private index and a scratch work tree.
// Git's own add does the cleaning there, so filters, encodings and line ends come out as they would for the user.
type committer struct {
	root     liveTree
	scratch  string
	workTree string
	env      []string
	settings []string // NAME=VALUE
	// filtered says that the repository has clean filters.
	filtered bool
	gitlinks map[string]bool
	head     string
}

func newCommitter(ctx context.Context, root, scratch, base string) (*committer, error) {
	tree, err := openTree(root)
	if err != nil {
		return nil, err
	}
	gitDir, err := git.Line(ctx, root, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	if scratch, err = filepath.Abs(scratch); err != nil {
		return nil, err
	}
	c := &committer{
		root: tree, scratch: scratch, workTree: string(tree.Dir), gitlinks: map[string]bool{},
		env: []string{"GIT_DIR=" + gitDir, "GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), "LOCUM_FILTER_DIR=" + string(tree.Dir)},
		settings: []string{
			"core.hooksPath=" + os.DevNull, "core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
			"core.untrackedCache=false", "core.ignoreStat=false", "submodule.recurse=false", "user.useConfigOnly=true", "i18n.commitEncoding=UTF-8",
		},
	}
	if c.head, err = c.git(ctx, "", "rev-parse", "--verify", "--end-of-options", base+"^{commit}"); err != nil {
		return nil, fmt.Errorf("the commit that the run started from (%q) is not in the repository: %w", base, err)
	}
	if _, err := c.git(ctx, "", "read-tree", c.head); err != nil {
		return nil, err
	}
	entries, err := c.fields(ctx, nil, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			c.gitlinks[name] = true
		}
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		if _, err := c.git(ctx, "", "var", "GIT_"+role+"_IDENT"); err != nil {
			c.env = append(c.env, "GIT_"+role+"_NAME=locum", "GIT_"+role+"_EMAIL=locum@localhost")
		}
	}
	return c, errors.Join(err, c.anchorFilters(ctx))
}

// anchorFilters makes the clean filters run in the project. In the scratch tree, one that is a script of the
// project would be missing, or worse, be the delegate's version running unconfined.
func (c *committer) anchorFilters(ctx context.Context) error {
	entries, err := c.fields(ctx, nil, "config", "--list", "-z")
	for _, entry := range entries {
		key, command, _ := strings.Cut(entry, "\n")
		if !strings.HasPrefix(key, "filter.") || (!strings.HasSuffix(key, ".clean") && !strings.HasSuffix(key, ".process")) {
			continue
		}
		c.filtered = true
		// LFS stays: it takes a file's size from the disk, and would cut the content to the live file's.
		if command != "" && !strings.Contains(command, "git-lfs") && !strings.HasPrefix(command, "git lfs") {
			command = `cd "$LOCUM_FILTER_DIR" || exit; export GIT_WORK_TREE="$LOCUM_FILTER_DIR"; ` + command
		}
		c.settings = append(c.settings, key+"="+command)
	}
	return err
}

func (c *committer) git(ctx context.Context, stdin string, args ...string) (string, error) {
	var flags []string
	for _, setting := range c.settings {
		flags = append(flags, "-c", setting)
	}
	out, err := git.Command{
		Dir: c.workTree, Args: append(flags, args...), Stdin: strings.NewReader(stdin),
		Env: slices.Concat(c.env, []string{"GIT_WORK_TREE=" + c.workTree}),
	}.Output(ctx)
	if failed, ok := errors.AsType[*git.Error](err); ok {
		failed.Args = args[:1]
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// fields runs a git that reads and writes lists whose items end in NUL.
func (c *committer) fields(ctx context.Context, items []string, args ...string) ([]string, error) {
	out, err := c.git(ctx, strings.Join(append(slices.Clip(items), ""), "\x00"), args...)
	fields := strings.Split(out, "\x00")
	return fields[:len(fields)-1], err
}

// nestedRepository returns the submodule or other repository that is or holds name, or "".
func (c *committer) nestedRepository(name string) string {
	for _, dir := range append(parents(name), name) {
		if c.gitlinks[dir] || c.root.has(dir+"/.git") {
			return dir
		}
	}
	return ""
}

// add brings the index to p's new images and pins.
func (c *committer) add(ctx context.Context, p *Patch) (err error) {
	for _, pin := range p.Pins {
		if _, err := c.git(ctx, "", "update-index", "--add", "--cacheinfo", "160000,"+pin.New+","+pin.Path); err != nil {
			return fmt.Errorf("move the submodule %s: %w", text.Name(pin.Path), err)
		}
	}
	var added, deleted []string
	files := &Patch{Dir: p.Dir, borrowed: p.borrowed}
	for _, change := range p.Changes {
		if change.New == nil {
			deleted = append(deleted, change.Path)
		} else {
			added = append(added, change.Path)
			files.Changes = append(files.Changes, Change{Path: change.Path, New: change.New})
		}
	}
	c.workTree = string(c.root.Dir)
	liveFilters, err := c.filters(ctx, added)
	if err != nil {
		return err
	}
	if c.workTree, err = os.MkdirTemp(c.scratch, "tree-"); err != nil {
		return err
	}
	if _, err := files.Apply(ctx, c.workTree, ApplyOptions{}); err != nil {
		return err
	}
	if _, err := c.fields(ctx, deleted, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	filters, err := c.filters(ctx, added)
	if err != nil {
		return err
	}
	for _, name := range added {
		if filter := liveFilters[name]; filter != "" && filters[name] != filter {
			return fmt.Errorf("%s would be committed without the filter %s, which it has in the project, because .gitattributes differs. Apply the patch instead",
				text.Name(name), text.Name(filter))
		}
	}
	_, err = c.fields(ctx, added, "update-index", "--add", "--replace", "-z", "--stdin")
	return err
}

// filters returns the name of each file's filter, by the attributes of the current work tree and the index.
func (c *committer) filters(ctx context.Context, names []string) (map[string]string, error) {
	filters := map[string]string{}
	if !c.filtered {
		return filters, nil
	}
	fields, err := c.fields(ctx, names, "check-attr", "-z", "--stdin", "filter")
	for row := range slices.Chunk(fields, 3) {
		if value := row[len(row)-1]; value != "unspecified" && value != "unset" {
			filters[row[0]] = value
		}
	}
	return filters, err
}

// commit puts the index on top of head, signed if the user signs commits.
func (c *committer) commit(ctx context.Context, message string) error {
	// A partial clone lacks blobs that it never needed.
	tree, err := c.git(ctx, "", "write-tree", "--missing-ok")
	if err != nil {
		return err
	}
	// A setting for signing may name a key or a program by a path from the project's root.
	c.workTree = string(c.root.Dir)
	// Unlike "git commit", commit-tree does not read this setting itself.
	signs, err := c.git(ctx, "", "config", "--type=bool", "--default=false", "commit.gpgsign")
	if err != nil {
		return err
	}
	signing := "--no-gpg-sign"
	if signs == "true" {
		signing = "--gpg-sign"
	}
	c.head, err = c.git(ctx, message, "commit-tree", signing, "-p", c.head, tree)
	return err
}
