package kept

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/util/text"
)

// Restored says what became of kept work that was to be put back.
type Restored struct {
	// Places tell the delegate where each piece is now.
	Places []string
	// Warnings name the pieces that could not be put back.
	Warnings []string
}

// Restore puts the work that is kept in dir back into tree. No delegate may have used the repositories' .git folders yet.
func Restore(ctx context.Context, dir, tree string, repos []*gitcopy.Repo) (Restored, error) {
	pieces, err := load(dir)
	if err != nil || len(pieces) == 0 {
		return Restored{}, err
	}
	root, err := os.OpenRoot(tree)
	if err != nil {
		return Restored{}, fmt.Errorf("open the workspace: %w", err)
	}
	defer root.Close()
	r := restorer{dir: dir, tree: root, repos: repos}
	var restored Restored
	for _, p := range pieces {
		place, err := r.restore(ctx, p)
		if err != nil {
			restored.Warnings = append(restored.Warnings, fmt.Sprintf("could not give the delegate back its %s, which is in %s: %v",
				text.Line(p.Label(), 100), text.Name(filepath.Join(dir, p.File)), err))
			continue
		}
		restored.Places = append(restored.Places, place)
	}
	return restored, nil
}

type restorer struct {
	dir   string
	tree  *os.Root
	repos []*gitcopy.Repo
}

// restore puts one piece back, and says where it is.
func (r restorer) restore(ctx context.Context, p piece) (string, error) {
	if p.Kind == record.KeptFile {
		return p.Label() + " (`git add -f` puts it in the patch)", r.file(p)
	}
	i := slices.IndexFunc(r.repos, func(repo *gitcopy.Repo) bool { return repo.Path == p.Repository })
	if i < 0 {
		return "", errors.New("its repository is no longer in the project")
	}
	repo := r.repos[i]
	if err := r.objects(ctx, repo, p); err != nil {
		return "", err
	}
	ref := p.Ref
	if _, taken := gitcopy.ParseRefs(repo.Files["packed-refs"])[ref]; taken {
		ref = sparePrefix + path.Base(ref)
	}
	command := repo.Git("--git-dir="+r.gitDir(repo), "update-ref", "--create-reflog", "-m", p.Name, ref, p.Tip)
	if err := command.Run(ctx); err != nil {
		return "", err
	}
	return p.Label() + " (now at " + strings.TrimPrefix(ref, "refs/heads/") + ")", nil
}

func (r restorer) gitDir(repo *gitcopy.Repo) string {
	return filepath.Join(r.tree.Name(), repo.Path, ".git")
}

// file writes an ignored file, unless the project now has one of its own there.
func (r restorer) file(p piece) error {
	source := filepath.Join(r.dir, p.File)
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	present, err := r.tree.ReadFile(p.Name)
	if err == nil && string(present) == string(content) {
		return nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return errors.New("the project now has another file there")
	}
	if err := r.tree.MkdirAll(path.Dir(p.Name), 0o755); err != nil {
		return err
	}
	return r.tree.WriteFile(p.Name, content, info.Mode().Perm())
}

// objects adds a piece's pack to the repository, and makes sure that all it builds on is still there.
func (r restorer) objects(ctx context.Context, repo *gitcopy.Repo, p piece) error {
	if p.Pack == "" {
		return errors.New("there was room to keep only its diff")
	}
	pack, err := os.Open(filepath.Join(r.dir, p.Pack))
	if err != nil {
		return err
	}
	defer pack.Close()
	gitDir := "--git-dir=" + r.gitDir(repo)
	command := repo.Git(gitDir, "index-pack", "--stdin")
	command.Stdin = pack
	if err := command.Run(ctx); err != nil {
		return err
	}
	if err := repo.Git(gitDir, "rev-list", "--quiet", "--objects", p.Tip, "--not", "--all").Run(ctx); err != nil {
		return fmt.Errorf("the commit that it builds on is gone: %w", err)
	}
	return nil
}
