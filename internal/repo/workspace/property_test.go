package workspace_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/seeded"
)

// few makes the checks few, unless the command line says otherwise: each of them starts many gits.
func few(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		check(t, checks.Value.Set("15"))
	}
}

// scribble makes random edits. Few names make for many swaps of files, links and folders.
func scribble(t *rapid.T, root string) {
	parts := rapid.SampledFrom([]string{"a", "a.b", "a0", "x y\n", "out", "node_modules"})
	for range rapid.IntRange(0, 8).Draw(t, "edits") {
		path := root
		for _, part := range rapid.SliceOfN(parts, 1, 3).Draw(t, "path") {
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				check(t, os.RemoveAll(path))
				check(t, os.Mkdir(path, 0o755))
			}
			path = filepath.Join(path, part)
		}
		action := rapid.SampledFrom([]string{"write", "write", "script", "link", "remove"}).Draw(t, "action")
		content := rapid.SliceOfN(rapid.SampledFrom([]byte("ab\r\n\x00\xff")), 0, 3).Draw(t, "content")
		if info, err := os.Lstat(path); err != nil || action != "write" || !info.Mode().IsRegular() {
			check(t, os.RemoveAll(path))
		}
		switch action {
		case "write":
			check(t, os.WriteFile(path, content, 0o644))
		case "script":
			check(t, os.WriteFile(path, content, 0o755))
		case "link":
			check(t, os.Symlink("../"+parts.Draw(t, "target"), path))
		}
	}
}

func under(name, folder string) bool { return strings.Contains("/"+name, "/"+folder+"/") }

// Over several runs of one slot, the workspace is the project, the patch is the edit, and Reset rebuilds both.
func TestRandomRuns(t *testing.T) {
	few(t)
	seeded.Check(t, func(rt *rapid.T) {
		r := newRig(t, "git init -q; w .gitignore 'out/\nnode_modules/'")
		defer func() { _ = r.Abandon() }()
		project, err := workspace.Find(r.live)
		check(rt, err)
		for range 3 {
			scribble(rt, r.live)
			sh(rt, r.live, rapid.SampledFrom([]string{":", "git add -A", "git add -A; git commit -qm x --allow-empty"}).Draw(rt, "git"))
			if rapid.Bool().Draw(rt, "aged") {
				age()
			}
			base := files(rt, r.live, false)
			maps.DeleteFunc(base, func(name, _ string) bool {
				beforeDependency, _, _ := strings.Cut(name, "node_modules/")
				return under(beforeDependency, "out")
			})
			_, err := r.Mirror(t.Context(), project, workspace.MirrorOptions{})
			check(rt, err)
			sameFiles(rt, "base", files(rt, r.Tree, false), base)

			scribble(rt, r.Tree)
			edited := files(rt, r.Tree, false)
			captured, err := r.Capture(t.Context(), t.TempDir())
			check(rt, err)
			result := patched(rt, base, captured.Patch)
			source := func(all map[string]string) map[string]string {
				all = maps.Clone(all)
				maps.DeleteFunc(all, func(name, _ string) bool { return under(name, "out") || under(name, "node_modules") })
				return all
			}
			sameFiles(rt, "base + patch", source(result), source(edited))
			for _, c := range captured.Patch.Changes {
				if under(c.Path, "out") || under(c.Path, "node_modules") {
					rt.Fatalf("%q is in the patch", c.Path)
				}
				if c.New != nil { // a file takes the place of a folder together with the dependencies in it
					maps.DeleteFunc(result, func(name, _ string) bool { return strings.HasPrefix(name, c.Path+"/") })
				}
			}
			if rapid.Bool().Draw(rt, "checked") {
				check(rt, r.Reset(t.Context(), captured.Patch))
				sameFiles(rt, "after Reset(patch)", files(rt, r.Tree, false), result)
				scribble(rt, r.Tree)
				check(rt, r.Reset(t.Context(), nil))
				sameFiles(rt, "after Reset(nil)", files(rt, r.Tree, false), base)
			}
		}
	})
}
