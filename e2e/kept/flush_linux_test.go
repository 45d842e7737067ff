package kept_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// No test can cut the power, so this one wants the system calls that make a cut harmless, in their order.
func TestBundleIsFlushedBeforeItsResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{Tools: []string{"strace"}})
	log := filepath.Join(w.Home, "calls")
	traced := w.Command("strace", "-f", "-y", "-s", "4096", "-o", log, "-e", "trace=fsync,renameat,renameat2",
		"locum", "run", "--json", "--no-check", "--command", "echo two >a.txt; echo x >core.ts")
	r := w.Start(traced).Wait().Want(0).Result()
	calls, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	result := filepath.Join(r.Bundle, record.ResultFile)
	sealed := strings.LastIndex(string(calls), `"`+result+`"`)
	if sealed < 0 {
		t.Fatalf("the result was never renamed into place:\n%s", calls)
	}
	before := string(calls[:sealed])
	err = filepath.WalkDir(r.Bundle, func(path string, _ fs.DirEntry, err error) error {
		// strace shows an open file's path between angle brackets.
		if path != result && !strings.Contains(before, "<"+path+">") {
			t.Errorf("%s was not flushed before the result", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(calls[sealed:]), "<"+r.Bundle+">") {
		t.Error("the result's new name was not flushed")
	}
}
