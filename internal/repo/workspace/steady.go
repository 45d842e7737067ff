package workspace

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/util/filelock"
)

const (
	// steadyPasses is how often a project that keeps changing is copied, unless it is git that changes it.
	steadyPasses = 4
	// gitPatience is how long passes are repeated for git's sake.
	gitPatience = time.Minute
	// lockPatience is the age at which git's lock is no longer waited for. A crash or an open editor can leave it for good.
	lockPatience = 10 * time.Second

	changedMeanwhile = "kept changing while the project was copied, so the copy may mix older and newer files"
)

// disturbances gathers what was written in the project after a pass began.
// If there is nothing, each file was copied as it was at that moment, and so the copy is one state of the project.
type disturbances struct {
	since time.Time

	mu    sync.Mutex
	files []string
	any   bool
}

// isNewer reports whether a file changed after the pass began. A time in the future comes from another machine's clock.
func (d *disturbances) isNewer(st *fsys.Stat) bool {
	changed := st.Ctim.Nano()
	return changed > d.since.UnixNano() && changed <= time.Now().UnixNano()
}

// file notes a source file that changed. Like folder, it does nothing on nil.
func (d *disturbances) file(path string) {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.any = true
	d.files = append(d.files, path)
}

// folder notes it if a folder's names changed. They may be ignored ones, so this calls for another pass but for no warning.
func (d *disturbances) folder(st *fsys.Stat) {
	if d == nil || !d.isNewer(st) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.any = true
}

// copySteadily copies the project until one pass meets no write. A later pass copies only what changed.
func (m *mirror) copySteadily(ctx context.Context, p Project) error {
	began := time.Now()
	for pass := 1; ; pass++ {
		if err := awaitGit(ctx, p); err != nil {
			return err
		}
		m.start = time.Now()
		m.remarks = &remarks{}
		m.disturbed = &disturbances{since: m.start}
		before := gitStamps(p)
		// git may have begun between the wait and the start of the pass.
		gitWrote := gitIsWriting(p)
		if err := m.copyOnce(ctx, p); err != nil {
			return err
		}
		gitWrote = gitWrote || gitStamps(p) != before
		if !gitWrote && !m.disturbed.any {
			return nil
		}
		gitAtWork := m.disturbed.any && (gitWrote || before.lock != 0) && time.Since(began) < gitPatience
		if pass >= steadyPasses && !gitAtWork {
			for _, file := range m.disturbed.files {
				m.remarks.add(changedMeanwhile, file)
			}
			return nil
		}
	}
}

// gitState holds the stamps of the files that git writes when it changes the work tree. A missing file has zero.
type gitState struct{ head, index, lock fsys.Stamp }

func gitStamps(p Project) gitState {
	if len(p.GitDirs) == 0 {
		return gitState{}
	}
	stamp := func(name string) fsys.Stamp {
		var st fsys.Stat
		if unix.Lstat(filepath.Join(p.GitDirs[0], name), &st.Stat_t) != nil {
			return 0
		}
		return st.Stamp()
	}
	return gitState{head: stamp("HEAD"), index: stamp("index"), lock: stamp("index.lock")}
}

// gitIsWriting reports whether git has lately locked the index, as it does for the whole of a checkout, merge or reset.
func gitIsWriting(p Project) bool {
	// git sets this variable for its hooks, and keeps the lock until they end.
	if len(p.GitDirs) == 0 || os.Getenv("GIT_INDEX_FILE") != "" {
		return false
	}
	lock, err := os.Lstat(filepath.Join(p.GitDirs[0], "index.lock"))
	return err == nil && time.Since(lock.ModTime()).Abs() < lockPatience
}

func awaitGit(ctx context.Context, p Project) error {
	return filelock.Poll(ctx, lockInterval, func() (bool, error) { return !gitIsWriting(p), nil })
}
