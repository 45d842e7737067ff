package workspace_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/workspace"
)

// repo is a small repository with one commit.
const repo = "git init -q; w a one; w d/b two; commit\n"

// module makes ../lib and adds it as the submodule sub.
const module = "(mkdir ../lib; cd ../lib; git init -q; w s lib; w .gitignore '*.o'; commit); git submodule -q add ../lib sub; commit\n"

// A scene is a project, what a delegate does in its workspace, and what must come of it.
type scene struct {
	name, needs string
	project     string
	options     workspace.MirrorOptions
	// sees lists the workspace's files, status is what git status -s prints there, with "|" for line ends.
	sees, status string
	// meanwhile runs in the project after the snapshot.
	meanwhile, delegate         string
	patch, ignored, uncommitted string
	warning                     string
}

var scenes = []scene{
	{
		name: "untracked source in folders named like build output", project: repo + "w bin/mine x; w target/mine x",
		sees: "a bin/mine d/b target/mine", status: "?? bin/|?? target/", uncommitted: "+bin/mine +target/mine",
		delegate: "w build/x.go new; w obj/x.go new; w src/bin/x.rs new; w target/mine more",
		patch:    "+build/x.go +obj/x.go +src/bin/x.rs target/mine",
	},
	{
		name: "unignored output of Maven, Gradle and dotnet", project: repo + "w pom.xml x; w build.gradle x; commit",
		sees:     "a build.gradle d/b pom.xml",
		delegate: "for f in target/maven-status/x build/tmp/x obj/project.assets.json bin/Debug/x a; do w $f new; done",
		patch:    "a", ignored: "bin build obj target",
	},
	{
		name:    "staged, unstaged and untracked work",
		project: repo + "w gone x; commit; rm gone; w s staged; git add s; w a edited; w u untracked; w i intent; git add -N i",
		sees:    "a d/b i s u", status: " M a| D gone| A i|A  s|?? u", uncommitted: "a -gone +i +s +u",
		delegate: "test $(git rev-list --count HEAD) = 2; w a more; w s more; rm u; w n/e/w new", patch: "a +n/e/w s -u",
	},
	{
		name: "live edits, a rebase and gc during the run", project: repo + "w s staged; git add s",
		sees: "a d/b s", status: "A  s", uncommitted: "+s",
		meanwhile: "git checkout -q --orphan other; git rm -qrf .; w z z; commit; git branch -qD main; git reflog expire --expire=now --all; git gc -q --prune=now",
		delegate:  "git show HEAD:a | grep -q one; w a more; rm s d/b", patch: "a -d/b -s",
	},
	{
		name: "line ends and encodings",
		project: `git init -q; git config core.autocrlf true; git config core.safecrlf false
			w .gitattributes 'wide text working-tree-encoding=UTF-16'; printf 'a\r\nb\r\n' >crlf
			printf '\377\376a\0\r\0\n\0' >wide; printf 'caf\351\r\n' >latin; printf '\0\1' >bin; commit`,
		sees:     ".gitattributes bin crlf latin wide",
		delegate: `printf 'c\r\n' >>crlf; printf 'b\0' >>wide; printf '\374' >>latin; printf '\2' >>bin`, patch: "bin crlf latin wide",
	},
	{
		name: "configured programs never run",
		project: repo + `w ../spy '#!/bin/sh
touch "$(dirname "$0")/live/ran"'; chmod +x ../spy; w .gitattributes '* filter=spy diff=spy'; commit; w a dirty
			mkdir .git/hooks; for h in pre-commit post-index-change reference-transaction; do cp ../spy .git/hooks/$h; done
			for k in core.fsmonitor diff.external diff.spy.textconv filter.spy.clean filter.spy.smudge core.pager gpg.program credential.helper; do git config $k $PWD/../spy; done
			git config diff.noprefix true; git config color.ui always; git config commit.gpgSign true; git remote add origin https://u:secret@example.com/x`,
		sees: ".gitattributes a d/b", status: " M a", uncommitted: "a",
		delegate: `test -z "$(git remote)"; if grep -rq secret .git; then exit 1; fi; w d/b more; commit`, patch: "d/b",
	},
	{
		name: "LFS", needs: "git-lfs",
		project: `git init -q; git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; w full.bin full; w thin.bin thin; commit
			git show HEAD:thin.bin >thin.bin; rm -r .git/lfs/objects`,
		sees: ".gitattributes full.bin thin.bin", delegate: "grep -q oid thin.bin; w full.bin changed; commit", patch: "full.bin",
	},
	{
		name: "git-crypt", needs: "git-crypt",
		project: "git init -q; git-crypt init 2>/dev/null; w .gitattributes '*.key filter=git-crypt diff=git-crypt'; w a.key plain; w b.key plain; commit",
		sees:    ".gitattributes a.key b.key",
		// Undoing an edit with git brings back ciphertext, which must not be taken for the delegate's work.
		delegate: "grep -q plain a.key; w a.key changed; w b.key oops; git checkout -q b.key", patch: "a.key",
	},
	{
		name:    "a required filter that fails",
		project: repo + "w .gitattributes 'a filter=bad'; commit; git config filter.bad.clean false; git config filter.bad.smudge false; git config filter.bad.required true",
		sees:    ".gitattributes a d/b", delegate: "w a more; commit", patch: "a",
	},
	{
		name: "sparse checkout", project: repo + "w e/c three; commit; git sparse-checkout set d",
		sees: "a d/b", delegate: "w d/b more; commit; git cat-file -e HEAD:e/c", patch: "d/b",
	},
	{
		name: "sparse index", project: repo + "w e/f/c three; commit; git sparse-checkout set --sparse-index d",
		sees: "a d/b", delegate: "w d/b more; commit; git cat-file -e HEAD:e/f/c", patch: "d/b",
	},
	{
		name: "sparse checkout without its .gitignore", project: repo + "w .gitignore .env; commit; git sparse-checkout set --no-cone /d/; w d/.env secret",
		sees: "d/b", delegate: "w d/b more", patch: "d/b",
	},
	{
		name: "dirty submodule", project: repo + module + "w sub/s dirty; w sub/u new; w sub/x.o built",
		sees: ".gitmodules a d/b sub/.gitignore sub/s sub/u", status: " m sub",
		delegate: "cd sub; git log -1 >/dev/null; w s more; w y.o built; w n new; commit", patch: "+sub/n sub/s", ignored: "sub/y.o",
		warning: "lacks the new commit: sub",
	},
	{
		name: "submodule that is not checked out", project: repo + module + "git submodule -q deinit sub",
		sees: ".gitmodules a d/b", delegate: "test -d sub; w a more", patch: "a",
	},
	{
		name: "nested repository", project: repo + "w .gitignore '*.c'; commit; mkdir in; cd in; git init -q; w x.c code; commit",
		sees: ".gitignore a d/b in/x.c", status: "?? in/", delegate: "rm -rf in; w a more", patch: "a -in/x.c",
	},
	{
		name: "no commits", project: "git init -q; w a one; git add a; w b two",
		sees: "a b", status: "A  a|?? b", uncommitted: "+a +b", delegate: "w a more; commit", patch: "a",
	},
	{
		name: "linked worktree", project: "mkdir ../main; cd ../main;" + repo + "git worktree add -q ../live -b side",
		sees: "a d/b", delegate: "test $(git branch --show-current) = side; w a more; commit", patch: "a",
	},
	{
		name: "mid-merge", project: repo + "git checkout -qb side; w a side; commit; git checkout -q main; w a main; commit; git merge side >/dev/null || true",
		sees: "a d/b", status: "UU a", uncommitted: "a", delegate: "w a both; commit; git rev-parse -q HEAD^2", patch: "a",
	},
	{
		name: "shallow clone", project: "(mkdir ../up; cd ../up;" + repo + "w a 2; commit); git clone -q --depth 1 file://$PWD/../up .",
		sees: "a d/b", delegate: "test $(git rev-list --count HEAD) = 1; w a more; commit", patch: "a",
	},
	{
		name: "partial clone",
		project: "(mkdir ../up; cd ../up;" + repo + "w a 2; commit; git config uploadpack.allowFilter true)\n" +
			"git clone -q --filter=blob:none --sparse file://$PWD/../up .; rm -rf ../up",
		sees: "a", delegate: `git log >/dev/null; w a more; commit; test -z "$(git remote)"`, patch: "a",
	},
	{
		name: "clone that borrows objects", project: "(mkdir ../up; cd ../up;" + repo + "); git clone -q --shared ../up .",
		sees: "a d/b", meanwhile: "rm -rf ../up", delegate: "git log -p >/dev/null; w a more", patch: "a",
	},
	{
		name: "sha256", project: "git init -q --object-format=sha256; w a one; w b two; commit; w b dirty",
		sees: "a b", status: " M b", uncommitted: "b", delegate: "w a more; w b more; w c new; commit", patch: "a b +c",
	},
	{
		name:    "split index of version 4",
		project: repo + "git config splitIndex.maxPercentChange 100; git update-index --index-version 4 --split-index; w a 2; w c 3; git add a c; git rm -q d/b",
		sees:    "a c", status: "M  a|A  c|D  d/b", uncommitted: "a +c -d/b", delegate: "w c more; commit", patch: "c",
	},
	{
		name: "no repository", project: "w a one; w .env secret; w .env.example x; w d/.gitignore '*.log'; w d/x.log log; w node_modules/m/i.js js",
		sees: ".env.example a d/.gitignore node_modules/m/i.js", status: "?? node_modules/", uncommitted: "+.env.example +a +d/.gitignore",
		delegate: "w a more; git diff | grep -q '^-one'; git stash -q; git stash pop -q; w d/y.log log; w node_modules/m/i.js hack", patch: "a", ignored: "d/y.log node_modules",
	},
	{
		name: "links, modes and swaps", project: repo + "w e/f x; w g x; w h x; ln -s a l; ln -s d m; commit",
		sees:     "a d/b e/f g h l m",
		delegate: "chmod +x a; rm -r d e g h l m; w d file; ln -s ../../../live/d e; w g/in x; ln -s a h; w l file; w m/b x",
		patch:    "a +d -d/b +e -e/f -g +g/in h l -m +m/b",
	},
	{
		name: "odd names", project: `git init -q; w ./-rf 1; w ':(x) *' 2; w "$(printf 'n\nl')" 3; commit; w ':!u' 4; w .gitignore '\!*'; w '!no' 5`,
		sees: "-rf .gitignore :!u :(x) * n\nl", status: "?? .gitignore|?? :!u", uncommitted: "+.gitignore +:!u",
		delegate: `w ./-rf x; w ':(x) *' x; w "$(printf 'n\nl')" x; w ':/"é\' x; w '!new' x`, patch: "-rf :(x) * +:/\"é\\ n\nl", ignored: "!new",
	},
	{
		name: "the delegate wrecks its .git", project: repo, sees: "a d/b",
		delegate: "w a more; commit; w d/b more; for f in $(find .git -type f); do chmod u+w $f; echo junk >$f; done; rm -rf .git; ln -s ../../../live/.git .git", patch: "a d/b",
	},
	{
		name: "the delegate makes a repository", project: repo, sees: "a d/b",
		delegate: "mkdir n; cd n; git init -q; w x new; commit; cd ../d; git init -q", patch: "+n/x", warning: "d/.git, n/.git",
	},
	{
		name: "the delegate removes everything", project: repo, sees: "a d/b", delegate: "cd ../../..; rm -r tree", patch: "-a -d/b",
	},
	{
		name: "the user has a stash", project: repo + "w a stashed; git stash -q", sees: "a d/b",
		delegate: `test -z "$(git stash list)"; w a more; git stash -q; git stash pop -q; git stash clear`, patch: "a",
	},
	{
		name: "changes that git was told to overlook", project: repo + "git update-index --assume-unchanged a; git update-index --skip-worktree d/b; w a password; w d/b password",
		sees: "a d/b", delegate: "w a more", patch: "a",
	},
	{
		name: "broken refs", project: repo + "w .git/refs/heads/lost $(printf '%040d' 1); : >'.git/refs/heads/main (copy)'; w .git/refs/remotes/o/HEAD 'ref: refs/remotes/o/gone'",
		sees: "a d/b", delegate: "git log --all >/dev/null; w a more", patch: "a",
	},
	{
		name: "locks are held", project: repo + "touch .git/index.lock .git/config.lock .git/HEAD.lock .git/refs/heads/main.lock",
		sees: "a d/b", delegate: "w a more; commit", patch: "a",
	},
	{
		name: "pipes and files that cannot be read", project: repo + "mkfifo old", sees: "a d/b",
		delegate: "rm a; mkfifo a pipe; w d/b more; w n/x new; chmod 000 d/b d n/x n", patch: "-a d/b +n/x", warning: "devices: a, pipe",
	},
	{
		name: "new ignore rules hide nothing, and dropped ones let files in",
		project: repo + `w .gitignore 'out/
*.log
!keep.log
build/*
!build/src'; w .git/info/exclude private; w tracked.log x; git add -f tracked.log; commit; rm tracked.log; w self/.gitignore '*'; w private x; w .env x; w ../global .env; git config core.excludesFile $PWD/../global`,
		sees: ".gitignore a d/b", status: " D tracked.log", uncommitted: "-tracked.log",
		delegate: `w .gitignore hidden; w hidden x; w out/x x; w n/out x; w n/m/out/x x; w n/x.log x; w n/keep.log x; w n/.gitignore '*'; w self/x x
			w build/o x; w build/src/s x; w tracked.log back; w d/private x; w d/__pycache__/b.pyc x; w .pytest_cache/.gitignore '*'`,
		patch:   ".gitignore +build/o +build/src/s +hidden +n/.gitignore +n/keep.log +n/out +out/x +tracked.log",
		ignored: ".pytest_cache d/__pycache__ d/private n/m/out n/x.log self/x",
	},
	{
		name: "dependencies",
		project: repo + `w .gitignore 'node_modules
vendor
target
.env
*.egg-info'; w vendor/own/t tracked; git add -f vendor; commit; w vendor/own/u dep; w vendor/lib/v dep; w vendor/.env secret; w vendor/lib/.env secret; w .env secret; w target/app built
			w d/node_modules/m/i.js js; w d/node_modules/m/.git/HEAD x; w d/node_modules/.cache/c stale; ln -s ../.. d/node_modules/self; w p.egg-info/PKG x
			w env/pyvenv.cfg x; w env/.gitignore '*'; w env/lib/__pycache__/m.pyc stale; w target/node_modules/x x`,
		sees:     ".gitignore a d/b d/node_modules/m/i.js d/node_modules/self env/.gitignore env/pyvenv.cfg p.egg-info/PKG vendor/lib/v vendor/own/t vendor/own/u",
		delegate: "w d/node_modules/m/i.js hack; w d/node_modules/n/x x; rm -r env; w vendor/own/t more; w vendor/own/u hack; w target/app built",
		patch:    "vendor/own/t", ignored: "d/node_modules env target vendor/own/u",
	},
	{
		name: "an included folder that is tracked", project: repo + "w d/e/c x; w .gitignore '*.local'; commit; w d/e/x.local x; w y.local x",
		options: workspace.MirrorOptions{Include: []string{"d"}},
		sees:    ".gitignore a d/b d/e/c d/e/x.local", delegate: "w d/e/c more; w d/e/x.local hack", patch: "d/e/c", ignored: "d/e/x.local",
	},
	{
		name: "includes",
		project: repo + `w .gitignore '*.local
gen
data
out
.claude/'; printf '\357\273\277# for copies\r\n*.local\r\n!no.local\r\n\r\n/gen/api/\r\n' >.worktreeinclude; commit
			w d/x.local 1; w no.local 1; w gen/api/a 1; w gen/junk 1; w data/[1]/a.csv 1; w data/b.txt 1; w out/o.local 1; w .claude/s 1; w .claude/agy/runs/r 1
			w ../outside/a.csv secret; ln -s ../../outside data/link`,
		options:  workspace.MirrorOptions{Include: []string{"./data/**/*.csv", ".claude/", "typo"}},
		sees:     ".claude/s .gitignore .worktreeinclude a d/b d/x.local data/[1]/a.csv gen/api/a",
		delegate: "test ! -e out; w d/x.local hack; w gen/api/a hack", ignored: "d/x.local gen", warning: "matches: typo",
	},
}

// Each scene goes through a whole run, and then through the start of the next.
func TestScenes(t *testing.T) {
	t.Parallel()
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(s.needs); s.needs != "" && err != nil {
				t.Skip(err)
			}
			s.play(newRig(t, s.project))
		})
	}
}

func (s scene) play(r *rig) {
	status := func(when string) {
		r.Helper()
		equal(r, "git status "+when, strings.ReplaceAll(sh(r, r.Tree, "git status -s"), "\n", "|"), s.status)
	}
	project := files(r, r.live, true)
	age()
	snapshot := r.mirror(s.options)
	base := r.seen()
	equal(r, "files", names(base), s.sees)
	for name, content := range base {
		equal(r, name, content, project[name])
	}
	status("after Mirror")
	if s.meanwhile != "" {
		sh(r, r.live, s.meanwhile)
		project = files(r, r.live, true)
	}
	r.Idle()

	sh(r, r.Tree, s.delegate)
	captured := r.capture()
	equal(r, "patch", summary(captured.Patch), s.patch)
	equal(r, "ignored", strings.Join(captured.Ignored, " "), s.ignored)
	warnings := strings.Join(append(snapshot.Warnings, captured.Warnings...), "\n")
	if !strings.HasSuffix(warnings, s.warning) || s.warning == "" && warnings != "" {
		r.Fatalf("warnings are %q, want %q", warnings, s.warning)
	}
	result := patched(r, base, captured.Patch)
	for _, c := range captured.Patch.Changes {
		if c.New != nil {
			equal(r, "new image of "+c.Path, result[c.Path], r.seen()[c.Path])
		}
	}

	r.reset(captured.Patch)
	sameFiles(r, "base + patch", r.seen(), result)
	again := r.capture()
	equal(r, "patch after Reset", summary(again.Patch)+strings.Join(again.Ignored, " "), s.patch)
	uncommitted, err := r.Uncommitted(r.Context(), r.TempDir())
	check(r, err)
	equal(r, "uncommitted", summary(uncommitted), s.uncommitted)
	r.reset(nil)
	sameFiles(r, "base", r.seen(), base)
	if s.needs == "" { // git may call a filtered file that was put back modified
		status("after Reset")
	}
	if s.meanwhile == "" {
		sh(r, r.Tree, s.delegate)
		r.mirror(s.options)
		sameFiles(r, "next base", r.seen(), base)
		status("in the next run")
	}
	sameFiles(r, "project", files(r, r.live, true), project)
}
