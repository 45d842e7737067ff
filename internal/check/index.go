package check

import (
	"path"
	"slices"
	"strings"
)

// gitState is how much of a pass's tree its checks expect git to know. A patch is uncommitted work, as it is once
// applied, so a check that asks git for the changed files finds them. Other checks are written for a later moment.
type gitState int

const (
	uncommitted gitState = iota
	// listed is for a check that asks git for all the files, and would miss a new one.
	listed
	// staged is for a hook runner, and for a check that fails if its own commands change a file.
	staged
	// committed is for a check that compares with HEAD to the same end.
	committed
)

// gitLines bring the workspace's private repository into each state.
var gitLines = map[gitState]string{
	listed:    "git add --all --intent-to-add --ignore-errors",
	staged:    "git add --all --ignore-errors",
	committed: "git add --all --ignore-errors; git commit --quiet --message 'The files under test'",
}

// GitLine returns the shell line that must run at the root before a pass's first step, or "" if there is none.
func (pl Plan) GitLine() string { return gitLines[pl.guards.git] }

var hookRunners = []string{"pre-commit", "pre_commit", "prek", "lefthook", "lint-staged", "overcommit"}

// noteGitUse records what one of the checks' commands expects of git.
func (g *guards) noteGitUse(words []string) {
	g.git = max(g.git, gitStateFor(words, !g.begun))
	g.begun = true
}

// gitStateFor returns the state that a command expects. first says that no other command of the checks runs before it.
func gitStateFor(words []string, first bool) gitState {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			name, _, _ := strings.Cut(word, "=")
			return slices.Contains(wanted, name)
		})
	}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(hookRunners, path.Base(word)) }) {
		return staged
	}
	if !has("git") {
		return uncommitted
	}
	wantsNoChange := has("diff", "diff-files", "diff-index") && has("--exit-code", "--quiet")
	switch {
	case wantsNoChange && first && namesPaths(words):
		// Nothing has run that could change those paths, so the check is about the patch itself.
		return uncommitted
	case wantsNoChange && has("HEAD", "--cached", "--staged"), has("status") && has("--porcelain", "--short", "-s"):
		return committed
	case wantsNoChange, has("diff") && has("--cached", "--staged"):
		return staged
	case has("ls-files", "grep") && !has("--others", "-o"):
		return listed
	}
	return uncommitted
}

// namesPaths reports whether a git diff is limited to some paths.
func namesPaths(words []string) bool {
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "diff") })
	return slices.ContainsFunc(words[at+1:], func(word string) bool { return word[0] != '-' && word != "HEAD" && word != "." })
}
