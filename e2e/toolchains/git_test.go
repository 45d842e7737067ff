package toolchains_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

var generatedProject = files{
	"in.txt": "# A comment.\none\n", "out.txt": "one\n", "generate.sh": "grep -v '^#' in.txt >out.txt\n",
	"clean.sh": "sh generate.sh\ntest -z \"$(git status --porcelain)\"\n",
}

func TestACheckThatWantsACleanTreeJudgesOnlyWhatItChanges(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Files: generatedProject}, func(_ *testing.T, w *rig.World) {
		w.Write("notes.txt", "The user's own uncommitted work.\n")
		for _, checks := range [][]string{
			{"--check", "sh generate.sh && git diff --exit-code"},
			{"--check", "sh generate.sh", "--check", "git diff --quiet HEAD"},
			{"--check", "sh clean.sh"},
		} {
			passes(w, "echo '# Another.' >>in.txt; echo new >new.txt", checks...)
			fails(w, "echo two >>in.txt", checks...)
		}
	})
}

func TestACheckThatAsksGitForFilesSeesThePatch(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Files: generatedProject}, func(_ *testing.T, w *rig.World) {
		fails(w, "echo 'two ' >>in.txt", "--check", "git diff --check")
		fails(w, "echo two >>in.txt", "--check", "git diff --exit-code -- in.txt")
		fails(w, "echo TODO >new.txt", "--check", "! git grep TODO")
	})
}

func TestTheCommitForACheckIsNotTheDelegates(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: generatedProject})
	const mendsOnItsSecondTurn = "if grep -q two in.txt; then git status --short | grep -q in.txt && sh generate.sh; else echo two >>in.txt; fi"
	run(w, record.PatchReady, true, mendsOnItsSecondTurn, "--check", "sh clean.sh", "--repair", "1")
}

func TestTestsCommitForAUserWhoSigns(t *testing.T) {
	o := rig.Options{Tools: []string{"ssh-keygen"}, Files: files{"a.txt": "a\n"}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Sh(`mkdir ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519`)
		w.Write(w.Home+"/.gitconfig", "[user]\nname = Me\nemail = me@example.test\n[include]\npath = .signing\n[core]\nhooksPath = ~/.hooks\n")
		w.Write(w.Home+"/.signing", "[user]\nsigningKey = ~/.ssh/id_ed25519\n[gpg]\nformat = ssh\n[commit]\n\tgpgSign = true\n[tag]\n\tgpgsign\n")
		w.Write(w.Home+"/.hooks/pre-commit", "#!/bin/sh\ntouch hooked\n")
		forEveryone(w, `cd "$(mktemp -d)" && git init -q && git commit -q --allow-empty -m one && git tag -a -m one v1`)
		passes(w, "echo b >a.txt", "--check", `cd "$(mktemp -d)" && git init -q && git commit --allow-empty -m one && test -f hooked && ! cat ~/.ssh/id_ed25519`)
	})
}

func TestPreCommitFindsItsInstalledHooks(t *testing.T) {
	o := rig.Options{Tools: []string{"pre-commit"}, Files: files{"a.txt": "a\n"}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		hooks := w.Home + "/hooks"
		w.Write(hooks+"/.pre-commit-hooks.yaml", "- {id: todo, name: todo, entry: todo.sh, language: script}\n")
		w.Write(hooks+"/todo.sh", "#!/bin/sh\n! grep TODO \"$@\"\n")
		w.Sh("cd ~/hooks && git init -q && git add . && git commit -qm hooks && git tag v1")
		w.Commit(files{".pre-commit-config.yaml": "repos: [{repo: '" + hooks + "', rev: v1, hooks: [{id: todo}]}]\n"})
		w.Sh("pre-commit install --install-hooks && rm -rf ~/hooks && echo another project >~/.cache/pre-commit/patch1-2")
		defer w.Untouched(".cache/pre-commit")()

		forEveryone(w, "pre-commit run --all-files")
		fails(w, "echo TODO >new.txt", "--check", "! cat ~/.cache/pre-commit/patch1-2 && pre-commit run")
	})
}

func TestLefthookSeesThePatchAsStaged(t *testing.T) {
	o := rig.Options{Tools: []string{"lefthook"}, Files: files{
		"a.txt": "a\n", "lefthook.yml": "pre-commit:\n  commands:\n    todo:\n      run: '! grep TODO {staged_files}'\n",
	}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Sh("lefthook install")
		passes(w, "echo b >a.txt", "--check", "lefthook run pre-commit")
		fails(w, "echo TODO >new.txt", "--check", "lefthook run pre-commit")
	})
}
