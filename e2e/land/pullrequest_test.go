package land_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// standInGh notes its arguments and its input in the home folder, and fails while a file there tells it to.
const standInGh = `#!/bin/sh
test ! -e "$HOME/gh-fails" || { echo 'not signed in' >&2; exit 4; }
printf '%s\n' "$@" >"$HOME/gh-args"
cat >"$HOME/gh-body"
echo https://example.invalid/pull/7
`

// readyToPublish returns a project with a bare remote, a stand-in gh and one verified run.
func readyToPublish(t *testing.T) (w *rig.World, id string) {
	t.Helper()
	t.Parallel()
	w = rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
	w.Write(w.Bin+"/gh", standInGh)
	w.Sh("git checkout -qb trunk; git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -qu origin trunk")
	return w, w.Result("run", "--check", "grep two a.txt", "--command", "echo two >a.txt", "Count to two").ID
}

func wantPushed(w *rig.World, branches ...string) {
	w.T.Helper()
	got := w.Git("-C", "../remote.git", "for-each-ref", "--format=%(refname:short)")
	if want := strings.Join(branches, "\n"); got != want {
		w.T.Errorf("the remote has %q, want %q", got, want)
	}
}

func TestAPullRequestHasTheBranchAndTheVerdict(t *testing.T) {
	w, id := readyToPublish(t)
	w.Locum("apply", id, "--pr").Want(0, "https://example.invalid/pull/7")
	wantPushed(w, "locum/"+id, "trunk")
	want := "pr\ncreate\n--head\nlocum/" + id + "\n--title\nCount to two\n--body-file\n-\n--base\ntrunk\n"
	if got := w.Read(w.Home + "/gh-args"); got != want {
		t.Errorf("gh got %q, want %q", got, want)
	}
	if body := w.Read(w.Home + "/gh-body"); !strings.Contains(body, "patch_ready, verified") || !strings.Contains(body, "grep two a.txt") {
		t.Errorf("the body is %q", body)
	}
	if w.Read("a.txt") != "one\n" || w.Git("-C", "../remote.git", "show", "locum/"+id+":a.txt") != "two" {
		t.Error("the patch is not on the remote alone")
	}
}

func TestUncommittedWorkIsNotPublishedUnasked(t *testing.T) {
	w, id := readyToPublish(t)
	w.Write("notes.txt", "private\n")
	w.Locum("apply", id, "--pr", "--force").Want(1, "nothing was pushed", "notes.txt")
	// Nor is it on a branch that was made before.
	w.Locum("apply", id, "--branch").Want(0)
	w.Sh("rm notes.txt")
	w.Locum("apply", id, "--pr").Want(1, "nothing was pushed", "notes.txt")
	wantPushed(w, "trunk")
}

func TestUncommittedWorkIsPublishedOnTheUsersWord(t *testing.T) {
	w, id := readyToPublish(t)
	w.Write("notes.txt", "private\n")
	terminal := w.Terminal("locum apply last --pr")
	terminal.WaitFor("Publish that too? [y/N]")
	wantPushed(w, "trunk")
	terminal.Type("y")
	terminal.Press("Enter")
	terminal.WaitFor("pull/7")
	wantPushed(w, "locum/"+id, "trunk")
}

func TestAFailedPullRequestCanBeTriedAgain(t *testing.T) {
	w, id := readyToPublish(t)
	w.Write(w.Home+"/gh-fails", "")
	w.Locum("apply", id, "--pr").Want(1, "is pushed", "not signed in")
	w.Sh("rm ~/gh-fails")
	w.Locum("apply", id, "--pr").Want(0, "pull/7")
}

func TestAPullRequestWithoutGhMakesNoBranch(t *testing.T) {
	w, id := readyToPublish(t)
	w.Sh("rm " + w.Bin + "/gh")
	before := rig.Digest(t, w.Project)
	w.Locum("apply", id, "--pr").Want(2, "gh")
	rig.Unchanged(t, w.Project, before)
}
