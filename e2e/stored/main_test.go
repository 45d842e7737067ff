// Package stored_test checks that this locum can still use what a released one left on a user's disk.
//
// testdata/released.tar.gz holds a HOME and a project, byte for byte as the locum of commit 5ae2395 left them in
// /var/tmp/locum-released on Linux. Its delegates were shell lines and the fake agy, and two of its supervisors were
// ended with SIGKILL. runs_test.go describes each run. The project's check fails if a .txt file says "broken".
// The user has a settings file, and a role named scribe.
//
// Never edit the archive or make it again with a newer locum. A later release gets an archive of its own.
package stored_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// root is where the archive was made. A store holds absolute paths, so it works nowhere else.
const root = "/var/tmp/locum-released"

// restore returns a world with a fresh copy of the archive. Tests take turns, also across processes.
func restore(t *testing.T) *rig.World {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the stored paths are those of Linux")
	}
	// The lock is on the parent folder, because a lock file would stay behind and belong to one user.
	turn := flock.New(filepath.Dir(root), flock.SetFlag(os.O_RDONLY))
	if err := turn.Lock(); err != nil {
		t.Fatalf("wait for a turn: %v", err)
	}
	t.Cleanup(func() { _ = turn.Close() })
	if err := os.RemoveAll(root); err != nil {
		t.Fatalf("remove what a killed test left: %v", err)
	}

	w := rig.New(t, rig.Options{Root: root, Tools: []string{"agy", "tar", "gzip"}})
	archive := filepath.Join(rig.Checkout(), "e2e", "stored", "testdata", "released.tar.gz")
	w.Run("tar", "--no-same-owner", "-xpzf", archive, "-C", root).Want(0)
	return w
}

// run is the part of a run's JSON that these tests read.
type run struct {
	state
	ChangedPaths []string `json:"changed_paths"`
	Continues    string   `json:"continues"`
	Conversation string   `json:"conversation_id"`
}

// ask runs a locum command with --json, which must exit with code, and returns the run that it prints.
func ask(w *rig.World, code int, args ...string) run {
	w.T.Helper()
	var printed run
	w.Locum(append([]string{"--json"}, args...)...).Want(code).JSON(&printed)
	return printed
}

// wantFile fails the test unless the project's file holds exactly that line.
func wantFile(w *rig.World, path, line string) {
	w.T.Helper()
	if content := strings.TrimSpace(w.Read(path)); content != line {
		w.T.Errorf("%s holds %q, want %q", path, content, line)
	}
}

// wantRefused fails the test unless applying the run is refused for that reason, with nothing written.
func wantRefused(w *rig.World, id, reason string) {
	w.T.Helper()
	before := rig.Digest(w.T, w.Project)
	w.Locum("apply", id).Want(1, reason)
	rig.Unchanged(w.T, w.Project, before)
}
