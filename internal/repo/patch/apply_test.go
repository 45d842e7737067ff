package patch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

func TestApplyGivesExactlyTheResult(t *testing.T) {
	t.Parallel()
	seeded.Check(t, func(t *rapid.T) {
		before, after := trees().Draw(t, "before"), trees().Draw(t, "after")
		p, root := build(t, before, after), before.write(t, tempDir(t))
		for _, want := range []int{len(p.Changes), 0} {
			applied, err := p.Apply(context.Background(), root, ApplyOptions{})
			must(t, err)
			wantTree(t, root, after)
			if len(applied.Written) != want {
				t.Fatalf("wrote %q, want %d files", applied.Written, want)
			}
		}
	})
}

func TestApplyToAnyTreeIsAllOrNothing(t *testing.T) {
	t.Parallel()
	seeded.Check(t, func(t *rapid.T) {
		p, live := build(t, trees().Draw(t, "before"), trees().Draw(t, "after")), trees().Draw(t, "live")
		root := live.write(t, tempDir(t))
		_, err := p.Apply(context.Background(), root, ApplyOptions{})
		if conflict, ok := errors.AsType[*ConflictError](err); ok {
			wantTree(t, root, live)
			var applied Applied
			if applied, err = p.Apply(context.Background(), root, ApplyOptions{Markers: true}); len(applied.Conflicts) == 0 {
				t.Fatalf("conflicts %q went unreported with markers: %v", conflict.Paths, err)
			}
		}
		must(t, err)
		got := readTree(t, root)
		for _, c := range p.Changes {
			if _, there := got[c.Path]; there != (c.New != nil) {
				t.Fatalf("%q is wrong in %q", c.Path, got)
			}
		}
	})
}

func TestApplyMeetsTheUsersEdits(t *testing.T) {
	t.Parallel()
	base := numbered(12)
	edit := func(s string, lines ...string) string {
		for _, line := range lines {
			s = strings.Replace(s, "line "+line, "caf\xe9 "+line, 1)
		}
		return s
	}
	crlf := strings.ReplaceAll(base, "\n", "\r\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(base, ""), "\x00")
	for name, c := range map[string]struct {
		before, after, live, want tree // no want: a conflict in the last of the patch's paths
	}{
		"apart":              {tree{"f": base}, tree{"f": edit(base, "2")}, tree{"f": edit(base, "9")}, tree{"f": edit(base, "2", "9")}},
		"apart with CRLF":    {tree{"f": crlf}, tree{"f": edit(crlf, "2")}, tree{"f": edit(crlf, "9")}, tree{"f": edit(crlf, "2", "9")}},
		"user's chmod":       {tree{"f": "a"}, tree{"f": "b"}, tree{"f": "#!a"}, tree{"f": "#!b"}},
		"patch's chmod":      {tree{"f": "a"}, tree{"f": "#!a"}, tree{"f": "\x00"}, tree{"f": "#!\x00"}},
		"both deleted":       {tree{"d/f": "a"}, nil, tree{"x": ""}, tree{"x": ""}},
		"folder stays":       {tree{"d/f": "a"}, nil, tree{"d/f": "a", "d/mine": ""}, tree{"d/mine": ""}},
		"same line":          {tree{"f": "a\n"}, tree{"a": "", "f": "b\n"}, tree{"f": "c\n"}, nil},
		"UTF-16":             {tree{"f": utf16}, tree{"f": utf16 + "x\x00"}, tree{"f": "\xff\xfey\x00" + utf16[2:]}, nil},
		"user's new file":    {nil, tree{".env": "a\n"}, tree{".env": "secret\n"}, nil},
		"user's empty file":  {nil, tree{"f": "a\n"}, tree{"f": ""}, nil},
		"edited, deleted":    {tree{"f": "a"}, nil, tree{"f": "b"}, nil},
		"deleted, edited":    {tree{"f": "a"}, tree{"f": "b"}, tree{}, nil},
		"links differ":       {tree{"l": "->a"}, tree{"l": "->b"}, tree{"l": "->c"}, nil},
		"file became a link": {tree{"f": "a"}, tree{"f": "b"}, tree{"f": "->g", "g": "a"}, nil},
		"write via a link":   {nil, tree{"d/f": "a"}, tree{"d": "->e", "e/g": ""}, nil},
		"delete via a link":  {tree{"d/f": "a"}, nil, tree{"d": "->e", "e/f": "a"}, nil},
		"folder in the way":  {tree{"d/f": "a"}, tree{"d": "b"}, tree{"d/f": "a", "d/ignored.o": ""}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, root, journal := build(t, c.before, c.after), c.live.write(t, t.TempDir()), t.TempDir()
			_, err := p.Apply(t.Context(), root, ApplyOptions{Journal: journal})
			wantTree(t, journal, nil)
			if c.want == nil {
				if conflict, ok := errors.AsType[*ConflictError](err); !ok || len(conflict.Paths) != 1 {
					t.Fatalf("got %v, want one conflict", err)
				}
				wantTree(t, root, c.live)
				return
			}
			must(t, err)
			wantTree(t, root, c.want)
			if again, err := p.Apply(t.Context(), root, ApplyOptions{Journal: journal}); err != nil || again.Written != nil {
				t.Errorf("the second apply: %+v, %v", again, err)
			}
		})
	}
}

func TestMarkers(t *testing.T) {
	t.Parallel()
	root := tree{"f": "mine\n", "bin": "\x00mine"}.write(t, t.TempDir())
	runGit(t, root, "init", "-q")
	runGit(t, root, "config", "merge.conflictStyle", "diff3")
	p := build(t, tree{"f": "base\n", "bin": "\x00"}, tree{"f": "theirs\n", "bin": "\x00theirs"})
	applied, err := p.Apply(t.Context(), root, ApplyOptions{Markers: true, Journal: filepath.Join(root, ".git", "journal")})
	must(t, err)
	wantTree(t, root, tree{"f": "<<<<<<< " + ConflictLabel + "\nmine\n=======\ntheirs\n>>>>>>> locum:patch\n", "bin": "\x00theirs"})
	if !slices.Equal(applied.Conflicts, []string{"bin", "f"}) {
		t.Errorf("conflicts: %q", applied.Conflicts)
	}
}

// Not parallel: the umask belongs to the process.
func TestApplyKeepsPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	before := tree{"private": "a", "shared": "a", "on": "a", "off": "#!a"}
	root := before.write(t, t.TempDir())
	for name, perm := range map[string]fs.FileMode{"private": 0o400, "shared": 0o666, "on": 0o644, "off": 0o775} {
		must(t, os.Chmod(filepath.Join(root, name), perm))
	}
	p := build(t, before, tree{"private": "b", "shared": "b", "on": "#!a", "off": "a", "d/new": "a", "tool": "#!a"})
	_, err := p.Apply(t.Context(), root, ApplyOptions{})
	must(t, err)
	for name, want := range map[string]fs.FileMode{"private": 0o400, "shared": 0o666, "on": 0o754, "off": 0o664, "d": 0o750, "d/new": 0o640, "tool": 0o750} {
		info, err := os.Stat(filepath.Join(root, name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has %o, want %o", name, info.Mode().Perm(), want)
		}
	}
}

func TestApplyRefusesForbiddenPaths(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"../out", "/out", "z/../../out", ".git/config", "z/.GiT/hooks/x", ".git", ".g\u200cit/x", "GIT~1/x", ".git. /x", "!/out"} {
		p, outer := build(t, nil, tree{"!": "->..", "z": "x"}), t.TempDir()
		p.Changes[1].Path = name
		if _, err := p.Apply(t.Context(), tree{"f": ""}.write(t, filepath.Join(outer, "root")), ApplyOptions{}); err == nil {
			t.Errorf("%q was accepted", name)
		}
		wantTree(t, outer, tree{"root/f": ""})
	}
}

func TestApplyRefusesADamagedImage(t *testing.T) {
	t.Parallel()
	p, root := build(t, nil, tree{"a": "good", "d/b": "fine"}), t.TempDir()
	must(t, os.WriteFile(p.imageFile(p.Changes[1].New), []byte("evil"), 0o600))
	if _, err := p.Apply(t.Context(), root, ApplyOptions{}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
	wantTree(t, root, nil)
}
