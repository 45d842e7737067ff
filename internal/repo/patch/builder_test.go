package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "line %d\n", i+1)
	}
	return b.String()
}

func TestGitAppliesTheDiff(t *testing.T) {
	t.Parallel()
	seeded.Check(t, func(t *rapid.T) {
		before, after := trees().Draw(t, "before"), trees().Draw(t, "after")
		root := before.write(t, tempDir(t))
		runGit(t, root, "apply", "--allow-empty", build(t, before, after).DiffFile())
		wantTree(t, root, after)
	})
}

func TestFilesPastTheTextLimitsGoAsBinary(t *testing.T) {
	t.Parallel()
	before, after := tree{"lines": "x\n"}, tree{"big": strings.Repeat("x", maxTextBytes+1), "lines": strings.Repeat("\n", maxTextLines+1)}
	p, root := build(t, before, after), before.write(t, t.TempDir())
	if stats := p.Stats(); !stats[0].Binary || !stats[1].Binary {
		t.Errorf("stats: %+v", stats)
	}
	runGit(t, root, "apply", p.DiffFile())
	wantTree(t, root, after)
}

func TestDiffTextAndStats(t *testing.T) {
	t.Parallel()
	p := build(t,
		tree{"f": numbered(20), "gone": "a\nb", "same": "x", "tool": "x"},
		tree{"f": strings.Replace(numbered(20), "line 10\n", "ten\n+\n", 1), "same": "x", "tool": "#!x", "\xff\n": "\x00"})
	want := []record.FileStat{
		{Path: "f", Change: "modified", Added: 2, Removed: 1},
		{Path: "gone", Change: "deleted", Removed: 2},
		{Path: "tool", Change: "modified"},
		{Path: "\xff\n", Change: "added", Binary: true},
	}
	if got := p.Stats(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	diff, err := os.ReadFile(p.DiffFile())
	must(t, err)
	for _, part := range []string{
		"--- a/f\n+++ b/f\n@@ -7,7 +7,8 @@\n line 7\n", "old mode 100644\nnew mode 100755\n", `diff --git "a/\377\n" "b/\377\n"`,
	} {
		if !strings.Contains(string(diff), part) {
			t.Errorf("the diff lacks %q:\n%s", part, diff)
		}
	}
}

func TestRebuildingKeepsOneWholePatch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if _, err := Load(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("an empty folder gave %v", err)
	}
	wantWhole := func(path string) {
		t.Helper()
		p, err := Load(dir)
		must(t, err)
		must(t, p.Prove(t.Context()))
		if len(p.Changes) != 1 || p.Changes[0].Path != path {
			t.Fatalf("changes: %+v, want %s", p.Changes, path)
		}
	}
	buildIn(t, dir, nil, tree{"first": "1"})

	// A builder that never gets to replace the index.
	b, err := NewBuilder(dir)
	must(t, err)
	img, err := b.Store(Regular, strings.NewReader("abandoned"))
	must(t, err)
	if _, err := b.Finish(t.Context(), []Change{{Path: "x", New: &Image{Mode: Regular, Hash: img.Hash, Size: 3}}}); err == nil {
		t.Fatal("a wrong size went unnoticed")
	}
	wantWhole("first")

	// One that dies between the index and the diff's last rename.
	p := buildIn(t, dir, nil, tree{"second": "2"})
	must(t, os.Rename(p.DiffFile(), filepath.Join(dir, p.newDiff)))
	tree{diffName: "stale"}.write(t, dir)
	wantWhole("second")

	buildIn(t, dir, nil, tree{"third": "3"})
	wantWhole("third")
	if files := readTree(t, dir); len(files) != 3 {
		t.Errorf("want an index, a diff and one image: %q", files)
	}
}

func TestProveNoticesDamage(t *testing.T) {
	t.Parallel()
	before, after := tree{"f": numbered(20), "z": "\x00old"}, tree{"f": strings.Replace(numbered(20), "line 10", "ten", 1), "z": "\x00new"}
	for from, to := range map[string]string{
		"+ten": "+tan", " line 9": " line 0", "@@ -7": "@@ -6", "+7,7": "+7,8", "+++ b/f": "+++ b/g", "literal 4": "literal 5",
		"diff --git a/z": "diff --git a/y", "\n\nliteral": "\n\n\nliteral", "\x00old": "\x00odd", "\x00new": "", "line 20\n": "",
	} {
		p := build(t, before, after)
		for name, content := range readTree(t, p.Dir) {
			tree{name: strings.Replace(content, from, to, 1)}.write(t, p.Dir)
		}
		if p.Prove(t.Context()) == nil {
			t.Errorf("replacing %q with %q went unnoticed", from, to)
		}
	}
}

func TestLoadRefusesABadIndex(t *testing.T) {
	t.Parallel()
	for _, edit := range [][3]string{
		{`"version":1`, `"version":2`, "newer locum"},
		{`"version":1`, `"version":`, "damaged"},
		{`"a"`, `"../a"`, "not a path inside"},
		{`"a"`, `"/a"`, "not a path inside"},
		{`"a"`, `"b"`, "twice"},
		{`"b"`, `"a/b"`, "both a file and a folder"},
		{`"sha256":"`, `"sha256":"../`, "invalid images"},
		{`"new_diff":"`, `"new_diff":"../`, "damaged"},
	} {
		dir := build(t, nil, tree{"a": "->..", "b": "x"}).Dir
		tree{indexName: strings.Replace(readTree(t, dir)[indexName], edit[0], edit[1], 1)}.write(t, dir)
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("%q: got %v", edit, err)
		}
	}
}

func FuzzProve(f *testing.F) {
	p := build(f, tree{"f": numbered(9), "z": "\x00"}, tree{"f": numbered(8) + "end", "z": "\x00\x01"})
	diff, err := os.ReadFile(p.DiffFile())
	must(f, err)
	f.Add(diff)
	f.Fuzz(func(t *testing.T, mutated []byte) {
		must(t, os.WriteFile(p.DiffFile(), mutated, 0o600))
		if p.Prove(t.Context()) == nil && !strings.Contains(string(mutated), "end") {
			t.Errorf("proved a diff without the new line: %q", mutated)
		}
	})
}
