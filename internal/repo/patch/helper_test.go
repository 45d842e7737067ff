package patch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain keeps the user's git settings out, for the code under test too.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"HOME": os.DevNull, "XDG_CONFIG_HOME": os.DevNull, "GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// tree maps paths to contents. A content that starts with "->" is a symlink, with "#!" an executable.
type tree map[string]string

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func tempDir(t failer) string {
	dir, err := os.MkdirTemp("", "locum-patch-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

func split(content string) (Mode, string) {
	if target, ok := strings.CutPrefix(content, "->"); ok {
		return Symlink, target
	}
	if body, ok := strings.CutPrefix(content, "#!"); ok {
		return Executable, body
	}
	return Regular, content
}

func (files tree) write(t failer, root string) string {
	t.Helper()
	for name, content := range files {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		must(t, os.RemoveAll(file))
		switch mode, body := split(content); mode {
		case Symlink:
			must(t, os.Symlink(body, file))
		case Executable:
			must(t, os.WriteFile(file, []byte(body), 0o777))
		case Regular:
			must(t, os.WriteFile(file, []byte(body), 0o666))
		}
	}
	return root
}

// readTree also lists each empty folder, as "name/".
func readTree(t failer, root string) tree {
	t.Helper()
	files := tree{}
	must(t, filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(file, root+"/")
		switch {
		case err != nil || file == root:
			return err
		case name == ".git":
			return filepath.SkipDir
		case info.IsDir():
			files[name+"/"] = ""
		case info.Mode()&fs.ModeSymlink != 0:
			files[name], err = os.Readlink(file)
			files[name] = "->" + files[name]
		default:
			var data []byte
			data, err = os.ReadFile(file)
			if files[name] = string(data); info.Mode()&0o100 != 0 {
				files[name] = "#!" + files[name]
			}
		}
		delete(files, path.Dir(name)+"/")
		return err
	}))
	return files
}

func wantTree(t failer, root string, want tree) {
	t.Helper()
	if got := readTree(t, root); !maps.Equal(got, want) {
		t.Fatalf("the tree is\n%q, want\n%q", got, want)
	}
}

func buildIn(t failer, dir string, before, after tree) *Patch {
	t.Helper()
	b, err := NewBuilder(dir)
	must(t, err)
	store := func(files tree, name string) *Image {
		content, ok := files[name]
		if !ok {
			return nil
		}
		mode, body := split(content)
		img, err := b.Store(mode, strings.NewReader(body))
		must(t, err)
		return img
	}
	names := maps.Clone(before)
	if names == nil {
		names = tree{}
	}
	maps.Copy(names, after)
	var changes []Change
	for name := range names {
		changes = append(changes, Change{Path: name, Old: store(before, name), New: store(after, name)})
	}
	_, err = b.Finish(context.Background(), changes)
	must(t, err)
	p, err := Load(dir)
	must(t, err)
	return p
}

func build(t failer, before, after tree) *Patch {
	t.Helper()
	return buildIn(t, tempDir(t), before, after)
}

func runGit(t failer, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(context.Background(), "git", append([]string{"-C", dir}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %q: %v: %s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// trees draws from few names and lines, so that two trees overlap in every way.
func trees() *rapid.Generator[tree] {
	part := rapid.SampledFrom([]string{"a", "a", "a", "b", "b", "a b", "-c", "q\"\\\t\n"})
	line := rapid.SampledFrom([]string{
		"one\n", "two\n", "three\n", "four\n", "five\n", "\n", "crlf\r\n", "caf\xe9\n", "open", "-- a/a\n", "++ b\n", "@@ \n", "\\ x\n",
	})
	return rapid.Custom(func(t *rapid.T) tree {
		files := tree{}
		for range rapid.IntRange(0, 6).Draw(t, "files") {
			name := strings.Join(rapid.SliceOfN(part, 1, 3).Draw(t, "name"), "/")
			maps.DeleteFunc(files, func(other, _ string) bool {
				return slices.Contains(parents(name), other) || slices.Contains(parents(other), name)
			})
			body := strings.Join(rapid.SliceOfN(line, 0, 30).Draw(t, "lines"), "")
			files[name] = rapid.SampledFrom([]string{body, body, "#!" + body, "\x00" + body, "", "->x", "->../gone"}).Draw(t, "content")
		}
		return files
	})
}
