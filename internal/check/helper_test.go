package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/patch"
)

// tree maps paths to contents.
type tree map[string]string

// gone, as a content, deletes the file.
const gone = "\x00"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) write(t *testing.T, root string) string {
	t.Helper()
	for name, content := range files {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		must(t, os.WriteFile(file, []byte(content), 0o666))
	}
	return root
}

// plan resolves on a machine that has every program but the missing ones.
func plan(t *testing.T, files tree, sub string, g Given, missing ...string) Plan {
	t.Helper()
	pl, err := resolve(folder{root: files.write(t, t.TempDir()), dir: ".", lookPath: func(program string) string {
		if slices.Contains(missing, program) {
			return ""
		}
		return "/nowhere/" + program
	}}, sub, g)
	must(t, err)
	return pl
}

// delegate makes the edits in the plan's tree, which holds base, and returns them as a patch.
func delegate(t *testing.T, pl Plan, base, edits tree) *patch.Patch {
	t.Helper()
	b, err := patch.NewBuilder(t.TempDir())
	must(t, err)
	store := func(files tree, name string) *patch.Image {
		content, ok := files[name]
		if !ok || content == gone {
			return nil
		}
		img, err := b.Store(patch.Regular, strings.NewReader(content))
		must(t, err)
		return img
	}
	var changes []patch.Change
	for name := range edits {
		changes = append(changes, patch.Change{Path: name, Old: store(base, name), New: store(edits, name)})
	}
	p, err := b.Finish(t.Context(), changes)
	must(t, err)
	_, err = p.Apply(t.Context(), pl.top.root, patch.ApplyOptions{})
	must(t, err)
	return p
}

// show spells checks as "dir: command; dir: command", leaving out the root's dir.
func show(checks []Check) string {
	var lines []string
	for _, c := range checks {
		lines = append(lines, strings.TrimPrefix(c.Dir+": "+c.Command, ".: "))
	}
	return strings.Join(lines, "; ")
}
