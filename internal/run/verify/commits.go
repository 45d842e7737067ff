package verify

import (
	"context"
	"strings"
	"time"

	"github.com/locum/locum/internal/util/launch"
)

// Commits lists the commits that the delegate made in its workspace. git runs confined, since the delegate had its .git.
func (v *Verifier) Commits(ctx context.Context) ([]string, error) {
	box, err := v.Site.Open(v.Site.ForInspection(v.Copy.Workspace()))
	if err != nil {
		return nil, err
	}
	defer box.Close()
	args := []string{"rev-list", "--max-count=100", "HEAD"}
	if v.Copy.Head != "" {
		args = append(args, "^"+v.Copy.Head)
	} else if len(v.Site.Project.GitDirs) == 0 {
		// The first commit in the copy of a plain folder is locum's own.
		args = append(args, "--min-parents=1")
	}
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out strings.Builder
	// git fails where there is no commit or the delegate broke its .git. The patch depends on neither.
	_, _ = launch.Run(limited, box, launch.Command{Path: "git", Args: append(args, "--"), Stdout: &out})
	return strings.Fields(out.String()), ctx.Err()
}
