package owned

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestOnlyOurOwnFilesChange(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "d")
	sync := func(files map[string]string, want Report) {
		t.Helper()
		if got, err := Sync(dir, files); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}
	sync(map[string]string{"a": "1", "b/c": "1", "old/d": "1"}, Report{Written: []string{"a", "b/c", "old/d"}})
	for _, name := range []string{"a", "mine"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("the user's"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	next := map[string]string{"a": "2", "b/c": "2", "mine": "2"}
	sync(next, Report{Written: []string{"b/c"}, Removed: []string{"old/d"}, Kept: []string{"a", "mine"}})
	sync(next, Report{Kept: []string{"a", "mine"}})
	sync(nil, Report{Removed: []string{"b/c"}, Kept: []string{"a"}})
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 2 {
		t.Errorf("left %q, want only the user's two files", left)
	}
}

func TestALinkLeadsNowhere(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "skills")); err != nil {
		t.Fatal(err)
	}
	_, err := Sync(dir, map[string]string{"skills/a": "1"})
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("error %v, and %d files written outside", err, len(entries))
	}
}
