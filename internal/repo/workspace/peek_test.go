package workspace_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
)

func (r *rig) peek() *patch.Patch {
	r.Helper()
	p, err := r.pool.Peek(r.Context(), "run", r.TempDir())
	check(r, err)
	return p
}

func TestPeekFindsWhatCaptureWouldAndChangesNothing(t *testing.T) {
	r := newRig(t, "git init -q; w a 1; w b 1; w d/c 1; w hooks/h 1; w .gitignore '*.log'; commit")
	r.mirror(workspace.MirrorOptions{})
	check(t, r.Withhold([]string{"hooks"}))
	sh(t, r.Tree, "w a 2; rm b; w new/n 1; w x.log 1; chmod 500 d new")
	const describe = "ls -lRA . | grep -v '^total'"
	before := sh(t, r.Tree, describe)

	peeked := r.peek()
	equal(t, "the tree", sh(t, r.Tree, describe), before)
	equal(t, "the paths", strings.Join(peeked.Paths(), " "), "a b new/n")
	equal(t, "the patch", summary(peeked), summary(r.capture().Patch))

	if _, err := r.pool.Peek(t.Context(), "another", t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a run without a workspace gives %v", err)
	}
}

func TestPeekStaysInsideATreeThatKeepsChanging(t *testing.T) {
	r := newRig(t, "git init -q; w a 1; commit; w ../outside/f secret")
	r.mirror(workspace.MirrorOptions{})
	sh(t, r.Tree, "w a 2; w folder/f plain; ln -s "+filepath.Join(r.dir, "outside")+" link")

	// The name "d" is in turn a folder, nothing, and a link that leads out of the tree.
	done := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			for _, name := range []string{"folder", "link"} {
				_ = os.Rename(filepath.Join(r.Tree, name), filepath.Join(r.Tree, "d"))
				_ = os.Rename(filepath.Join(r.Tree, "d"), filepath.Join(r.Tree, name))
			}
		}
	})
	defer writer.Wait()
	defer close(done)
	for range 60 {
		diff, err := os.ReadFile(r.peek().DiffFile())
		check(t, err)
		if strings.Contains(string(diff), "+secret") || !strings.Contains(string(diff), "+2") {
			t.Fatalf("the diff is:\n%s", diff)
		}
	}
}
