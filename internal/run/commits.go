package run

import (
	"context"
	"strings"
	"time"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// findCommits lists the delegate's commits, if the request forbids them. git runs confined, as the delegate had its .git.
func (j *job) findCommits(ctx context.Context) error {
	if !j.req.NoCommits || j.req.ReadOnly {
		return nil
	}
	box, err := sandbox.New(j.enforcer, forChecks(j.core.policyIn(j.site, j.copy), j.settings))
	if err != nil {
		return err
	}
	defer box.Close()
	args := []string{"rev-list", "--max-count=100", "HEAD"}
	if j.copy.Head != "" {
		args = append(args, "^"+j.copy.Head)
	} else if len(j.project.GitDirs) == 0 {
		args = append(args, "--min-parents=1") // the first commit of a plain folder's copy is locum's own
	}
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out strings.Builder
	// git fails where there is no commit or the delegate broke its .git. The patch depends on neither.
	_, _ = launch.Run(limited, box, launch.Command{Path: "git", Args: append(args, "--"), Stdout: &out})
	j.result.Commits = strings.Fields(out.String())
	return ctx.Err()
}
