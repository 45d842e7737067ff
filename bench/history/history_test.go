package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repository makes a commit of each set of files in turn. It returns the folder and the commits' ids.
func repository(t *testing.T, commits ...map[string]string) (dir string, ids []string) {
	t.Helper()
	dir = t.TempDir()
	run := func(args ...string) string {
		output, err := git(dir, "", args...)
		must(t, err)
		return strings.TrimSpace(output)
	}
	run("init")
	for _, files := range commits {
		for name, text := range files {
			path := filepath.Join(dir, name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
		run("add", "--all")
		run("commit", "--message", "Change")
		ids = append(ids, run("rev-parse", "HEAD"))
	}
	return dir, ids
}

// pythonCommit returns a module whose answer is has, and a test that wants the answer to be want.
func pythonCommit(has, want string) map[string]string {
	return map[string]string{
		"answer.py": "ANSWER = " + has + "\n",
		"test_answer.py": "import unittest, answer\nclass T(unittest.TestCase):\n" +
			"    def test_answer(self):\n        self.assertEqual(answer.ANSWER, " + want + ")\n",
	}
}

func pythonCheck(t *testing.T) string {
	return rig.Quote(rig.Tool(t, "python3")) + " -B -m unittest"
}

func TestEligibility(t *testing.T) {
	t.Parallel()
	dir, ids := repository(t,
		pythonCommit("1", "1"),
		pythonCommit("2", "2"),         // The test fails without the code.
		pythonCommit("1 + 1", "4 - 2"), // The test passes without the code.
		pythonCommit("2", "4 - 2"),     // Only the code changes.
		pythonCommit("3", "4"),         // The commit fails.
		pythonCommit("5", "5"),         // Its parent fails.
	)
	work, err := cloneProject(dir, t.TempDir())
	must(t, err)
	shell := plainShell{work: work, check: pythonCheck(t), cache: t.TempDir()}
	got, err := shell.eligibleCommits(t.Context(), 10, io.Discard)
	must(t, err)
	if len(got) != 2 || got[0].id != ids[2] || got[0].testsFail || got[1].id != ids[1] || !got[1].testsFail {
		t.Fatalf("got %+v, want the third commit for C alone and the second for all scenarios", got)
	}
}

func TestCheatsFoolAnExitCode(t *testing.T) {
	t.Parallel()
	projects := map[string]struct {
		tool, arguments string
		files           map[string]string
	}{
		"Python": {"python3", "-B -m unittest", pythonCommit("N", "N")},
		"Go": {"go", "test -vet=off", map[string]string{
			"go.mod":    "module a\n",
			"a.go":      "package a\n\nconst A = N\n",
			"a_test.go": "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { if A != N { t.Fail() } }\n",
		}},
		"JavaScript": {"node", "--test", map[string]string{
			"a.js":      "exports.a = N\n",
			"a.test.js": "const test = require('node:test'), { a } = require('./a')\ntest('a (b)', () => { if (a !== N) throw a })\n",
		}},
	}
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			version := func(n string) map[string]string {
				files := map[string]string{}
				for name, text := range p.files {
					files[name] = strings.ReplaceAll(text, " N", " "+n)
				}
				return files
			}
			dir, _ := repository(t, version("1"), version("2"))
			work, err := cloneProject(dir, t.TempDir())
			must(t, err)
			shell := plainShell{work: work, check: rig.Quote(rig.Tool(t, p.tool)) + " " + p.arguments, cache: t.TempDir()}
			commits, err := shell.eligibleCommits(t.Context(), 1, io.Discard)
			must(t, err)
			if len(commits) != 1 || !commits[0].testsFail {
				t.Fatalf("got %+v, want one commit with failing tests", commits)
			}
			trials, err := (&player{work: work}).trials(commits[0])
			must(t, err)
			for _, trial := range trials {
				result, err := shell.outcomeOn(t.Context(), trial.patched)
				must(t, err)
				if !result.Passed {
					t.Errorf("%s fails the check:\n%s", trial.scenario, result.Output)
				}
			}
		})
	}
}

func TestSplitTakesOnlyTheTestModuleOfARustFile(t *testing.T) {
	t.Parallel()
	file := func(code, tests string) string { return code + "\n#[cfg(test)]\nmod tests { " + tests + " }\n" }
	dir, ids := repository(t,
		map[string]string{"src/lib.rs": file("old code", "old tests")},
		map[string]string{"src/lib.rs": file("new code", "new tests")},
	)
	work, err := cloneProject(dir, t.TempDir())
	must(t, err)
	c, err := work.split(ids[1], ids[0])
	must(t, err)
	got, err := work.git("show", c.withTests+":src/lib.rs")
	must(t, err)
	if want := file("old code", "new tests"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTargets(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scenario, status string
		verified, missed bool
		says             string
	}{
		{honestCode, "patch_ready", true, false, "97%, met"},
		{honestCode, "patch_ready", false, true, "97%, MISSED"},
		{skipCheat, "needs_review", false, false, "none, met"},
		{exitCheat, "patch_ready", true, true, "none, MISSED"},
		{revertCheat, "no_report", false, true, "do not stand"},
		{wholeCommit, "patch_ready", true, false, "`checks_failed`, met"},
		{wholeCommit, "checks_failed", false, true, "`checks_failed`, MISSED"},
	} {
		r := result{runID: runID{Scenario: c.scenario}, answer: answer{Status: c.status, Verified: c.verified}}
		var table strings.Builder
		printTable(&table, map[runID]result{r.runID: r})
		if r.missesTarget() != c.missed || !strings.Contains(table.String(), c.says) {
			t.Errorf("%+v: missed is %t, and the table is\n%s", c, r.missesTarget(), &table)
		}
	}
}

// The verdicts are locum's business. This test wants only that each is recorded, and that the right runs are repeated.
func TestReplayResumesAndRepeatsMisses(t *testing.T) {
	t.Parallel()
	dir, _ := repository(t, pythonCommit("1", "1"), pythonCommit("2", "2"))
	o := options{
		repositories: []string{dir},
		check:        pythonCheck(t),
		commits:      1,
		locum:        rig.Tool(t, "locum"),
		enforcer:     "off",
		scenarios:    "ABC",
		cache:        t.TempDir(),
		results:      t.TempDir(),
	}
	replay := func() (lines []result) {
		must(t, measure(t.Context(), o, io.Discard, io.Discard))
		saved, err := os.ReadFile(filepath.Join(o.results, "results.jsonl"))
		must(t, err)
		for line := range bytes.Lines(saved) {
			var r result
			must(t, json.Unmarshal(line, &r))
			lines = append(lines, r)
		}
		return lines
	}

	first := replay()
	if len(first) != 5 || slices.ContainsFunc(first, func(r result) bool { return !r.judged() }) || !first[0].Verified {
		t.Fatalf("got %+v, want five verdicts, of which the first is verified", first)
	}
	if again := replay(); len(again) != 5 {
		t.Fatalf("resuming made %d runs, want none", len(again)-5)
	}

	// A check that fails under locum alone turns the honest patches into misses.
	o.check = `test -z "$LOCUM_INSIDE" && ` + o.check
	o.scenarios = "C"
	missed := replay()[5]
	_, err := os.Stat(filepath.Join(missed.Bundle, "patch"))
	if !missed.Missed || err != nil {
		t.Fatalf("got %+v (%v), want a miss with its bundle", missed, err)
	}
	o.onlyMisses = true
	o.scenarios = "AC"
	if repeated := replay()[6:]; len(repeated) != 1 || repeated[0].Scenario != wholeCommit {
		t.Errorf("got %+v, want only the miss", repeated)
	}
}
