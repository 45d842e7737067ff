package apply

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/util/text"
)

// PullRequest asks for a branch to be pushed, and for a pull request to be opened with the user's gh.
type PullRequest struct {
	// Body words a verdict as Markdown.
	Body func(record.Result) string
	// AskUncommitted asks a person whether their uncommitted changes to these paths may be published too.
	// If it is nil, they never are.
	AskUncommitted func(paths []string) bool
}

// destination is where a pull request goes.
type destination struct {
	remote string
	// base is the branch to merge into. It is empty to leave that to gh, which takes the repository's default.
	base string
}

// findDestination returns the remote that git would push the current branch to, and that branch's upstream.
func findDestination(ctx context.Context, root string) (destination, error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return destination{}, errors.New("a pull request needs the GitHub CLI, gh, on PATH: install it, or use --branch and push that yourself")
	}
	listed, err := git.Line(ctx, root, "remote")
	if err != nil {
		return destination{}, fmt.Errorf("list the remotes: %w", err)
	}
	remotes := strings.Fields(listed)
	// A detached HEAD has no branch, and git fails for a setting that is not there. Both give an empty answer.
	current, _ := git.Line(ctx, root, "symbolic-ref", "--quiet", "--short", "HEAD")
	setting := func(name string) string {
		value, _ := git.Line(ctx, root, "config", "--get", name)
		return value
	}

	var to destination
	upstream := setting("branch." + current + ".remote")
	if slices.Contains(remotes, upstream) {
		to.base = strings.TrimPrefix(setting("branch."+current+".merge"), "refs/heads/")
	}
	choices := []string{setting("branch." + current + ".pushRemote"), setting("remote.pushDefault"), upstream, "origin"}
	if len(remotes) == 1 {
		choices = append(choices, remotes[0])
	}
	for _, remote := range choices {
		if slices.Contains(remotes, remote) {
			to.remote = remote
			return to, nil
		}
	}
	return to, errors.New("a pull request needs a remote to push to: add one named origin, or set remote.pushDefault")
}

// mayPublish returns an error if a pull request would publish these uncommitted changes without the user's word.
func (a *applier) mayPublish(uncommitted []string) error {
	pull := a.request.Branch.PullRequest
	if pull == nil || len(uncommitted) == 0 || (pull.AskUncommitted != nil && pull.AskUncommitted(uncommitted)) {
		return nil
	}
	return fmt.Errorf("nothing was pushed, because the branch would publish your uncommitted work in %s: "+
		"commit or stash that and use a new branch, or agree to it at a terminal", text.List(uncommitted, 10))
}

// publish pushes the branch, and opens its pull request.
func (a *applier) publish(ctx context.Context, name string) error {
	root := a.result.Project
	to, err := findDestination(ctx, root)
	if err != nil {
		return err
	}
	a.begin(record.Push, name)
	// The user's settings could otherwise send tags and submodules along.
	ref := "refs/heads/" + name
	_, err = git.Line(ctx, root, "push", "--no-follow-tags", "--recurse-submodules=no", "--set-upstream", "--", to.remote, ref+":"+ref)
	if err != nil {
		return fmt.Errorf("the branch %s is made, but was not pushed, and the same command tries again: %w", text.Name(name), err)
	}

	args := []string{"pr", "create", "--head", name, "--title", land.Subject(a.core.Ledger, a.work), "--body-file", "-"}
	if to.base != "" {
		args = append(args, "--base", to.base)
	}
	var complaint strings.Builder
	gh := exec.CommandContext(ctx, "gh", args...)
	gh.Dir = root
	gh.Stdin = strings.NewReader(a.request.Branch.PullRequest.Body(a.work.Source))
	gh.Stderr = &complaint
	out, err := gh.Output()
	if err != nil {
		return fmt.Errorf("the branch %s is pushed, but gh opened no pull request, and the same command tries again: %w: %s",
			text.Name(name), err, text.Line(complaint.String(), 600))
	}
	// gh prints the address last.
	printed := strings.TrimSpace(string(out))
	a.result.PullRequest = printed[strings.LastIndexByte(printed, '\n')+1:]
	return nil
}
