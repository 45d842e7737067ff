package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// escapees leave the session and the family, and say "ready" once they have. All hold the shell's stdout.
const escapees = `mkfifo a b
(DETACH sh -c 'echo > a; exec sleep 999' &)
(sh -c '(echo > b; exec env -i sleep 999) &' &)
read x < a; read x < b; echo ready
`

func escape() string {
	tool := "setsid"
	if _, err := exec.LookPath(tool); err != nil {
		tool = "nohup"
	}
	return strings.Replace(escapees, "DETACH", tool, 1)
}

// pipe returns a stream whose reader sees the end only when every process that had it is gone.
func pipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { _ = r.Close() })
	if deadline, ok := t.Deadline(); ok {
		must(t, r.SetReadDeadline(deadline))
	}
	return bufio.NewReader(r), w
}

// ready starts line, and returns once it has printed "ready".
func ready(ctx context.Context, t *testing.T, b *sandbox.Box, line string) (launch.Process, *bufio.Reader) {
	t.Helper()
	out, w := pipe(t)
	c := launch.Shell(line)
	c.Stdout = w
	p, err := b.Start(ctx, c)
	must(t, errors.Join(err, w.Close()))
	awaitReady(t, out)
	return p, out
}

func awaitReady(t *testing.T, out *bufio.Reader) {
	t.Helper()
	if line, err := out.ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q, %v", line, err)
	}
}

func ends(t *testing.T, p launch.Process, out io.Reader, wantCode int, wantRest string) {
	t.Helper()
	code, err := p.Wait()
	must(t, err)
	rest, err := io.ReadAll(out)
	must(t, err)
	if code != wantCode || string(rest) != wantRest {
		t.Errorf("exit %d with %q, want %d with %q", code, rest, wantCode, wantRest)
	}
}

func TestNoSurvivorAfterExit(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		p, out := ready(t.Context(), t, w.box(), escape()+"exit 7")
		ends(t, p, out, 7, "")
	}, sandbox.Off)
}

func TestCancelAsksFirst(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		p, out := ready(ctx, t, w.box(), "sleep 999 & trap 'echo tidied; exit 3' TERM\n"+escape()+"wait")
		cancel()
		ends(t, p, out, 3, "tidied\n")
	}, sandbox.Off)
}

func TestCancelKillsTheStubborn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var waits []func()
	// All are started first, so that they share one grace period.
	for _, e := range available(sandbox.Off) {
		p, out := ready(ctx, t, newWorld(t, e).box(), "trap '' TERM\n"+escape()+"sleep 999")
		waits = append(waits, func() { ends(t, p, out, 128+int(syscall.SIGKILL), "") })
	}
	cancel()
	for _, wait := range waits {
		wait()
	}
}

func init() {
	// supervise runs a line in a box that holds a lock, as locum does.
	helpers["supervise"] = func(args []string) error {
		lock, err := os.Create(args[1])
		if err != nil {
			return err
		}
		b, err := sandbox.New(sandbox.Enforcer(args[0]), sandbox.Policy{Hold: []*os.File{lock}})
		if err = errors.Join(err, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)); err != nil {
			return err
		}
		c := launch.Shell(args[2])
		c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stdout, os.Stderr
		_, err = launch.Run(context.Background(), b, c)
		return errors.Join(err, b.Close())
	}
}

func (w *world) supervisor(line string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), self(w.t), "supervise", string(w.enforcer), w.root+"/lock", line)
	cmd.Env = append(os.Environ(), "TMPDIR="+w.root)
	return cmd
}

func TestNoSurvivorAfterTheSupervisorIsKilled(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		cmd := w.supervisor("sleep 999 & trap 'echo ready; read x; exit' TERM\n" + escape() + "wait")
		out, stdout := pipe(t)
		cmd.Stdout = stdout
		in, feed, err := os.Pipe()
		must(t, err)
		cmd.Stdin = in
		must(t, errors.Join(cmd.Start(), stdout.Close(), in.Close()))
		awaitReady(t, out)
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()

		awaitReady(t, out) // The shell is now in its trap.
		lock, err := os.Open(w.root + "/lock")
		must(t, err)
		defer lock.Close()
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			t.Error("the lock was free while a process lived")
		}
		must(t, errors.Join(feed.Close(), syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)))
		_, err = io.ReadAll(out)
		must(t, err)
		if entries, _ := os.ReadDir(w.root); len(entries) != 2 {
			t.Errorf("want only the home and the lock, have %v", entries)
		}
	}, sandbox.Off)
}

func TestNoDescriptorIsInherited(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		cmd := w.supervisor(`for fd in 3 4 5 6 7 8 9; do (true <&$fd) 2>/dev/null && echo $fd; done; echo checked`)
		leaked, err := os.Open(w.Project + "/.env")
		must(t, err)
		defer leaked.Close()
		cmd.ExtraFiles = []*os.File{leaked, leaked, leaked, leaked, leaked}
		if out, err := cmd.CombinedOutput(); string(out) != "checked\n" || err != nil {
			t.Errorf("got %q, %v", out, err)
		}
	}, sandbox.Off)
}

func TestStreams(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		b := w.box()
		big := strings.Repeat("x", 1<<20)
		if out, _ := w.command(b, launch.Command{Path: "cat", Stdin: strings.NewReader(big)}); out != big {
			t.Errorf("%d bytes came back", len(out))
		}
		endless, feed := io.Pipe()
		defer feed.Close()
		if out, _ := w.command(b, launch.Command{Path: "printf", Args: []string{"%s|", "", "\xff a"}, Stdin: endless}); out != "|\xff a|" {
			t.Errorf("got %q", out)
		}
		if _, code := w.run(b, "kill -KILL 0"); code != 128+int(syscall.SIGKILL) {
			t.Errorf("exit %d", code)
		}
	}, sandbox.Off)
}

func TestStartFailures(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		b := w.box()
		_, err := b.Start(t.Context(), launch.Command{Path: "no-such-agent"})
		if !errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), "no-such-agent") {
			t.Errorf("got %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := b.Start(ctx, launch.Shell("true")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}, sandbox.Off)
}

func TestInsideSurvivesAScrubbedEnvironment(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.prints(w.box(), `(env -i "$SELF" inside &) | cat`, "true")
	}, sandbox.Off)
}

func TestPick(t *testing.T) {
	if _, err := sandbox.Pick("bubble"); err == nil || !strings.Contains(err.Error(), "LOCUM_SANDBOX") {
		t.Errorf("got %v", err)
	}
	best, err := sandbox.Pick("")
	if working := available(); len(working) == 0 && err == nil || len(working) > 0 && best != working[0] {
		t.Errorf("picked %q (%v) of %v", best, err, working)
	}
}
