package sandbox_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/sandbox"
)

// ownMountsVariable marks the copy of the test that has mounts of its own.
const ownMountsVariable = "TEST_HAS_OWN_MOUNTS"

func TestASecondMountHidesTheSameFiles(t *testing.T) {
	if os.Getenv(ownMountsVariable) == "" {
		repeatWithOwnMounts(t)
		return
	}
	each(t, func(t *testing.T, w *world) {
		w.plant(map[string]string{".bashrc": "dummy", "Documents/letter": "dummy"})
		for source, target := range map[string]string{w.root: "/mnt", w.home + "/Documents": "/media"} {
			must(t, syscall.Mount(source, target, "", syscall.MS_BIND, ""))
			t.Cleanup(func() { must(t, syscall.Unmount(target, syscall.MNT_DETACH)) })
		}
		b := w.box()
		for _, path := range []string{"/mnt/home/.bashrc", "/mnt/home/src/app/.env", "/media/letter", "~/.bashrc", "~/Documents/letter"} {
			w.refuses(b, "cat "+path)
		}
		w.prints(b, "cat file", "copy")
	})
}

func repeatWithOwnMounts(t *testing.T) {
	t.Helper()
	if _, err := sandbox.Pick(sandbox.Namespace); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", self(t), "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), ownMountsVariable+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
