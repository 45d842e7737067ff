package run

import (
	"context"
	"strings"
	"time"

	"github.com/locum/locum/internal/launch"
	"github.com/locum/locum/internal/sandbox"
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
	span := "HEAD"
	if j.copy.Head != "" {
		span = j.copy.Head + "..HEAD"
	}
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out strings.Builder
	// git fails where there is no commit or the delegate broke its .git. The patch depends on neither.
	_, _ = launch.Run(limited, box, launch.Command{Path: "git", Args: []string{"rev-list", "--max-count=100", span, "--"}, Stdout: &out})
	j.result.Commits = strings.Fields(out.String())
	return ctx.Err()
}
