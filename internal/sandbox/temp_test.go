package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox"
)

func init() {
	// This makes the socket of Python's multiprocessing.Manager, if it would fit on macOS.
	helpers["manager"] = func([]string) error {
		path := filepath.Join(os.Getenv("TMPDIR"), "pymp-12345678", "listener-12345678")
		if len(path) >= 104 {
			return fmt.Errorf("%s is too long for a socket", path)
		}
		if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		_, err := net.Listen("unix", path)
		return err
	}
}

func TestASocketFitsInTheTemporaryFolder(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		long := filepath.Join(w.root, "var/folders/zz", strings.Repeat("x", 30), "T")
		must(t, os.MkdirAll(long, 0o700))
		t.Setenv("TMPDIR", long)
		w.prints(w.box(), "$SELF manager", "")
	}, sandbox.Off)
}

func TestTheUsersFoldersOfMacOSHaveAPartForEachBox(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		if w.enforcer == sandbox.Namespace {
			t.Skip("macOS has no namespaces")
		}
		temp := w.root + "/T"
		w.write(temp+"/theirs", "secret")
		sandbox.ImitateUserFolders(t, temp)
		b, err := sandbox.New(w.enforcer, w.Policy)
		must(t, err)

		// This is where a bare mktemp goes on macOS.
		w.prints(b, `made=$(mktemp -d "`+temp+`/$DIRHELPER_USER_DIR_SUFFIX/tmp.XXXXXX") && echo a > "$made/f" && cat "$made/f"`, "a")
		w.refuses(b, "touch "+temp+"/beside")
		w.refuses(b, "cat "+temp+"/theirs")
		must(t, b.Close())
		if left, _ := os.ReadDir(temp); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	})
}
