package results

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/locum/locum/internal/record"
)

// strayWait is how long a helper waits for output from processes that its program left behind.
const strayWait = 2 * time.Second

// relay runs a program for a helper, and returns its exit code. Each line of its output goes to filter,
// one at a time, with the stream that the line was meant for.
func relay(argv []string, filter func(line string, console io.Writer)) (int, error) {
	var oneAtATime sync.Mutex
	filtered := func(console io.Writer) *lineWriter {
		return &lineWriter{each: func(line string) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			filter(line, console)
		}}
	}
	stdout := filtered(os.Stdout)
	// Two streams that go to one place share a pipe, which keeps their lines in order.
	stderr := stdout
	if !sameFile(os.Stdout, os.Stderr) {
		stderr = filtered(os.Stderr)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = strayWait

	// The helper outlives a signal, so that it can report the tests so far.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("start %s: %w", argv[0], err)
	}
	go func() {
		for received := range signals {
			// This only fails once the program has ended.
			_ = cmd.Process.Signal(received)
		}
	}()
	err := cmd.Wait()
	stdout.flush()
	stderr.flush()
	if cmd.ProcessState == nil {
		return 0, fmt.Errorf("wait for %s: %w", argv[0], err)
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return killedBase + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// killedBase plus a signal's number is the exit code of a program that the signal ended.
const killedBase = 128

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errors.Join(errA, errB) == nil && os.SameFile(infoA, infoB)
}

// claim returns the folder for events, or nothing if this runner is not to be reported.
// Runners that are started from here on are not.
func claim() string {
	folder := os.Getenv(folderVariable)
	os.Unsetenv(folderVariable)
	return folder
}

var escaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)

// eventWriter writes the events of one helper.
type eventWriter struct {
	file *os.File
}

// startEvents makes a helper's file of events in folder.
func startEvents(folder, runner, suite string) (eventWriter, error) {
	file, err := os.CreateTemp(folder, fmt.Sprintf("%d-%d-*%s", time.Now().UnixMilli(), os.Getpid(), eventsSuffix))
	if err != nil {
		return eventWriter{}, fmt.Errorf("report the tests: %w", err)
	}
	w := eventWriter{file}
	w.write("start", runner, suite)
	return w, nil
}

func (w eventWriter) write(fields ...string) {
	for i, field := range fields {
		fields[i] = escaper.Replace(field[:min(len(field), maxConsoleLine)])
	}
	if _, err := w.file.WriteString(strings.Join(fields, "\t") + "\n"); err != nil {
		// With the file closed there is no end event, so the loss shows as a fault.
		w.file.Close()
	}
}

// test writes an event for a test, whose outcome is pass, fail or skip.
func (w eventWriter) test(outcome, suite, name, file string, cause record.Cause) {
	w.write("test", outcome, suite, name, file, cause.Place, cause.Message)
}

func (w eventWriter) fault(kind record.FaultKind, suite string, cause record.Cause) {
	w.write("fault", string(kind), suite, cause.Place, cause.Message)
}

func (w eventWriter) end() {
	w.write("end")
	w.file.Close()
}

// keep adds a line to what is known of a cause, unless that is long enough already.
func keep(cause *strings.Builder, line string) {
	if cause.Len() < 4*maxCauseBytes {
		cause.WriteString(line)
	}
}
