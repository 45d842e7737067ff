package workspace_test

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/internal/repo/workspace"
)

func TestEditsDuringACopyAreNotMixed(t *testing.T) {
	r := newRig(t, "git init -q")
	r.mirror(workspace.MirrorOptions{})
	firstLargeCopy := filepath.Join(r.Tree, "m1")
	// The large files between the two keep the copy busy while they are edited.
	sh(t, r.live, "w a old; for i in 1 2 3 4; do head -c 8000000 /dev/zero >m$i; done; w z old")
	age()
	var copied atomic.Bool
	var editor sync.WaitGroup
	editor.Go(func() {
		for !copied.Load() {
			if _, err := os.Lstat(firstLargeCopy); err == nil {
				break
			}
			runtime.Gosched()
		}
		for _, name := range []string{"a", "z"} {
			if err := os.WriteFile(filepath.Join(r.live, name), []byte("new\n"), 0o644); err != nil {
				t.Error(err)
			}
		}
	})
	_, err := r.tryMirror(workspace.MirrorOptions{})
	copied.Store(true)
	editor.Wait()
	check(t, err)
	if got := sh(t, r.Tree, "cat a z"); got == "old\nnew" {
		t.Fatal("the copy has the second edit without the first, which the project never had")
	}
}

func TestAnOldIndexLockIsNotWaitedFor(t *testing.T) {
	r := newRig(t, "git init -q; w a one; commit; touch -t 202001010000 .git/index.lock")
	if warnings := r.mirror(workspace.MirrorOptions{}).Warnings; len(warnings) > 0 {
		t.Fatalf("warnings: %q", warnings)
	}
	equal(t, "files", names(r.seen()), "a")
}
