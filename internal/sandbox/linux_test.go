//go:build linux

package sandbox_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/landlock"
)

func init() {
	helpers["unmount"] = func(args []string) error { return unix.Unmount(args[0], unix.MNT_DETACH) }
	helpers["type"] = func([]string) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x') }
	helpers["pick"] = func([]string) error {
		e, err := sandbox.Pick("")
		fmt.Println(e)
		return err
	}
}

// builtPrograms are those that tests compile. The unprivileged suite has no compiler, and finds them beside itself.
var builtPrograms = map[string]func(t *testing.T, path string){}

// TestUnprivileged runs this whole suite again as nobody.
func TestUnprivileged(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the suite is already unprivileged")
	}
	dir, err := os.MkdirTemp("", "box")
	must(t, err)
	defer os.RemoveAll(dir)
	program, err := os.ReadFile(self(t))
	must(t, errors.Join(err, os.Chmod(dir, 0o755), os.WriteFile(dir+"/test", program, 0o755)))
	for name, build := range builtPrograms {
		build(t, dir+"/"+name)
	}
	cmd := exec.CommandContext(t.Context(), dir+"/test", "-test.timeout=5m")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func needABI(t *testing.T, abi int) {
	t.Helper()
	if landlock.ABI() < abi {
		t.Skipf("needs Landlock ABI %d", abi)
	}
}

func listen(t *testing.T, network, address string) string {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), network, address)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l.Addr().String()
}

func TestSocketsAreOutOfReach(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		agent, daemon := listen(t, "unix", w.home+"/agent.sock"), listen(t, "unix", w.root+"/daemon.sock")
		b := w.box()
		denial := w.refuses(b, "$SELF dial unix "+agent)
		w.refuses(b, "$SELF dial unix "+daemon)
		w.prints(b, "$SELF serve unix $TMPDIR/own.sock", "")
		if hints := b.Explain(denial); len(hints) != 1 || !strings.HasSuffix(hints[0], "--allow-write "+agent) {
			t.Errorf("hints for %q: %q", denial, hints)
		}
		w.Read, w.Write = []string{daemon}, []string{agent}
		w.prints(w.box(), "$SELF dial unix "+agent+" && $SELF dial unix "+daemon, "")
	})
}

func TestAbstractSocketsAreOutOfReach(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		if w.enforcer == sandbox.Namespace {
			needABI(t, 6)
		}
		w.refuses(w.box(), "$SELF dial unix "+listen(t, "unix", "@"+w.root))
		w.prints(w.box(), "$SELF serve unix @"+w.root+"/own", "")
	})
}

func TestLoopback(t *testing.T) {
	w := newWorld(t, sandbox.Namespace)
	server := listen(t, "tcp", "127.0.0.1:0")
	w.prints(w.box(), "$SELF dial tcp "+server, "")
	w.Loopback = true
	b := w.box()
	w.prints(b, "$SELF serve tcp "+server, "")
	if hints := b.Explain(w.refuses(b, "$SELF dial tcp "+server)); len(hints) != 1 || !strings.Contains(hints[0], "checks.network: host") {
		t.Errorf("hints: %q", hints)
	}
	for line, want := range map[string]int{"ModuleNotFoundError: No module named 'x'": 0, "FileNotFoundError: x": 0, "getaddrinfo ENOTFOUND x": 1} {
		if hints := b.Explain(line); len(hints) != want {
			t.Errorf("hints for %q: %q", line, hints)
		}
	}
}

func TestPrivilegesAreGone(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		b := w.box()
		w.prints(b, `grep -E '^(CapPrm|CapEff|CapAmb|NoNewPrivs)' /proc/self/status | cut -f2 | sed 's/^0*$/0/' | xargs`, "0 0 0 1")
		w.refuses(b, "cd /; $SELF unmount "+w.Project)
		w.refuses(b, "$SELF unmount "+w.store)
		w.refuses(b, "mknod disk b 7 250")
	})
}

func TestNamespaceHasOnlyHarmlessDevices(t *testing.T) {
	w := newWorld(t, sandbox.Namespace)
	b := w.box()
	w.prints(b, "ls /dev | xargs", "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero")
	w.prints(b, "ls /dev/shm; echo x > /dev/shm/f; echo y > /tmp/f; cat /dev/shm/f /var/tmp/f; true < /dev/ptmx", "x\ny")
	w.prints(b, "test -w /proc/sys/kernel/core_pattern || echo sealed", "sealed")
	w.refuses(b, "chmod 0 ~/.bashrc")
}

func TestProcIsNoWayOut(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		outsider := exec.CommandContext(t.Context(), "sleep", "999")
		outsider.Dir, outsider.Env = w.Project, []string{"KEY=secret"}
		must(t, outsider.Start())
		defer func() { _, _ = outsider.Process.Kill(), outsider.Wait() }()
		b := w.box()
		for _, pid := range []string{strconv.Itoa(outsider.Process.Pid), "$PPID"} {
			for _, path := range []string{"environ", "cwd/.env", "root" + w.Project + "/.env", "mem"} {
				w.refuses(b, "true < /proc/"+pid+"/"+path)
			}
		}
	})
}

func TestKeeperCannotBeKilled(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		p, out := ready(t.Context(), t, w.box(), escape()+"kill -STOP $PPID; kill -KILL $PPID; echo alive")
		ends(t, p, out, 0, "alive\n")
	})
}

func TestKilledKeeperLeavesNoSurvivor(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		p, out := ready(t.Context(), t, w.box(), escape()+"sleep 999")
		must(t, unix.Kill(p.(interface{ PID() int }).PID(), unix.SIGKILL))
		if _, err := p.Wait(); err == nil {
			t.Error("no error")
		}
		if _, err := out.ReadByte(); err == nil || os.IsTimeout(err) {
			t.Errorf("a process lived on: %v", err)
		}
	}, sandbox.Off)
}

func TestTerminalIsOnlyAStream(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
		must(t, err)
		defer master.Close()
		must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
		n, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
		must(t, err)
		terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|syscall.O_NOCTTY, 0)
		must(t, err)
		defer terminal.Close()

		cmd := w.supervisor("test -t 0 && echo stream; (true < /dev/tty) 2>/dev/null && echo tty; " + self(t) + " type 2>/dev/null && echo typed")
		cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if out, err := cmd.CombinedOutput(); string(out) != "stream\n" || err != nil {
			t.Errorf("got %q, %v", out, err)
		}
	})
}

// Landlock lets a process make namespaces and then refuses it every mount, just as Ubuntu's AppArmor rules do.
func TestPickSeesThatMountsAreRefused(t *testing.T) {
	w := newWorld(t, sandbox.Landlock)
	w.Write = []string{"/proc"}
	w.prints(w.box(), "$SELF pick", "landlock")
}
