package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/locum/locum/internal/record"
)

// Patience bounds every wait. It is long because it only ever runs out in a test that has already failed.
const Patience = 3 * time.Minute

// Command prepares a program on the world's PATH, or at a path, to run in the world as its user.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	if !strings.Contains(name, "/") {
		name = filepath.Join(w.Bin, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = w.Dir, w.Environ()
	// A session of its own keeps it from the terminal of whoever runs the tests.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: w.user, Setsid: true}
	return cmd
}

// Process is a started command.
type Process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr syncBuffer
}

// Start starts a command from Command, and collects the output that the test has not redirected.
func (w *World) Start(cmd *exec.Cmd) *Process {
	w.T.Helper()
	p := &Process{Cmd: cmd, t: w.T}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	cmd.WaitDelay = Patience
	must(w.T, cmd.Start())
	return p
}

// SoFar returns what the process has printed until now.
func (p *Process) SoFar() Output {
	return Output{Stdout: p.stdout.String(), Stderr: p.stderr.String(), t: p.t, args: p.Args}
}

// Wait waits for the process to end, and fails the test if it hangs or leaves a child holding its output.
func (p *Process) Wait() Output {
	p.t.Helper()
	timer := time.AfterFunc(Patience, func() { _ = p.Process.Kill() })
	_ = p.Cmd.Wait() // The exit code says it all.
	out := p.SoFar()
	out.Code = p.ProcessState.ExitCode()
	if !timer.Stop() {
		p.t.Fatalf("still running after %v: %v", Patience, out)
	}
	return out
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	// Code is the exit code, or -1 after a signal.
	Code int

	t    testing.TB
	args []string
}

// String is the whole story, for a failure message.
func (o Output) String() string {
	return fmt.Sprintf("%q exited %d\n--- stdout\n%s\n--- stderr\n%s", o.args, o.Code, o.Stdout, o.Stderr)
}

// Want ends the test unless the exit code is code and each text is somewhere in stdout or stderr.
func (o Output) Want(code int, texts ...string) Output {
	o.t.Helper()
	if o.Code != code {
		o.t.Fatalf("want exit code %d: %v", code, o)
	}
	for _, text := range texts {
		if !strings.Contains(o.Stdout, text) && !strings.Contains(o.Stderr, text) {
			o.t.Fatalf("want %q in the output: %v", text, o)
		}
	}
	return o
}

// JSON decodes stdout, which must be one JSON value.
func (o Output) JSON(into any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.Stdout), into); err != nil {
		o.t.Fatalf("decode stdout: %v: %v", err, o)
	}
}

// Result decodes stdout as one run.
func (o Output) Result() record.Result {
	o.t.Helper()
	var result record.Result
	o.JSON(&result)
	return result
}

// Run runs a program to its end, whatever its exit code.
func (w *World) Run(name string, args ...string) Output {
	w.T.Helper()
	return w.Start(w.Command(name, args...)).Wait()
}

// Locum runs locum to its end, whatever its exit code.
func (w *World) Locum(args ...string) Output {
	w.T.Helper()
	return w.Run("locum", args...)
}

// Result runs a locum command with --json and returns the run that it prints, whatever its status.
func (w *World) Result(command string, args ...string) record.Result {
	w.T.Helper()
	return w.Locum(append([]string{command, "--json"}, args...)...).Result()
}

// Git runs git, which must succeed, and returns its trimmed output.
func (w *World) Git(args ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Run("git", args...).Want(0).Stdout)
}

// Sh runs a shell script, which must succeed, and returns its trimmed output.
func (w *World) Sh(script string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Run("sh", "-ec", script).Want(0).Stdout)
}

// Eventually waits until done returns true, and ends the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !poll(done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func poll(done func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Marker returns a word that no other test uses, for Survivors to look for. It is a number of seconds
// that sleep accepts and that outlasts any test.
func Marker() string { return fmt.Sprintf("1800.%012d", rand.Int64N(1e12)) }

// Survivors returns the sorted ids of live processes that have marker in their arguments or environment.
func Survivors(t testing.TB, marker string) []int {
	t.Helper()
	all, err := processes()
	must(t, err)
	var found []int
	for pid, text := range all {
		if strings.Contains(text, marker) {
			found = append(found, pid)
		}
	}
	slices.Sort(found)
	return found
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
