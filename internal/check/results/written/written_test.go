package written

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, tree string, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(tree, name), []byte("x"), 0o644))
	}
}

func begin(t testing.TB, tree string) Search {
	t.Helper()
	now, err := Now(t.TempDir())
	must(t, err)
	return Search{Tree: tree, Since: now, Wanted: func(name string) bool { return strings.HasSuffix(name, ".xml") }}
}

// large fills a tree with folders of 20 files each.
func large(t testing.TB, folders int) string {
	t.Helper()
	tree := t.TempDir()
	for i := range folders * 20 {
		write(t, tree, fmt.Sprintf("p%d/q%d/f%d.c", i/20%50, i/20, i))
	}
	return tree
}

func want(t *testing.T, s Search, files ...string) {
	t.Helper()
	if got := s.Files(); !slices.Equal(got, files) {
		t.Errorf("got %q, want %q", got, files)
	}
}

func TestOnlyWhatWasWrittenSinceIsFound(t *testing.T) {
	tree := t.TempDir()
	write(t, tree, "future.xml", "mode.xml", "a/b/again.xml", "old.xml")
	must(t, os.Chtimes(filepath.Join(tree, "future.xml"), time.Time{}, time.Now().Add(time.Hour)))
	s := begin(t, tree)
	write(t, tree, "new.xml", "a/b/again.xml", "other.txt", "a/testdata/input.xml")
	must(t, os.Chmod(filepath.Join(tree, "mode.xml"), 0o600))
	want(t, s, "a/b/again.xml", "new.xml")
}

func TestLinksAreNotFollowed(t *testing.T) {
	tree := t.TempDir()
	outside := t.TempDir()
	s := begin(t, tree)
	write(t, outside, "a.xml")
	must(t, os.Symlink(outside, filepath.Join(tree, "reports")))
	must(t, os.Symlink(filepath.Join(outside, "a.xml"), filepath.Join(tree, "a.xml")))
	s.Hints = []string{"reports/a.xml", "../" + filepath.Base(outside), outside}
	want(t, s)
}

func TestALargeTreeIsSearchedOnlyWhereThereIsAReason(t *testing.T) {
	tree := large(t, 150)
	write(t, tree, "p0/q0/deep/er/far.xml", "target/surefire-reports/usual.xml")
	s := begin(t, tree)
	write(t, tree, "p0/q0/deep/er/far.xml", "target/surefire-reports/usual.xml", "p1/made/a/b/c/new.xml")
	want(t, s, "p1/made/a/b/c/new.xml", "target/surefire-reports/usual.xml")

	all := []string{"p0/q0/deep/er/far.xml", "p1/made/a/b/c/new.xml", "target/surefire-reports/usual.xml"}
	hinted := s
	hinted.Hints = []string{"./p0/q0/deep/er/far.xml"}
	want(t, hinted, all...)
	s.Everywhere = true
	want(t, s, all...)
}

func BenchmarkNothingWrittenAmong80000Files(b *testing.B) {
	tree := large(b, 4000)
	for b.Loop() {
		begin(b, tree).Files()
	}
}
