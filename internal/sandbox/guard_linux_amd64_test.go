package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox"
)

func init() { builtPrograms["calls32"] = build32 }

func build32(t *testing.T, path string) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", path, "./testdata/calls32")
	build.Env = append(os.Environ(), "GOARCH=386", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// program32 returns a 32-bit executable that makes the call which its arguments name.
func program32(t *testing.T) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(self(t)), "calls32")
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(t.TempDir(), "calls32")
		build32(t, path)
	}
	if err := exec.CommandContext(t.Context(), path, "protocol", "0").Run(); err != nil {
		t.Skip("this kernel runs no 32-bit program: ", err)
	}
	program, err := os.ReadFile(path)
	must(t, err)
	return string(program)
}

func TestLandlockGuards32BitPrograms(t *testing.T) {
	program := program32(t)
	// This version leaves the most to the guard.
	t.Setenv("LOCUM_LANDLOCK_ABI", "4")
	w := newWorld(t, sandbox.Landlock)
	w.Loopback = true
	w.write(w.Workspace+"/calls32", program)

	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer server.Close()
	port := fmt.Sprint(server.Addr().(*net.TCPAddr).Port)
	for _, dir := range []string{w.home, w.Workspace} {
		socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: dir + "/socket"})
		must(t, err)
		t.Cleanup(func() { socket.Close() })
	}

	b := w.box()
	for call, want := range map[string]string{
		"chmod file":                               "done",
		"chmod " + w.Project + "/file":             "permission denied",
		"chown " + w.Project + "/file":             "permission denied",
		"times " + w.Project + "/file":             "permission denied",
		"signal $$":                                "done",
		fmt.Sprint("signal ", os.Getpid()):         "operation not permitted",
		"connect " + port:                          "connection refused",
		"connect-directly " + port:                 "connection refused",
		"serve " + port:                            "done",
		"sendto socket":                            "done",
		"sendto " + w.home + "/socket":             "permission denied",
		"sendmsg socket":                           "done",
		"sendmsg " + w.home + "/socket":            "permission denied",
		fmt.Sprint("protocol ", unix.IPPROTO_UDP):  "done",
		fmt.Sprint("protocol ", unix.IPPROTO_ICMP): "protocol not supported",
	} {
		w.prints(b, "./calls32 "+call, want)
	}
}
