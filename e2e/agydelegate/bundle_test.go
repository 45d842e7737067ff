package agydelegate_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/locum/locum/e2e/rig"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// render spells out a folder, with what differs between runs and machines masked.
func render(w *rig.World, dir string) string {
	var b strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, dir)
		if info, err := entry.Info(); err != nil || info.Mode().Perm()&^0o100 != 0o600 {
			w.T.Errorf("%s is not private", path)
		}
		switch {
		case entry.IsDir():
		case name == "/stdout.log" || strings.HasPrefix(name, "/patch/"):
			fmt.Fprintf(&b, "== %s (not empty: %t)\n", name, w.Read(path) != "")
		default:
			fmt.Fprintf(&b, "== %s\n%s\n", name, w.Read(path))
		}
		return nil
	})
	if err != nil {
		w.T.Fatal(err)
	}
	s := b.String()
	result := readJSON(w, dir+"/result.json")
	if id, ok := result["locum_run_id"].(string); ok {
		s = strings.ReplaceAll(s, id, "ID")
	}
	s = strings.NewReplacer(w.Project, "PROJECT", w.Git("rev-parse", "HEAD"), "BASE").Replace(s)
	for _, mask := range [][2]string{
		{`\d{4}-\d\d-\d\dT[\d:.]+\+00:00`, "TIME"},
		{`("(pid|process_id|wall_time_s|elapsed_seconds|bytes_produced|stdout_bytes)": )(0\.0*)?[1-9][\d.]*`, "${1}N"},
		{`(?m)^(    "\S+\.\w+": )"[0-9a-f]{64}"`, "${1}HASH"},
		{`("(working_directory|confinement|cwd)": )".+"`, "${1}VARIES"},
		{`"/\S*agy"`, "AGY"}, {`session \w+`, "session NAME"}, {`passed in \S+`, "passed in TIME"},
		// agy's arguments, the start of the prompt and the names of steps are the core's, and have their own tests.
		{`\[\s+AGY,[^\]]+\]`, "[AGY, ARGUMENTS]"}, {`(?s)(== /prompt.txt\n).+?(# agy delegation)`, "$1...\n$2"}, {`(TIME step .*\n)+`, "STEPS\n"},
	} {
		s = regexp.MustCompile(mask[0]).ReplaceAllString(s, mask[1])
	}
	return s
}

func TestBundleFiles(t *testing.T) {
	t.Parallel()
	args := launch(`fake: write a.txt "two\n" ;; say Changed it.`, "--write-set", "a.txt", "--verification-command", "cat a.txt", "--verification-required")
	for name, args := range map[string][]string{"launched": args, "validated": append(args[:len(args):len(args)], "--dry-run")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world(t, false)
			w.Locum(args...).Want(0)
			got, golden := render(w, filepath.Clean(w.Path(bundle))), "testdata/"+name+".golden"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(golden); err != nil || got != string(want) {
				t.Errorf("%v\n%s", err, diff.Diff(golden, want, "got", []byte(got)))
			}
		})
	}
}

func TestPatchIsExactWhateverGitIsSetTo(t *testing.T) {
	t.Parallel()
	w := world(t, false)
	w.Commit(map[string]string{"a.txt": "one\r\ntwo\r\n"})
	w.Git("config", "diff.noprefix", "true")
	w.Git("config", "color.ui", "always")
	w.Locum(launch(`fake: write a.txt "one\r\ncaf\xe9\r\n" ;; write new.txt new ;; run touch .git/index.lock`)...).Want(0)
	w.Git("apply", bundle+"diff.patch")
	if w.Read("a.txt") != "one\r\ncaf\xe9\r\n" || w.Read("new.txt") != "new" {
		t.Errorf("got %q", w.Read("a.txt"))
	}
	w.Locum("audit", "r", "last").Want(0)
}

func TestOnlyTheBundleIsWritten(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := world(t, false)
		w.Env["LOCUM_SANDBOX"] = enforcer
		// In a script, the project's path is not rewritten to the copy's.
		w.Commit(map[string]string{"stray.sh": "echo x > " + w.Path("a.txt") + "\necho x > " + w.Path(bundle+"forged") + "\n" +
			"git -c user.name=a -c user.email=a@example.com commit --allow-empty -qm x\n"})
		before := rig.Digest(t, w.Project)
		w.Locum(launch("fake: run sh stray.sh")...).Want(1, "made 1 commit")
		for _, path := range before.Changes(rig.Digest(t, w.Project)) {
			if !strings.HasPrefix(path, bundle) && !strings.HasPrefix(bundle, path+"/") || strings.HasSuffix(path, "forged") {
				t.Errorf("%s changed", path)
			}
		}
	})
}

func TestLongTaskAndLongAnswer(t *testing.T) {
	t.Parallel()
	w := world(t, false)
	w.Write(w.Home+"/task.md", strings.Repeat("A long task.\n", 20_000)+"fake: say "+strings.Repeat("word ", 6000))
	for level, most := range map[string]int{"minimal": 3000, "summary": 25_000, "full": 40_000} {
		out := w.Locum("agy-delegate", "--launch-agy", "--role", "reviewer", "--task-file", w.Home+"/task.md", "--evidence", level).Want(0)
		if n := len(out.Stdout); n > most || n < most/2 {
			t.Errorf("%s printed %d bytes", level, n)
		}
	}
}

func TestTheKeyStaysOutOfTheBundle(t *testing.T) {
	t.Parallel()
	w := world(t, false)
	w.Env["LOCUM_AGY_AUTH"], w.Env["GEMINI_API_KEY"] = "api-key", "dummy-0123456789abcdef"
	w.Locum(launch("fake: run echo $GEMINI_API_KEY", "--role", "reviewer")...).Want(0)
	if log := w.Read(bundle + "stdout.log"); strings.Contains(log, w.Env["GEMINI_API_KEY"]) || !strings.Contains(log, "locum-placeholder") {
		t.Errorf("the log:\n%s", log)
	}
}
