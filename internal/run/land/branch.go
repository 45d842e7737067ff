package land

import (
	"context"
	"fmt"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// CanBranch says why the project at root cannot get a new branch, if it cannot. An empty name stands for a generated one.
func CanBranch(ctx context.Context, root, name string) error {
	if _, err := git.Line(ctx, root, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return fmt.Errorf("a branch needs a git repository with a commit, and %s has none: commit first, or leave out --branch", root)
	}
	if name == "" {
		return nil
	}
	return patch.CheckBranch(ctx, root, name)
}

// Branch commits r's patch p on a new branch, above the user's uncommitted work that the run started from.
func Branch(ctx context.Context, r record.Result, name string, p, uncommitted *patch.Patch) (warnings []string, err error) {
	options := patch.BranchOptions{Name: name, Base: r.BaseCommit, Uncommitted: uncommitted, Message: commitMessage(r)}
	disclosed, err := p.Branch(ctx, r.Project, options)
	if err != nil {
		return nil, fmt.Errorf("make the branch: %w", err)
	}
	if len(disclosed) > 0 {
		warnings = append(warnings, "the branch also holds your uncommitted work, in a separate commit under the delegate's: "+text.List(disclosed, 10))
	}
	return warnings, nil
}

func commitMessage(r record.Result) string {
	message := fmt.Sprintf("%s\n\nLocum-Run: %s\nLocum-Engine: %s\n", text.Line(r.Title, 72), r.ID, r.Engine)
	for _, c := range r.Checks {
		if c.Passed && !c.Setup {
			message += "Locum-Check: " + text.Line(c.Command, 200) + "\n"
		}
	}
	return message
}
