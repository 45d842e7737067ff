// Package agydelegate_test drives the agy delegation wrapper's contract, both audits and the Claude Code plugin.
package agydelegate_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func options() rig.Options {
	return rig.Options{Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in", "RUNS": ".claude/agy/runs"}}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	params := rig.Params("testdata", options())
	params.Cmds["edit"] = edit
	testscript.Run(t, params)
}

// edit BUNDLE FILE OLD NEW [rehash] tampers with a file, and with rehash makes hashes.json fit.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	replace := func(name, from, to string) string {
		path := ts.MkAbs(args[0] + "/" + name)
		edited := strings.ReplaceAll(ts.ReadFile(path), from, to)
		if edited == ts.ReadFile(path) {
			ts.Fatalf("%s has no %q", name, from)
		}
		ts.Check(os.WriteFile(path, []byte(edited), 0o600))
		return edited
	}
	content := replace(args[1], args[2], args[3])
	if len(args) > 4 {
		var hashes struct{ Files map[string]string }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0]+"/hashes.json")), &hashes))
		entry := `"` + args[1] + `": "`
		replace("hashes.json", entry+hashes.Files[args[1]], fmt.Sprintf("%s%x", entry, sha256.Sum256([]byte(content))))
	}
}

func world(t *testing.T, unprivileged bool) *rig.World {
	o := options()
	o.Files, o.Unprivileged = map[string]string{"a.txt": "one\n", "src/b.txt": "b\n", ".gitignore": "*.out\n"}, unprivileged
	return rig.New(t, o)
}

const bundle = ".claude/agy/runs/r/"

// launch is the command line that runs a task as the run r.
func launch(task string, flags ...string) []string {
	return slices.Concat([]string{"agy-delegate", "--launch-agy", "--run-id", "r", "--task", task}, flags)
}

func readJSON(w *rig.World, path string) (object map[string]any) {
	w.T.Helper()
	if err := json.Unmarshal([]byte(w.Read(path)), &object); err != nil {
		w.T.Fatal(path, err)
	}
	return object
}
