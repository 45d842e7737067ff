package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// atMergeBase finds the commit at which HEAD parted from ref, and returns the site with that commit's shared settings.
// So the changes that are to be proved cannot choose their own checks or known failures.
func atMergeBase(ctx context.Context, site confine.Site, ref string) (string, confine.Site, error) {
	root := site.Project.Root
	if len(site.Project.GitDirs) == 0 {
		return "", site, usage.Errorf("%s is in no git repository, so there is no commit to compare your files with", text.Name(root))
	}
	commit, err := git.MergeBase(ctx, root, ref)
	if err != nil {
		return "", site, usage.Wrap(err)
	}
	site, err = configureAt(ctx, site, commit)
	if err != nil {
		return "", site, fmt.Errorf("read %s at the merge base, %.12s: %w", config.ProjectFile(""), commit, err)
	}
	return commit, site, nil
}

func configureAt(ctx context.Context, site confine.Site, commit string) (confine.Site, error) {
	shared, err := git.ReadFile(ctx, site.Project.Root, commit, config.ProjectFile(""))
	if err != nil {
		return site, err
	}
	dir, err := os.MkdirTemp("", "locum-base-")
	if err != nil {
		return site, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "config.yaml")
	if err := os.WriteFile(file, []byte(shared), 0o600); err != nil {
		return site, err
	}
	return site.Configure(file)
}
