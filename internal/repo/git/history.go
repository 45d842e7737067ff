package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// MergeBase returns the commit at which HEAD parted from ref, in the repository at root. Its errors name the remedy.
func MergeBase(ctx context.Context, root, ref string) (string, error) {
	head, err := findCommit(ctx, root, "HEAD")
	if saidNo(err) {
		return "", errors.New("HEAD has no commit yet, so there is nothing to compare with: make a first commit")
	}
	if err != nil {
		return "", err
	}
	if ref == "HEAD" {
		return head, nil
	}
	name := text.Line(ref, 100)
	other, err := findCommit(ctx, root, ref)
	if saidNo(err) || strings.HasPrefix(other, "^") {
		return "", fmt.Errorf("no commit is named %q: check the name, or fetch it%s", name, shallowHint(ctx, root))
	}
	if err != nil {
		return "", err
	}
	base, err := Line(ctx, root, "merge-base", head, other)
	if saidNo(err) {
		return "", fmt.Errorf("HEAD and %q have no commit in common%s", name, shallowHint(ctx, root))
	}
	return base, err
}

func findCommit(ctx context.Context, root, ref string) (string, error) {
	return Line(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// saidNo reports whether git looked and found nothing, which it says with exit code 1.
func saidNo(err error) bool {
	failure, ran := errors.AsType[*Error](err)
	return ran && failure.ExitCode == 1
}

// shallowHint returns the end of a sentence about missing history, if the repository is a shallow clone.
func shallowHint(ctx context.Context, root string) string {
	// If git cannot tell, the error is only less helpful.
	shallow, _ := Line(ctx, root, "rev-parse", "--is-shallow-repository")
	if shallow != "true" {
		return ""
	}
	return `; this clone is shallow, so run "git fetch --unshallow", or in GitHub Actions check out with "fetch-depth: 0"`
}

// ReadFile returns a file of a commit, following links within that commit. A file that is not there is empty.
func ReadFile(ctx context.Context, root, commit, path string) (string, error) {
	ask := Command{Dir: root, Args: []string{"cat-file", "--batch", "--follow-symlinks"}, Stdin: strings.NewReader(commit + ":" + path + "\n")}
	out, err := ask.Output(ctx)
	if err != nil {
		return "", err
	}
	header, content, _ := strings.Cut(string(out), "\n")
	switch {
	case strings.Contains(header, " blob "):
		return strings.TrimSuffix(content, "\n"), nil
	case strings.HasSuffix(header, " missing"), strings.HasPrefix(header, "notdir "):
		return "", nil
	}
	return "", fmt.Errorf("%s is not a file within commit %s", path, commit)
}
