package agydelegate_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// wantEnding checks that the exit code, stdout, the bundle and the audit store all tell the same story.
func wantEnding(w *rig.World, out rig.Output, status, reason string) {
	w.T.Helper()
	code := 1
	if status == "success" || status == "patch_ready" {
		code = 0
	}
	out.Want(code, "\nStatus: "+status+"\n", reason)
	result := readJSON(w, bundle+"result.json")
	if result["status"] != status || readJSON(w, bundle+"run-lease.json")["status"] != status ||
		(code == 1) != (result["error"] != nil) || (code == 1 && !strings.Contains(fmt.Sprint(result["error"]), reason)) {
		w.T.Errorf("the bundle disagrees: %v", result)
	}
	if out.Stdout != w.Read(bundle+"projection.md") || out.Stderr != "" {
		w.T.Errorf("the output is not the projection alone:\n%s", out)
	}
	if w.Read(w.Home+"/.claude/delegation-audit/runs/r/result.json") != w.Read(bundle+"result.json") {
		w.T.Error("the audit store has another result")
	}
	if dirty := w.Git("status", "--porcelain"); dirty != "" {
		w.T.Errorf("git status shows %s", dirty)
	}
	w.Locum("audit", "r").Want(0)
}

// standIn answers as briefly as a program can that poses as agy, and then runs the rest of the script.
const standIn = `#!/bin/sh
case "$*" in *--input-format*) read -r prompt;; *) exit 1;; esac
echo two > a.txt
echo '{"event":"result","result":{"status":"SUCCESS","response":"Done."}}'
`

func TestStatuses(t *testing.T) {
	t.Parallel()
	const edit, required, review = "write a.txt two", "|--verification-required", "--role|reviewer"
	for name, c := range map[string]struct{ script, flags, status, reason string }{
		"patch":               {edit, "--write-set|a.txt|--verification-command|grep two a.txt" + required, "patch_ready", "✓ grep two"},
		"review":              {"say No findings.", review, "success", "> No findings."},
		"reviewer may edit":   {"say Fine.", review + "|--mode|patch-only|--verification-command|true" + required, "success", "✓ true"},
		"idle coder":          {"say Done.", "", "error", "no_changes: the delegate changed nothing"},
		"plan gap wins":       {`say "PATH_MISSING: x\nPLAN_GAP: which?"`, "", "plan_gap", "which?"},
		"test conflict":       {"say TEST_CONFLICT: they differ", "", "test_conflict", "they differ"},
		"path missing":        {"say PATH_MISSING: c.txt", "", "path_missing", "c.txt"},
		"fallback marker":     {edit + " ;; say FALLBACK_SUSPECTED: not me", "", "fallback_suspected", "not me"},
		"echoed markers":      {edit + " ;; report prompt", "", "patch_ready", "PLAN_GAP:"},
		"timeout":             {"hang", "--timeout-seconds|1", "timeout", "timeout_seconds"},
		"silence":             {"hang", "--no-output-seconds|1", "no_output", "no_output_seconds"},
		"no answer":           {"fail empty", "", "no_output", "without an answer"},
		"crash":               {"fail crash", "", "error", "exit code 137"},
		"denied":              {"fail denied", "", "error", "denied: "},
		"quota":               {"fail quota", "", "error", "quota_exhausted: "},
		"no agy":              {edit, "--agy-bin|./gone", "error", "gone"},
		"moved into scope":    {"run mv a.txt src/a.txt", "--write-set|src", "out_of_scope_mutation", "a.txt"},
		"no globs":            {edit, "--write-set|*.txt", "out_of_scope_mutation", "a.txt"},
		"literal brackets":    {"write [id]*/c.txt c", "--write-set|[id]*", "patch_ready", "[id]*/c.txt"},
		"name is no prefix":   {edit, "--write-set|a", "out_of_scope_mutation", "a.txt"},
		"dot matches nothing": {edit, "--write-set|.", "out_of_scope_mutation", "a.txt"},
		"no-write":            {"write x.out x", review, "out_of_scope_mutation", "x.out"},
		"commit":              {edit + " ;; run git -c user.name=a -c user.email=a@example.com commit -qam x", "", "checks_failed", "1 commit"},
		"check fails":         {edit, "--verification-command|false" + required, "checks_failed", "false"},
		"check is advisory":   {edit, "--verification-command|false|--verification-command|true", "patch_ready", "✓ true"},
		"check is absent":     {edit, "--verification-command|no-such-program" + required, "checks_failed", "no-such-program"},
		"check is skipped":    {edit, "--verification-run-scope|none|--verification-command|true" + required, "checks_failed", "run_scope is none"},
		"check in no-write":   {"say Fine.", review + "|--verification-command|false" + required, "checks_failed", "false"},
		"ignored file helps":  {edit + " ;; write x.out x", "--verification-command|test -f x.out" + required, "checks_failed", "x.out"},
		"unproven":            {standIn, "", "fallback_suspected", "named no conversation"},
		"unproven is allowed": {standIn, "--no-provenance-required", "patch_ready", ""},
		"answers, then fails": {standIn + "exit 3", "", "error", "exit code 3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world(t, false)
			task, flags := "fake: "+c.script, strings.FieldsFunc(c.flags, func(r rune) bool { return r == '|' })
			if strings.HasPrefix(c.script, "#!") {
				w.Write(w.Bin+"/stand-in", c.script)
				task, flags = "t", append(flags, "--agy-bin", w.Bin+"/stand-in", "--model", "exact-id")
			}
			wantEnding(w, w.Locum(launch(task, flags...)...), c.status, c.reason)
			if c.status != "patch_ready" {
				w.Locum("apply", "r").Want(1)
			}
		})
	}
}

func TestSignInIsTheUsersChoice(t *testing.T) {
	t.Parallel()
	w := world(t, false)
	delete(w.Env, "LOCUM_AGY_AUTH")
	wantEnding(w, w.Locum(launch("fake: write a.txt two")...), "error", "auth_required: ")
	if result := readJSON(w, bundle+"result.json"); result["agy_launched"] != false || result["receipt"] != nil {
		t.Error(result)
	}
}

func TestSignals(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"at the start", "agy then exits 0", "in a check"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			w, marker := world(t, false), rig.Marker()
			// The marker is in no command line until the sleep starts.
			w.Commit(map[string]string{"linger": "setsid sleep " + marker + " & wait\n"})
			// The check also runs on the base, while agy works. It lingers only on the patch.
			args := launch("fake: write a.txt two", "--verification-command", "grep one a.txt || sh linger", "--verification-required")
			if moment == "agy then exits 0" {
				w.Write(w.Bin+"/stand-in", strings.Replace(standIn, "echo '{", "trap : TERM; . ./linger; echo '{", 1))
				args = launch("t", "--agy-bin", w.Bin+"/stand-in", "--model", "exact-id")
			}
			p, early := w.Start(w.Command("locum", args...)), moment == "at the start"
			rig.Eventually(t, "the moment", func() bool {
				return (early && w.Exists(bundle+"envelope.json")) || len(rig.Survivors(t, marker)) > 0
			})
			for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGTERM} {
				_ = p.Process.Signal(signal) // it may be gone by the last
			}
			wantEnding(w, p.Wait(), "error", "cancelled")
			if checks := readJSON(w, bundle+"checks.json"); checks["passed"] == true {
				t.Error(checks)
			}
			if !early && !strings.Contains(w.Read(bundle+"diff.patch"), "+two") {
				t.Error("the partial patch is lost")
			}
			if left := rig.Survivors(t, marker); len(left) > 0 {
				t.Errorf("processes are left: %v", left)
			}
		})
	}
}
