package yamlfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v4"
)

func setTo(value string) Change {
	return func(*yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }
}

func remove(*yaml.Node) *yaml.Node { return nil }

type editCase struct {
	source, path string
	change       Change
	want         string
}

var editCases = map[string]editCase{
	"an empty file":       {"", "a.b", setTo("x"), "a:\n  b: x\n"},
	"only comments":       {"# one\n\n# two", "a", setTo("x"), "# one\n\n# two\na: x\n"},
	"the layout stays":    {"# top\n\nz:   [1,  2]\n\n# why\nA: old # note\n\n\n# end\n", "a", setTo("x"), "# top\n\nz:   [1,  2]\n\n# why\nA: x # note\n\n\n# end\n"},
	"the indent is taken": {"a:\n    b: 1\n\n# next\nc: 2\n", "a.d", setTo("x"), "a:\n    b: 1\n    d: x\n\n# next\nc: 2\n"},
	"a flow mapping":      {"a: {b: 1} # note\nc: 2\n", "a.d", setTo("x"), "a: {b: 1, d: x} # note\nc: 2\n"},
	"a key without value": {"a: # note\nc: 2\n", "a.b", setTo("x"), "a: # note\n  b: x\nc: 2\n"},
	"document markers":    {"---\na: 1\n...\n", "b", setTo("x"), "---\na: 1\nb: x\n...\n"},
	"after a block":       {"a: |\n  one\n\n  # text\n", "b", setTo("x"), "a: |\n  one\n\n  # text\nb: x\n"},
	"a list's comments":   {"a:\n# first\n- 1 # one\n- 2\nb: 3\n", "a", setTo("x"), "# first\n# one\na: x\nb: 3\n"},
	"a list over lines":   {"a: [\n  1,\n]\nb: 3\n", "a", setTo("x"), "a: x\nb: 3\n"},
	"JSON":                {`{"a": 1}`, "b", setTo("x"), "{\"a\": 1, b: x}\n"},
	"a removal":           {"# why\na: 1 # note\nb: 2\n", "a", remove, "# why\n# note\nb: 2\n"},
	"the last of a group": {"a:\n  b: 1\nc: 2\n", "a.b", remove, "a:\nc: 2\n"},
	"nothing to remove":   {"c: 2\n", "a.b", remove, "c: 2\n"},
	"an unrelated anchor": {"a: &n 1\nb: *n\n", "c", setTo("x"), "a: &n 1\nb: *n\nc: x\n"},

	"an anchored value":   {"a: &n 1\nb: *n\n", "a", setTo("x"), ""},
	"inside an anchor":    {"a: &n\n  k: 1\nb: *n\n", "a.k", setTo("x"), ""},
	"through an alias":    {"a: &n\n  k: 1\nb: *n\n", "b.k", setTo("x"), ""},
	"hiding a merged map": {"a: &n {m: {k: 1}}\nb:\n  <<: *n\n", "b.m.j", setTo("x"), ""},
	"beneath a value":     {"a: 1\n", "a.b", setTo("x"), ""},
	"not YAML":            {"a: [\n", "b", setTo("x"), ""},
}

func TestEdit(t *testing.T) {
	for name, c := range editCases {
		got, err := Edit(c.source, strings.Split(c.path, "."), c.change)
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}

func FuzzEditSetsTheValueOrRefuses(f *testing.F) {
	for _, c := range editCases {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		edited, err := Edit(source, []string{"a", "b"}, setTo("new"))
		if value := Find(edited, "a", "b"); err == nil && (value == nil || value.Value != "new") {
			t.Errorf("%q became %q", source, edited)
		}
	})
}

func TestRewriteKeepsLineEndsMarkModeAndLink(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "real.yaml")
	link := filepath.Join(dir, "link.yaml")
	if err := errors.Join(os.WriteFile(file, []byte("\ufeff# note\r\na: 1\r\n"), 0o640), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	if err := Rewrite(link, 0o600, func(source string) (string, error) { return Edit(source, []string{"b"}, setTo("x")) }); err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	if string(saved) != "\ufeff# note\r\na: 1\r\nb: x\r\n" || info.Mode().Perm() != 0o640 {
		t.Errorf("got %q with mode %v", saved, info.Mode())
	}
}

func TestRewritesAtOnceLoseNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.yaml")
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			err := Rewrite(file, 0o600, func(source string) (string, error) { return Edit(source, []string{fmt.Sprint("k", i)}, setTo("x")) })
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if saved, _ := os.ReadFile(file); strings.Count(string(saved), ": x\n") != 8 {
		t.Errorf("got %q", saved)
	}
}
