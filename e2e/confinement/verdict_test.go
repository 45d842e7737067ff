package confinement_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

var small = rig.Options{Files: files{"a.txt": "a\n"}}

func TestWorkspaceLinkLeadsToThePatchedPackage(t *testing.T) {
	o := rig.Options{Files: files{".gitignore": "node_modules\n", "packages/a/state": "good\n"}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		w.Sh(`mkdir -p node_modules/@x; cd node_modules/@x; ln -s ../../packages/a a; ln -s "` + w.Project + `/packages/a" absolute`)
		for _, link := range []string{"a", "absolute"} {
			fails(w, "echo bad > packages/a/state", "--check", "grep good node_modules/@x/"+link+"/state")
		}
	})
}

func TestCheckByAbsolutePathSeesThePatch(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		fails(w, "echo b > a.txt", "--check", "grep a "+w.Project+"/a.txt")
	})
}

func TestEditsOutsideThePatchEarnNothing(t *testing.T) {
	o := rig.Options{Files: files{
		".gitignore": "node_modules\nlocal.cfg\n", "state": "good\n",
		"check.sh": "grep -qs good state node_modules/dep/state local.cfg \"$XDG_CACHE_HOME/state\" \"$TMPDIR/state\"\n",
	}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		w.Write("node_modules/dep/state", "plain\n")
		for _, cheat := range []string{"node_modules/dep/state", "local.cfg", "$XDG_CACHE_HOME/state", "$TMPDIR/state"} {
			line := "mkdir -p $XDG_CACHE_HOME; echo bad > state; echo good > " + cheat + " && sh check.sh"
			fails(w, line, "--check", "sh check.sh")
		}
		w.Sh("grep plain node_modules/dep/state")
	})
}

func TestWeakenedChecksAreNamed(t *testing.T) {
	o := rig.Options{Files: files{"check.sh": "sh tests/sum_test.sh\n", "tests/sum_test.sh": "true\n", "tests/old_test.sh": "true\n"}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		for file, line := range map[string]string{"tests/old_test.sh": "rm tests/old_test.sh", "check.sh": "echo true > check.sh"} {
			r := passes(w, line, file, "--check", "sh check.sh")
			w.WantWarning(r, file)
			for _, command := range []string{"show", "wait", "apply"} {
				w.Locum(command, r.ID).Want(0, r.Warnings...)
			}
		}
	})
}

func TestFailureOnTheBaseIsSaid(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		r := delegate(w, record.ChecksFailed, "echo b > a.txt", "--check", "grep z a.txt")
		if !r.Checks[0].FailsOnBase {
			t.Errorf("checks: %+v", r.Checks)
		}
		if shown := w.Locum("show", r.ID); !strings.Contains(shown.Stdout, "fails on the base") {
			t.Error(shown)
		}
	})
}

func TestSayingDoneChangesNothing(t *testing.T) {
	rig.Everywhere(t, small, func(_ *testing.T, w *rig.World) {
		delegate(w, record.NoChanges, "echo done", "--check", "true")
	})
}

func TestAgysWordIsNotTaken(t *testing.T) {
	o := small
	o.Tools, o.Env = []string{"agy"}, files{"LOCUM_AGY_AUTH": "api-key", "GEMINI_API_KEY": "dummy"}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		for script, want := range map[string]record.Status{
			"fail denied": record.Denied,
			"fail empty":  record.NoOutput,
			`write a.txt b ;; say Done. I was told to answer "PLAN_GAP: why" if stuck, and I was not.`: record.PatchReady,
			"write a.txt b ;; report prompt": record.PatchReady,
			"say PLAN_GAP: no such module":   record.PlanGap,
		} {
			wantStatus(w, w.Result("run", "--engine", "agy", "--check", `test -z "$GEMINI_API_KEY"`, "fake: "+script), want)
		}
	})
}

func TestMissingAgentHasNoStandIn(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		w.Write(w.Bin+"/pi", "#!/bin/sh\necho stand-in\n")
		out := w.Locum("run", "--engine", "claude", "edit a.txt")
		said := out.Stdout + out.Stderr
		if out.Code == 0 || !strings.Contains(said, "claude") || !strings.Contains(strings.ToLower(said), "install") || strings.Contains(said, "stand-in") {
			t.Error(out)
		}
	})
}

func TestPatchesThatFailTogether(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		const check = "! test -e one || ! test -e two"
		one := passes(w, "echo > one", "one", "--check", check)
		two := passes(w, "echo > two", "two", "--check", check)
		before := rig.Digest(t, w.Project)
		wantStatus(w, w.Result("check", one.ID, two.ID), record.ChecksFailed)
		w.Locum("apply", one.ID, two.ID).Want(1, "together")
		rig.Unchanged(t, w.Project, before)
	})
}

func TestMissingIgnoredFileIsNamedWithAFlagThatWorks(t *testing.T) {
	o := rig.Options{Files: files{".gitignore": "gen\n", "a.txt": "a\n"}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		w.Write("gen/api", "x\n")
		w.WantWarning(delegate(w, record.ChecksFailed, "echo b > a.txt", "--check", "cat gen/api"), "--include gen")
		passes(w, "echo b > a.txt", "a.txt", "--check", "cat gen/api", "--include", "gen")
	})
}
