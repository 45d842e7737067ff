package rig

import (
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

type (
	worldKey   struct{}
	digestsKey struct{}
)

// Params runs each script in dir in a world of its own. A script's files are in $WORK, where it starts; HOME is
// elsewhere. Scripts run as the user of the tests, so Options.Files and Unprivileged do not apply. They can use:
//
//	locum ARGS...               like exec locum
//	exits CODE PROGRAM ARGS...  like exec, and wants that exit code
//	tools NAME...               puts tools on PATH, or skips the script
//	repo                        makes the current folder a repository and commits its files
//	field PATH REGEXP [FILE]    wants a whole JSON value in stdout or FILE to match; PATH is like checks.0.passed
//	keep NAME PATH [FILE]       stores such a value in $NAME
//	digest DIR                  remembers a tree, .git included
//	unchanged DIR               wants it as remembered
//
// In a PATH, # is an array's length. Strings are matched bare, and other values as compact JSON.
// locum, field and unchanged can be negated with !.
func Params(dir string, o Options) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			w := New(env.T().(testing.TB), o)
			env.Vars = append(env.Vars, w.Environ()...)
			env.Values[worldKey{}], env.Values[digestsKey{}] = w, map[string]Tree{}
			env.Defer(w.killAll) // Before $WORK is removed.
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"locum": cmdLocum, "exits": cmdExits, "tools": cmdTools, "repo": cmdRepo,
			"field": cmdField, "keep": cmdKeep, "digest": cmdDigest, "unchanged": cmdUnchanged,
		},
	}
}

// ScriptWorld returns the world of a script, for a package's own commands.
func ScriptWorld(ts *testscript.TestScript) *World { return ts.Value(worldKey{}).(*World) }

func usage(ts *testscript.TestScript, ok bool, form string) {
	if !ok {
		ts.Fatalf("usage: %s", form)
	}
}

func exitCode(ts *testscript.TestScript, name string, args []string) int {
	err := ts.Exec(name, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func cmdLocum(ts *testscript.TestScript, neg bool, args []string) {
	if code := exitCode(ts, "locum", args); (code != 0) != neg {
		ts.Fatalf("unexpected exit code %d", code)
	}
}

func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) >= 2, "exits CODE PROGRAM ARGS...")
	if code := exitCode(ts, args[1], args[2:]); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func cmdTools(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) > 0, "tools NAME...")
	ScriptWorld(ts).Use(args...)
}

func cmdRepo(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 0, "repo")
	w := *ScriptWorld(ts)
	w.Dir = ts.MkAbs(".")
	w.Git("init", "-q")
	w.Commit(nil)
}

func cmdField(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 2 || len(args) == 3, "field PATH REGEXP [FILE]")
	value := jsonField(ts, args[0], args[2:])
	matched, err := regexp.MatchString("(?s)^(?:"+args[1]+")$", value)
	ts.Check(err)
	if matched == neg {
		ts.Fatalf("%s is %q", args[0], value)
	}
}

func cmdKeep(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && (len(args) == 2 || len(args) == 3), "keep NAME PATH [FILE]")
	ts.Setenv(args[0], jsonField(ts, args[1], args[2:]))
}

func jsonField(ts *testscript.TestScript, path string, file []string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(append(file, "stdout")[0])), &value))
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			if key == "#" {
				value, found = len(parent), true
			} else if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			ts.Fatalf("no %s in %s", key, path)
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	text, err := json.Marshal(value)
	ts.Check(err)
	return string(text)
}

func cmdDigest(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 1, "digest DIR")
	dir := ts.MkAbs(args[0])
	ts.Value(digestsKey{}).(map[string]Tree)[dir] = Digest(ScriptWorld(ts).T, dir)
}

func cmdUnchanged(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 1, "unchanged DIR")
	dir := ts.MkAbs(args[0])
	before, ok := ts.Value(digestsKey{}).(map[string]Tree)[dir]
	usage(ts, ok, "digest DIR, then unchanged DIR")
	if changes := before.Changes(Digest(ScriptWorld(ts).T, dir)); (len(changes) > 0) != neg {
		ts.Fatalf("changed paths: %q", changes)
	}
}
