package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/diskfull"
)

// alone runs the test again in a process of its own, and reports whether this is that process.
func alone(t *testing.T, attr *syscall.SysProcAttr) bool {
	t.Helper()
	const variable = "WORKSPACE_TEST_ALONE"
	if os.Getenv(variable) != "" {
		return true
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), variable+"=1"), attr
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("no user namespace: %v %s", err, out)
	}
	if err != nil {
		t.Fatalf("%s", out)
	}
	return false
}

// asUser makes a process the user with that id, in namespaces of its own.
func asUser(id int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}

func TestThousandsOfFoldersWithFewDescriptors(t *testing.T) {
	if !alone(t, nil) {
		return
	}
	r := newRig(t, repo+"w .gitignore node_modules")
	for i := range 3000 {
		dir := filepath.Join(r.live, "node_modules", fmt.Sprint(i))
		check(t, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(dir+"/i.js", nil, 0o644)))
	}
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: 256}))
	done, total := 0, 0
	r.mirror(workspace.MirrorOptions{Progress: func(d, t int) { done, total = d, t }})
	equal(t, "files", sh(t, r.Tree, "find node_modules -name i.js | wc -l"), "3000")
	if done != total || total != 0 && total != 3003 {
		t.Errorf("progress ended at %d of %d", done, total)
	}
}

// The small disk is also another device, so objects are copied and not linked.
func TestFullDisk(t *testing.T) {
	if !alone(t, asUser(0)) {
		return
	}
	r := newRig(t, repo+"git gc -q; w a 2; commit; head -c 3000000 /dev/urandom >big")
	check(t, r.Release())
	if err := syscall.Mount("tmpfs", r.pool.Dir, "tmpfs", 0, "size=2m"); err != nil {
		t.Skip(err)
	}
	defer func() { check(t, syscall.Unmount(r.pool.Dir, syscall.MNT_DETACH)) }()
	var err error
	r.Slot, err = r.pool.Acquire(t.Context(), workspace.AcquireOptions{Owner: "run"})
	check(t, err)
	project := files(t, r.live, true)
	_, err = r.tryMirror(workspace.MirrorOptions{})
	wantMessage(t, err, "free some space")
	if !diskfull.Is(err) || strings.Count(diskfull.Explain(err).Error(), "locum gc") != 1 {
		t.Errorf("a caller would lose the cause or repeat the remedy: %v", err)
	}
	sameFiles(t, "project", files(t, r.live, true), project)

	sh(t, r.live, "rm big")
	r.mirror(workspace.MirrorOptions{})
	base := r.seen()
	sameFiles(t, "base", base, files(t, r.live, false))
	sh(t, r.live, "rm -rf .git")
	sh(t, r.Tree, "git log -p; w a more; w d/b more; cat /dev/zero >d/__pycache__ 2>/dev/null || true")
	_, err = r.Capture(t.Context(), filepath.Join(r.pool.Dir, "patch"))
	wantMessage(t, err, "free some space")
	sh(t, r.Tree, "rm d/__pycache__")
	p := r.capture().Patch
	equal(t, "patch", summary(p), "a d/b")
	patched(t, base, p)
}

func TestPermissionsAsAnOrdinaryUser(t *testing.T) {
	if !alone(t, asUser(1000)) {
		return
	}
	r := newRig(t, repo+"w locked x; w shut/x x; w ro/x x; commit; chmod 000 locked shut; chmod 444 ro/x; chmod 555 ro")
	defer sh(t, r.live, "chmod 755 shut ro")
	snapshot := r.mirror(workspace.MirrorOptions{})
	equal(t, "warnings", strings.Join(snapshot.Warnings, "\n"), "not in the workspace, because they cannot be read: locked, shut")
	base := r.seen()
	equal(t, "files", names(base), "a d/b ro/x")
	uncommitted, err := r.Uncommitted(t.Context(), t.TempDir())
	check(t, err)
	equal(t, "uncommitted", summary(uncommitted), "")

	const lockUp = "w d/b more; w n/m/x new; w node_modules/m/x js; chmod 000 a d/b d n/m/x n/m n node_modules/m node_modules .git/refs .git ."
	sh(t, r.Tree, lockUp)
	equal(t, "patch", summary(r.capture().Patch), "d/b +n/m/x")
	r.reset(nil)
	sameFiles(t, "base after Reset", r.seen(), base)
	sh(t, r.Tree, lockUp)
	r.mirror(workspace.MirrorOptions{})
	sameFiles(t, "next base", r.seen(), base)
	sh(t, r.Tree, lockUp)
	check(t, errors.Join(r.Release(), r.pool.Remove(r.Name)))
}
