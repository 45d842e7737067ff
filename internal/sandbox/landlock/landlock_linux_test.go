package landlock

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// The kernel keeps every older ABI, so each can be tried by asking for no more than it had.
func TestOlderABIs(t *testing.T) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	for abi := abiTruncate; abi <= min(ABI(), abiSockets); abi++ {
		t.Run(strconv.Itoa(abi), func(t *testing.T) {
			dir := dirs.Real(t.TempDir())
			if err := os.Mkdir(dir+"/open", 0o700); err != nil {
				t.Fatal(err)
			}
			v := view.View{Rules: []view.Rule{{Path: dir}, {Path: dir + "/open", Access: view.Write}}}
			// Signal 0 only asks whether a signal would be let through.
			cmd := exec.CommandContext(t.Context(), "sh", "-c", `
				(echo > open/file) 2>&- && echo allowed
				(echo > file) 2>&- && echo forbidden
				kill -0 $$ && echo itself
				kill -0 $PPID 2>&- && echo keeper
				true`)
			cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(""), io.Discard
			if out, err := confined(&v, abi, cmd); string(out) != "allowed\nitself\n" || err != nil {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}

func init() { runtime.LockOSThread() } // Keeps the main thread from being the confined one.

func confined(v *view.View, abi int, cmd *exec.Cmd) (out []byte, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), enter(v, abi)); err == nil {
			out, err = cmd.Output()
		}
	}()
	<-done
	return out, err
}
