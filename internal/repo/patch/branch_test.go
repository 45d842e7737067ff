package patch

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// repository commits files after running each git command of setup. It has no identity configured.
func repository(t *testing.T, files tree, setup ...[]string) string {
	t.Helper()
	root := files.write(t, t.TempDir())
	runGit(t, root, "init", "-q", "-b", "main")
	for _, args := range setup {
		runGit(t, root, args...)
	}
	commitAll(t, root)
	return root
}

func commitAll(t *testing.T, root string) {
	t.Helper()
	runGit(t, root, "add", "-A")
	runGit(t, root, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "base")
}

func branch(t *testing.T, root string, p, uncommitted *Patch) ([]string, error) {
	t.Helper()
	return p.Branch(t.Context(), root, BranchOptions{Name: "work", Message: "Do it\n", Base: runGit(t, root, "rev-parse", "HEAD"), Uncommitted: uncommitted})
}

func wantGit(t *testing.T, root, want string, args ...string) {
	t.Helper()
	if got := runGit(t, root, args...); got != want {
		t.Errorf("git %q: got %q, want %q", args, got, want)
	}
}

func wantNoBranch(t *testing.T, root string, p *Patch, reason string) {
	t.Helper()
	if _, err := branch(t, root, p, nil); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want an error about %q", err, reason)
	}
	wantGit(t, root, "", "branch", "--list", "work")
}

func TestBranchHoldsThePatchAboveUncommittedWork(t *testing.T) {
	t.Parallel()
	base := tree{"f": "base", "swap": "x", "dir/a": "x", "mine": "1", "dropped": "1"}
	root := repository(t, base, []string{"config", "core.splitIndex", "true"})
	hook := "#!#!/bin/sh\ntouch " + root + "/hook-ran\n"
	tree{"f": "mine", ".git/hooks/reference-transaction": hook, ".git/hooks/post-index-change": hook, ".git/index.lock": ""}.write(t, root)
	before, index := readTree(t, root), readTree(t, filepath.Join(root, ".git"))["index"]

	p := build(t, tree{"f": "mine", "swap": "x", "dir/a": "x"}, tree{"f": "#!done", "swap/a": "->b", "dir": "x", "-q\n": ""})
	disclosed, err := branch(t, root, p, build(t, tree{"dropped": ""}, tree{"f": "mine", "mine": "1", "untracked": "u"}))
	must(t, err)
	if !slices.Equal(disclosed, []string{"dropped", "f", "untracked"}) {
		t.Errorf("disclosed %q", disclosed)
	}
	wantTree(t, root, before)
	if readTree(t, filepath.Join(root, ".git"))["index"] != index {
		t.Error("the user's index changed")
	}
	wantGit(t, root, "locum Do it\nlocum Uncommitted work at the time of the run\nt base", "log", "--format=%an %s", "work")
	wantGit(t, root, "mine", "show", "work^:f")
	clone := t.TempDir()
	runGit(t, clone, "clone", "-q", "-b", "work", root, ".")
	wantTree(t, clone, tree{"f": "#!done", "swap/a": "->b", "dir": "x", "-q\n": "", "mine": "1", "untracked": "u"})
}

func TestBranchIsNotMadeUnsignedForAUserWhoSigns(t *testing.T) {
	t.Parallel()
	root := repository(t, tree{"f": "base"})
	runGit(t, root, "config", "commit.gpgSign", "true")
	runGit(t, root, "config", "gpg.program", "false")
	wantNoBranch(t, root, build(t, tree{"f": "base"}, tree{"f": "done"}), "sign")
}

func TestBranchConvertsLineEndsAsGitWould(t *testing.T) {
	t.Parallel()
	root := repository(t, tree{"lf": "a\n", "crlf": "a\r\n", "clean": "a\n"}, []string{"config", "user.name", "Me"}, []string{"config", "user.email", "me@example.com"})
	runGit(t, root, "config", "core.autocrlf", "true")
	disclosed, err := branch(t, root, build(t, nil, tree{"lf": "b\r\nc", "crlf": "b\r\nc"}), build(t, nil, tree{"clean": "a\r\n"}))
	if err != nil || len(disclosed) > 0 {
		t.Fatalf("disclosed %q: %v", disclosed, err)
	}
	wantGit(t, root, "b\nc", "show", "work:lf")
	wantGit(t, root, "b\r\nc", "show", "work:crlf")
	wantGit(t, root, "Me", "log", "--format=%an", "main..work")
}

func TestBranchRunsTheProjectsOwnFilter(t *testing.T) {
	t.Parallel()
	base := tree{".gitattributes": "*.s filter=hide\n", "hide": "#!#!/bin/sh\ntr a-z A-Z\n"}
	root := repository(t, base, []string{"config", "filter.hide.clean", "./hide"}, []string{"config", "filter.hide.required", "true"})
	wantNoBranch(t, root, build(t, nil, tree{".gitattributes": "", "a.s": "secret"}), "without the filter hide")
	wantNoBranch(t, root, build(t, tree{".gitattributes": "x"}, tree{"a.s": "secret"}), "without the filter hide")
	tree{"hide": "#!#!/bin/sh\nexit 1\n"}.write(t, root)
	wantNoBranch(t, root, build(t, nil, tree{"a.s": "secret"}), "clean filter 'hide' failed")

	base.write(t, root)
	_, err := branch(t, root, build(t, nil, tree{"hide": "#!#!/bin/sh\ncat\n", "a.s": "secret"}), nil)
	must(t, err)
	wantGit(t, root, "SECRET", "show", "work:a.s")
}

func TestBranchWithRealFilters(t *testing.T) {
	t.Parallel()
	secret := strings.Repeat("secret\n", 1000)
	for tool, c := range map[string]struct {
		setup []string
		want  string
	}{
		"git-crypt": {[]string{"crypt", "init"}, "\x00GITCRYPT"},
		"git-lfs":   {[]string{"lfs", "install", "--local", "--skip-repo"}, fmt.Sprintf("oid sha256:%x", sha256.Sum256([]byte(secret)))},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
			filter := map[string]string{"git-crypt": "git-crypt", "git-lfs": "lfs"}[tool]
			root := repository(t, tree{".gitattributes": "*.s filter=" + filter + "\n", "a.s": "old", "b.s": "old"}, c.setup)
			disclosed, err := branch(t, root, build(t, nil, tree{"a.s": secret}), build(t, nil, tree{"b.s": "old", "c.s": secret}))
			if err != nil || !slices.Equal(disclosed, []string{"c.s"}) {
				t.Fatalf("disclosed %q: %v", disclosed, err)
			}
			for _, name := range []string{"a.s", "c.s"} {
				if blob := runGit(t, root, "cat-file", "blob", "work:"+name); !strings.Contains(blob, c.want) || strings.Contains(blob, "secret") {
					t.Errorf("%s is committed as %.80q", name, blob)
				}
			}
		})
	}
}

func TestBranchFromASparseLinkedWorktree(t *testing.T) {
	t.Parallel()
	main, linked := repository(t, tree{"in/f": "1", "out/f": "1", "out/.gitattributes": "* text\n"}), filepath.Join(t.TempDir(), "linked")
	runGit(t, main, "worktree", "add", "-q", linked)
	runGit(t, linked, "sparse-checkout", "set", "--sparse-index", "in")
	_, err := branch(t, linked, build(t, tree{"in/f": "1"}, tree{"in/f": "2", "out/new": "a\r\nb"}), nil)
	must(t, err)
	wantGit(t, main, "M\tin/f\nA\tout/new", "diff", "--name-status", "main", "work")
	wantGit(t, main, "a\nb", "show", "work:out/new")
	wantGit(t, linked, "", "status", "--porcelain")
}

func TestBranchAndOtherRepositories(t *testing.T) {
	t.Parallel()
	root := repository(t, tree{"f": "1", "sub/f": "1"})
	runGit(t, root, "rm", "-rq", "--cached", "sub")
	runGit(t, root, "update-index", "--add", "--cacheinfo", "160000,"+runGit(t, root, "rev-parse", "HEAD")+",sub")
	commitAll(t, root)
	runGit(t, root, "init", "-q", "nested")
	wantNoBranch(t, root, build(t, nil, tree{"sub/f": "2"}), "sub is a submodule")
	wantNoBranch(t, root, build(t, nil, tree{"nested/d/f": "2"}), "nested is a submodule")

	_, err := branch(t, root, build(t, nil, tree{"f": "2"}), build(t, nil, tree{"sub/f": "dirty", "nested/f": "1"}))
	must(t, err)
	wantGit(t, root, "f", "diff", "--name-only", "main", "work")
}

func TestBranchNames(t *testing.T) {
	t.Parallel()
	root := repository(t, tree{"f": "1"})
	runGit(t, root, "branch", "a/b")
	for name, want := range map[string]string{
		"": "not a valid", "-f": "not a valid", "a b": "not a valid", "a..b": "not a valid", "HEAD": "not a valid", "@{-1}": "not a valid",
		"x.lock": "not a valid", "main": "already exists", "Main": "beside", "main/x": "beside", "a": "beside",
	} {
		_, err := build(t, nil, tree{"f": "2"}).Branch(t.Context(), root, BranchOptions{Name: name, Base: "HEAD"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	must(t, CheckBranch(t.Context(), root, "a/bé"))
	wantGit(t, root, "1", "rev-list", "--all", "--count")
}
