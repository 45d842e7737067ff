package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/workspace"
)

func TestRelocatedTreeKeepsItsNameAndNeighbours(t *testing.T) {
	t.Parallel()
	r := newRig(t, `w a a; w ../sibling/f one; w ../gone/f x; w ../.cargo/config x; w ../../libs/f two; ln -s ../sibling link`)
	relocated := workspace.MirrorOptions{Relocated: true}
	r.mirror(relocated)
	equal(t, "name", filepath.Base(r.Tree), "live")
	equal(t, "neighbours", sh(t, r.Tree, "cat ../sibling/f link/f ../../libs/f; test ! -e ../.cargo"), "one\none\ntwo")

	sh(t, r.live, "rm -r ../gone; w ../new/f three")
	r.mirror(relocated)
	equal(t, "a later neighbour", sh(t, r.Tree, "test ! -L ../gone; cat ../new/f; w ../live/a edited"), "three")
	equal(t, "patch", summary(r.capture().Patch), "a")

	check(t, r.Release())
	check(t, r.pool.Remove(r.Name))
	equal(t, "the user's files", sh(t, r.live, "cat a ../sibling/f"), "a\none")
}

func TestTaggedCachesNeedNoIgnoreRule(t *testing.T) {
	t.Parallel()
	r := newRig(t, `git init -q; w kept/CACHEDIR.TAG x; commit; w target/CACHEDIR.TAG x; w .venv/CACHEDIR.TAG x; w .venv/pyvenv.cfg x`)
	r.mirror(workspace.MirrorOptions{})
	equal(t, "tree", names(r.seen()), ".venv/CACHEDIR.TAG .venv/pyvenv.cfg kept/CACHEDIR.TAG")
	sh(t, r.Tree, `w target/CACHEDIR.TAG x; w target/debug/app x; w kept/new x`)
	captured := r.capture()
	equal(t, "patch", summary(captured.Patch), "+kept/new")
	equal(t, "ignored", strings.Join(captured.Ignored, " "), "target")
}

func TestCompiledFilesAreOlderThanEverySource(t *testing.T) {
	t.Parallel()
	r := newRig(t, `git init -q; w main.c a; w main.h a; commit; printf '\177ELF' > users.o`)
	r.mirror(workspace.MirrorOptions{})
	sh(t, r.Tree, `printf '\177ELF' | tee main.o lib.a > app; w script x; chmod +x app script; w main.h b`)
	r.reset(r.capture().Patch)
	for name, want := range map[string]bool{"users.o": true, "main.o": true, "app": true, "lib.a": false, "script": false} {
		if older := r.mtime(name).Before(r.mtime("main.c")); older != want {
			t.Errorf("%s is older than an untouched source: %v", name, older)
		}
	}
}

func TestMissedNamesIgnoredFilesThatAFailureMentions(t *testing.T) {
	r := newRig(t, `git init -q; printf '%s\n' gen dist build live .env _version.py __pycache__ > .gitignore
		for f in p/a/dist/x p/b/dist/x src/gen/api.js build/x live/x .env pkg/_version.py pkg/__pycache__/x src/a.js; do w $f x; done; chmod +x build/x`)
	t.Setenv("PATH", r.live+"/build:"+os.Getenv("PATH"))
	r.mirror(workspace.MirrorOptions{})
	for output, want := range map[string]string{
		"Error: Cannot find module './gen/api'":                        "src/gen",
		"ModuleNotFoundError: No module named 'pkg._version'":          "pkg/_version.py",
		"open .env: no such file or directory":                         ".env",
		"build failed: cannot find symbol":                             "",
		"sh: 1: x: not found":                                          "build",
		"/opt/build/sh: 1: y: not found":                               "",
		"Cannot find module '" + r.Tree + "/node_modules/b/dist/i.js'": "p/b/dist",
		"ok build/x": "",
		"cannot open " + r.live + "/src/b.js or __pycache__/a.": "",
	} {
		missed, err := r.Missed(output)
		check(t, err)
		equal(t, output, strings.Join(missed, " "), want)
	}
}

func TestRelocatedScriptRunsFromAPathWithASpace(t *testing.T) {
	t.Parallel()
	r := newRig(t, `w .venv/pyvenv.cfg x; w .venv/bin/tool "#!$PWD/.venv/bin/python -e
echo ran"; chmod +x .venv/bin/tool; ln -s /bin/sh .venv/bin/python`)
	check(t, r.Release())
	var err error
	r.Slot, err = workspace.Pool{Dir: r.dir + "/my $disk"}.Acquire(t.Context(), workspace.AcquireOptions{})
	check(t, err)
	r.mirror(workspace.MirrorOptions{Relocated: true})
	sh(t, r.live, "rm .venv/bin/python")
	equal(t, "output", sh(t, r.Tree, ".venv/bin/tool"), "ran")
}
