//go:build linux

package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/landlock"
	"github.com/locum/locum/internal/util/launch"
)

// attributeChanges are the ways to change a file's attributes, given its path and a descriptor that can only read it.
var attributeChanges = map[string]func(path string, fd int) error{
	"chmod":  func(path string, _ int) error { return unix.Chmod(path, 0o700) },
	"fchmod": func(_ string, fd int) error { return unix.Fchmod(fd, 0o700) },
	"chmod-by-proc": func(_ string, fd int) error {
		return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), 0o700)
	},
	"chown":  func(path string, _ int) error { return unix.Chown(path, os.Getuid(), os.Getgid()) },
	"fchown": func(_ string, fd int) error { return unix.Fchown(fd, os.Getuid(), os.Getgid()) },
	"chown-empty-path": func(_ string, fd int) error {
		return unix.Fchownat(fd, "", os.Getuid(), os.Getgid(), unix.AT_EMPTY_PATH)
	},
	"times":     func(path string, _ int) error { return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)) },
	"utime":     func(path string, _ int) error { return unix.Utime(path, &unix.Utimbuf{}) },
	"setxattr":  func(path string, _ int) error { return unix.Setxattr(path, "user.a", []byte("b"), 0) },
	"fsetxattr": func(_ string, fd int) error { return unix.Fsetxattr(fd, "user.a", []byte("b"), 0) },
	"chattr": func(_ string, fd int) error {
		flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS) // A file system without flags refuses the next call too.
		return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags))
	},
}

func init() {
	helpers["refused-changes"] = countRefusedChanges
	helpers["greet"] = greet
	helpers["rebind"] = rebind
	helpers["datagram"] = func(args []string) error { return sendDatagram(args[0], args[1], args[2]) }
	helpers["echo-datagram"] = echoDatagram
	helpers["ring"] = func([]string) error {
		_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0)
		return errno
	}
	helpers["undumpable"] = func(args []string) error {
		return errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), os.Chmod(args[0], 0o700))
	}
	helpers["signal"] = func(args []string) error {
		pid, _ := strconv.Atoi(args[0])
		p, _ := os.FindProcess(pid) // It opens a pidfd, and never fails.
		return p.Signal(unix.SIGTERM)
	}
}

// countRefusedChanges tries every change on a file, and prints how many were refused.
func countRefusedChanges(args []string) error {
	fd, err := unix.Open(args[0], unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	refused := 0
	for _, change := range attributeChanges {
		if err := change(args[0], fd); errors.Is(err, unix.EACCES) || errors.Is(err, unix.EROFS) {
			refused++
		}
	}
	fmt.Println(refused)
	return nil
}

// greet serves at the first address, unless that is "-", and prints what the server at the second says.
func greet(args []string) error {
	if args[0] != "-" {
		l, err := net.Listen("tcp", args[0])
		if err != nil {
			return err
		}
		go sayToAll(l, "own")
	}
	conn, err := net.Dial("tcp", args[1])
	if err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, conn)
	return err
}

func sayToAll(l net.Listener, word string) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, word) // The client sees a failure.
		_ = conn.Close()
	}
}

// rebind listens twice at one address.
func rebind(args []string) error {
	first, err := net.Listen("tcp", args[0])
	if err != nil {
		return errors.New("the first listener failed")
	}
	defer first.Close()
	_, err = net.Listen("tcp", args[0])
	return err
}

// sendDatagram sends one by the named call.
func sendDatagram(network, call, address string) error {
	if call == "connect" {
		conn, err := net.Dial(network, address)
		if err != nil {
			return err
		}
		_, err = conn.Write([]byte("inside"))
		return err
	}
	family := unix.AF_UNIX
	var to unix.Sockaddr = &unix.SockaddrUnix{Name: address}
	if parsed, err := net.ResolveUDPAddr(network, address); err == nil {
		family = unix.AF_INET
		to = &unix.SockaddrInet4{Addr: [4]byte(parsed.IP.To4()), Port: parsed.Port}
	}
	fd, err := unix.Socket(family, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	if call == "sendto" {
		return unix.Sendto(fd, []byte("inside"), 0, to)
	}
	return unix.Sendmsg(fd, []byte("inside"), nil, to, 0)
}

// echoDatagram has a UDP client and server of its own exchange a word.
func echoDatagram([]string) error {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	client, err := net.Dial("udp", server.LocalAddr().String())
	if err != nil {
		return err
	}
	word := []byte("echo")
	if _, err := client.Write(word); err != nil {
		return err
	}
	_, from, err := server.ReadFrom(word)
	if err != nil {
		return err
	}
	if _, err := server.WriteTo(word, from); err != nil {
		return err
	}
	_, err = io.CopyN(os.Stdout, client, int64(len(word)))
	return err
}

// devServer stands for a server of the user's. It returns its address and its port.
func devServer(t *testing.T) (string, int) {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	go sayToAll(l, "live")
	return l.Addr().String(), l.Addr().(*net.TCPAddr).Port
}

func changeTime(t *testing.T, path string) unix.Timespec {
	t.Helper()
	var stat unix.Stat_t
	must(t, unix.Stat(path, &stat))
	return stat.Ctim
}

func TestAttributesOutsideStayAsTheyAre(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		shown := w.root + "/shown/file"
		w.write(shown, "x")
		w.Read = []string{w.root + "/shown"}
		must(t, os.Symlink(shown, w.Workspace+"/link"))
		before := changeTime(t, shown)
		b := w.box()
		all := strconv.Itoa(len(attributeChanges))
		w.prints(b, "$SELF refused-changes "+shown, all)
		w.prints(b, "$SELF refused-changes link", all)
		w.prints(b, "cd "+w.root+"/shown && $SELF refused-changes ../shown/file", all)
		w.refuses(b, "$SELF undumpable "+shown)
		if changeTime(t, shown) != before {
			t.Error("the file was changed")
		}
	})
}

func TestAttributesInsideCanChange(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		b := w.box()
		w.prints(b, "$SELF refused-changes file", "0")
		w.prints(b, "echo > $TMPDIR/f && $SELF refused-changes $TMPDIR/f", "0")
		w.prints(b, "$SELF undumpable file", "")
		if w.enforcer == sandbox.Landlock {
			w.prints(b, "touch /dev/null", "")
		}
		w.prints(b, "ln -s /etc/passwd link && touch -h link", "")
		w.prints(b, "chmod 751 file && touch -d @7 file && tar cf a.tar file link && mkdir out && "+
			"tar xpf a.tar --no-same-owner -C out && cp -a out again && stat -c '%a %Y' again/file", "751 7")
		if out := w.refuses(b, "$SELF undumpable missing"); !strings.Contains(out, "no such file") {
			w.t.Errorf("got %q", out)
		}
	})
}

func TestOnlyOwnServersAnswer(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		live, port := devServer(t)
		w.Loopback = true
		b := w.box()
		for _, host := range []string{"127.0.0.1", "0.0.0.0", "[::ffff:127.0.0.1]"} {
			if out := w.refuses(b, fmt.Sprintf("$SELF greet - %s:%d", host, port)); !strings.Contains(out, "refused") {
				t.Errorf("%s: got %q", host, out)
			}
		}
		w.prints(b, "$SELF greet "+live+" "+live, "own")
		w.prints(b, fmt.Sprintf("$SELF greet :%d %s", port, live), "own")
		w.refuses(b, fmt.Sprintf("$SELF greet 127.0.0.2:%d %s", port, live))
		w.prints(b, "$SELF serve tcp 127.0.0.1:0", "")
		if out := w.refuses(b, "$SELF rebind "+live); !strings.Contains(out, "already in use") {
			t.Errorf("got %q", out)
		}
	})
}

func TestLandlockReachesTheAllowedPorts(t *testing.T) {
	w := newWorld(t, sandbox.Landlock)
	allowed, port := devServer(t)
	other, _ := devServer(t)
	w.prints(w.box(), "$SELF greet - "+other, "live")
	w.Loopback = true
	w.HostPorts = []int{port}
	b := w.box()
	w.prints(b, "$SELF greet - "+allowed, "live")
	w.refuses(b, "$SELF greet - "+other)
}

func TestDatagramsStayInside(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.Loopback = true
		for network, address := range map[string]string{"udp": "127.0.0.1:0", "unixgram": w.home + "/log.sock"} {
			server, err := new(net.ListenConfig).ListenPacket(t.Context(), network, address)
			must(t, err)
			defer server.Close()
			address = server.LocalAddr().String()
			w.run(w.box(), "for call in connect sendto sendmsg; do $SELF datagram "+network+" $call "+address+"; done")

			// Whatever got out has arrived before this.
			_, err = server.WriteTo([]byte("marker"), server.LocalAddr())
			must(t, err)
			first := make([]byte, len("marker"))
			_, _, err = server.ReadFrom(first)
			if string(first) != "marker" {
				t.Errorf("the %s server got %q, %v", network, first, err)
			}
		}
		w.prints(w.box(), "$SELF echo-datagram", "echo")
	})
}

func TestSignalsStayInside(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		outsider := exec.CommandContext(t.Context(), "sleep", "999")
		outsider.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(t, outsider.Start())
		pid := strconv.Itoa(outsider.Process.Pid)
		b := w.box()
		for _, line := range []string{"kill " + pid, "kill -TERM -" + pid, "$SELF signal " + pid} {
			w.refuses(b, line)
		}
		must(t, outsider.Process.Kill())
		if err := outsider.Wait(); err == nil || err.Error() != "signal: killed" {
			t.Errorf("the outsider ended with %v", err)
		}
	})
}

func TestOwnProcessesCanBeSignalled(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		b := w.box()
		w.prints(b, "sleep 999 & $SELF signal $!; wait $! 2>/dev/null; echo $?", "143")
		w.prints(b, "sleep 999 & kill $!; wait $! 2>/dev/null; echo $?", "143")
		w.prints(b, "for i in 1 2 3 4 5 6 7 8; do sleep 999 & all=\"$all $!\"; done; kill $all && wait 2>/dev/null", "")
		w.prints(b, "mkfifo up; (setsid sh -c 'echo $$ > up; exec sleep 999' &); read orphan < up; kill -TERM -$orphan", "")
	})
}

func TestLandlockClosesRings(t *testing.T) {
	w := newWorld(t, sandbox.Landlock)
	if out := w.refuses(w.box(), "$SELF ring"); out != unix.ENOSYS.Error() {
		t.Errorf("got %q", out)
	}
}

// The kernel keeps every older ABI, so each can be tried by asking for no more than it had.
func TestEveryLandlockVersion(t *testing.T) {
	newest := landlock.ABI()
	for abi := 3; abi <= newest; abi++ {
		t.Run(strconv.Itoa(abi), func(t *testing.T) {
			t.Setenv(landlock.ABIVariable, strconv.Itoa(abi))
			w := newWorld(t, sandbox.Landlock)
			// Signal 0 only asks whether a signal would be let through.
			w.prints(w.box(), `exec 2>/dev/null
				(echo > file) && echo allowed
				(echo > `+w.Project+`/file) && echo written
				chmod 0 `+w.Project+`/file && echo changed
				$SELF dial unix `+listen(t, "unix", w.home+"/s")+` && echo path
				$SELF dial unix `+listen(t, "unix", "@"+w.root)+` && echo abstract
				kill -0 $PPID && echo keeper
				kill -0 $$ && echo itself`, "allowed\nitself")
		})
	}
}

// BenchmarkGuardedCall measures one call that the keeper has to answer.
func BenchmarkGuardedCall(b *testing.B) {
	box, err := sandbox.New(sandbox.Landlock, sandbox.Policy{})
	if err != nil {
		b.Skip(err)
	}
	defer box.Close()
	line := fmt.Sprintf("echo > f; yes f | head -n %d | xargs chmod 600", b.N)
	if code, err := launch.Run(b.Context(), box, launch.Shell(line)); code != 0 || err != nil {
		b.Fatal(code, err)
	}
}
