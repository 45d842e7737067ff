package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// TestApplyGivesTheDelegatesBytes runs random edits on random trees twice: through locum, and directly on a twin.
func TestApplyGivesTheDelegatesBytes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			w := rig.New(t, rig.Options{Files: map[string]string{"keep": "1"}})
			twin := w.Path("../twin")
			w.Write(twin+"/keep", "1")
			both := func(script string) { w.Sh("(" + script + "); cd " + twin + "; " + script) }
			// Rounds share one pooled workspace, so each also tests what the last one left.
			for round := range 6 {
				both(randomEdits(random, 8))
				if round%2 == 0 {
					w.Sh("git add -A && git commit -q --allow-empty -m c")
				}
				both(randomEdits(random, 3))
				script := randomEdits(random, 8) + fmt.Sprintf("echo %d >round", round)
				w.Locum("run", "--command", script, "--check", "true").Want(0)
				w.Locum("apply", "last").Want(0)
				w.Sh("cd " + twin + "; " + script)
				if differ := files(t, twin).Changes(files(t, w.Project)); len(differ) > 0 {
					t.Fatalf("round %d: %q differ after:\n%s", round, differ, script)
				}
			}
		})
	}
}

// files leaves out folders, which git and patches do not track, and .git.
func files(t *testing.T, dir string) rig.Tree {
	tree := rig.Digest(t, dir)
	for name := range tree {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || info.IsDir() || strings.HasPrefix(name, ".git/") {
			delete(tree, name)
		}
	}
	return tree
}

func randomEdits(random *rand.Rand, n int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	name := func() string { return pick(`a`, `b`, `'-c d'`, `'é"*'`, `"$(printf 'x\377\ny')"`) }
	var script strings.Builder
	for range n {
		path, prepare := "./"+name(), ""
		if random.IntN(2) == 0 {
			prepare = fmt.Sprintf("{ test -d %s -a ! -L %[1]s || { rm -rf %[1]s; mkdir %[1]s; }; }; ", path)
			path += "/" + name()
		}
		content := pick(``, `one\ntwo\n`, `one\r\ntwo\r\n`, `no end`, `\000\001\377`, `\377\376a\000`, `caf\351\n`)
		isFile := fmt.Sprintf("test -f %s -a ! -L %[1]s && ", path)
		fmt.Fprintf(&script, "%s%s; ", prepare, pick(
			fmt.Sprintf("rm -rf %s; printf '%s' >%[1]s", path, content),
			fmt.Sprintf("rm -rf %s; printf '%s' >%[1]s", path, content),
			isFile+fmt.Sprintf("printf '%s' >>%s", content, path),
			isFile+"chmod "+pick("+x", "-x")+" "+path,
			fmt.Sprintf("rm -rf %s; ln -s %s %[1]s", path, pick("keep", "../nowhere")),
			"rm -rf "+path,
		))
	}
	return script.String() + "true; "
}
