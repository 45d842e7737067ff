package edits_test

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/repo/patch"
)

// files maps paths to contents.
type files map[string]string

// gone, as a content, deletes the file.
const gone = "\x00"

// tester is what ordinary tests and property tests have in common.
type tester interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) with(changes files) files {
	result := files{}
	maps.Copy(result, f)
	maps.Copy(result, changes)
	maps.DeleteFunc(result, func(_, content string) bool { return content == gone })
	return result
}

// prepare writes the base, resolves one check on it, and then applies the changes as a patch.
func prepare(t tester, base, changes files, checkLine string) edits.Input {
	t.Helper()
	dir, err := os.MkdirTemp("", "edits")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	in := edits.Input{Tree: filepath.Join(dir, "tree"), Scratch: filepath.Join(dir, "scratch")}
	must(t, os.Mkdir(in.Tree, 0o777))
	for name, content := range base {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(in.Tree, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(in.Tree, name), []byte(content), 0o666))
	}
	if checkLine == "" {
		checkLine = "true"
	}
	in.Plan, err = check.Resolve(in.Tree, ".", check.Given{Commands: []string{checkLine}})
	must(t, err)

	builder, err := patch.NewBuilder(filepath.Join(dir, "patch"))
	must(t, err)
	store := func(from files, name string) *patch.Image {
		content, found := from[name]
		if !found || content == gone {
			return nil
		}
		image, err := builder.Store(patch.Regular, strings.NewReader(content))
		must(t, err)
		return image
	}
	var list []patch.Change
	for name := range changes {
		list = append(list, patch.Change{Path: name, Old: store(base, name), New: store(changes, name)})
	}
	in.Patch, err = builder.Finish(context.Background(), list)
	must(t, err)
	_, err = in.Patch.Apply(context.Background(), in.Tree, patch.ApplyOptions{})
	must(t, err)
	return in
}

// separate splits the changes, and removes the tree, which nothing may need afterwards.
func separate(t tester, base, changes files, checkLine string) *edits.Split {
	t.Helper()
	in := prepare(t, base, changes, checkLine)
	split, err := edits.Separate(context.Background(), in)
	must(t, err)
	must(t, os.RemoveAll(in.Tree))
	return split
}

// changesOf returns what a patch makes of each file that it changes.
func changesOf(t tester, p *patch.Patch) files {
	t.Helper()
	changes := files{}
	if p == nil {
		return changes
	}
	for _, c := range p.Changes {
		changes[c.Path] = gone
		if c.New == nil {
			continue
		}
		reader, err := p.Open(c.New)
		must(t, err)
		content, err := io.ReadAll(reader)
		must(t, err)
		must(t, reader.Close())
		changes[c.Path] = string(content)
	}
	return changes
}
