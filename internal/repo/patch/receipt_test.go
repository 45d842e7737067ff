package patch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/xattr"
	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

// describe lists all that a tree holds but its times: contents, empty folders, permissions and extended attributes.
func describe(t failer, root string) map[string]string {
	t.Helper()
	all := map[string]string(readTree(t, root))
	must(t, filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		label, _ := xattr.LGet(file, "user.label")
		all["attributes of "+strings.TrimPrefix(file, root)] = fmt.Sprintf("%v %q", info.Mode(), label)
		return nil
	}))
	return all
}

// decorate gives a tree's files and folders unusual permissions and labels, and adds empty folders.
func decorate(t *rapid.T, root string) {
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "b/a/empty"}), 0, 2).Draw(t, "folders") {
		if _, blocked, _ := (liveTree{Dir: rawString(root)}).reach(name + "/x"); !blocked {
			must(t, os.MkdirAll(filepath.Join(root, name), 0o777))
		}
	}
	must(t, filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return err
		}
		if rapid.Bool().Draw(t, "labelled") {
			// A file system without extended attributes leaves the rest to be tested.
			_ = xattr.LSet(file, "user.label", []byte(info.Name()))
		}
		others := rapid.SampledFrom([]fs.FileMode{0, 0o044, 0o055, 0o070}).Draw(t, "permissions")
		return os.Chmod(file, info.Mode().Perm()&0o700|others)
	}))
}

func applyWithReceipt(t failer, p *Patch, root string) *Receipt {
	t.Helper()
	dir := filepath.Join(tempDir(t), "receipt")
	_, err := p.Apply(context.Background(), root, ApplyOptions{Receipt: dir})
	must(t, err)
	receipt, err := LoadReceipt(dir)
	must(t, err)
	return receipt
}

func TestApplyAndUndoRestoreAnyTree(t *testing.T) {
	t.Parallel()
	seeded.Check(t, func(t *rapid.T) {
		before := trees().Draw(t, "before")
		after := trees().Draw(t, "after")
		live := maps.Clone(before)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			// The user has made the patch's change already, or one that may merge with it.
			result, kept := after[name]
			switch edit := rapid.IntRange(0, 3).Draw(t, "edit"); {
			case kept && edit == 0:
				live[name] = result
			case kept && edit == 1:
				live[name] += "mine\n"
			}
		}
		p := build(t, before, after)
		root := live.write(t, tempDir(t))
		decorate(t, root)
		want := describe(t, root)

		tried, err := p.Try(context.Background(), root)
		if _, conflict := errors.AsType[*ConflictError](err); !conflict {
			must(t, err)
		}
		if len(tried.Written) > 0 {
			receipt := applyWithReceipt(t, p, root)
			must(t, os.RemoveAll(filepath.Join(p.Dir, imagesName)))
			_, err = receipt.Undo(context.Background(), root, ApplyOptions{})
			must(t, err)
		}
		if got := describe(t, root); !maps.Equal(got, want) {
			t.Fatalf("the tree is\n%q, want\n%q", got, want)
		}
	})
}

func TestUndoMeetsLaterEdits(t *testing.T) {
	t.Parallel()
	before := tree{"f": numbered(9), "gone": "1"}
	after := tree{"f": numbered(10), "d/new": "2"}
	for name, c := range map[string]struct {
		edits tree
		// Without a wanted tree, the undo is a conflict.
		want tree
	}{
		"elsewhere in a file": {tree{"f": "mine\n" + numbered(10)}, tree{"f": "mine\n" + numbered(9), "gone": "1"}},
		"in a new folder":     {tree{"d/mine": "3"}, tree{"f": numbered(9), "gone": "1", "d/mine": "3"}},
		"on the same line":    {tree{"f": numbered(9) + "mine\n"}, nil},
		"to a new file":       {tree{"d/new": "mine"}, nil},
		"in a freed place":    {tree{"gone": "mine"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := before.write(t, t.TempDir())
			receipt := applyWithReceipt(t, build(t, before, after), root)
			edited := readTree(t, c.edits.write(t, root))
			_, err := receipt.Undo(t.Context(), root, ApplyOptions{})
			if c.want != nil {
				must(t, err)
				wantTree(t, root, c.want)
				return
			}
			if _, conflict := errors.AsType[*ConflictError](err); !conflict {
				t.Errorf("got %v, want a conflict", err)
			}
			wantTree(t, root, edited)
		})
	}
}

func TestDeathAtAnyPointOfAnUndoIsRecordedOnlyIfItFinishes(t *testing.T) {
	t.Parallel()
	p, live, applied := everyKind(t)
	for n, died := 0, true; died; n++ {
		root := live.write(t, t.TempDir())
		receipt := applyWithReceipt(t, p, root)
		want := applied
		options := ApplyOptions{Journal: t.TempDir(), Record: func(string) error {
			want = live
			return nil
		}}
		died = dies(n, func(fault func() error) {
			options.fault = fault
			_, err := receipt.Undo(t.Context(), root, options)
			must(t, err)
		})
		_, err := Recover(t.Context(), options.Journal, options.Record)
		must(t, err)
		wantTree(t, root, want)
	}
}

func TestApplyKeepsExtendedAttributes(t *testing.T) {
	t.Parallel()
	root := tree{"f": "a"}.write(t, t.TempDir())
	file := filepath.Join(root, "f")
	err := xattr.Set(file, "user.label", []byte("red\x00"))
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip("the file system has no extended attributes")
	}
	must(t, err)
	must(t, os.Chmod(file, 0o444))
	_, err = build(t, tree{"f": "a"}, tree{"f": "#!b"}).Apply(t.Context(), root, ApplyOptions{})
	must(t, err)
	if got, err := xattr.Get(file, "user.label"); string(got) != "red\x00" {
		t.Errorf("the attribute is %q (%v)", got, err)
	}
}
