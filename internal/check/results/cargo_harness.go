package results

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	// rustLogHelp is in every program whose harness takes --logfile, and rustLogWarning is what it then prints.
	rustLogHelp    = "Write logs to the specified file"
	rustLogWarning = "warning: `--logfile` is deprecated"
)

var (
	rustRunning = text.Pattern(`^running (\d+) tests?\n`)
	rustSection = text.Pattern(`^---- (.+) stdout ----\n`)
	rustPanic   = text.Pattern(`^thread '(.+)' (?:\(\d+\) )?panicked at (.+:\d+):\d+:\n`)
	rustEntry   = text.Pattern(`(?m)^(ok|failed|ignored)(?: \(time limit exceeded\))?[: ]`)
	rustDocName = text.Pattern(`^(.+?) - (.*?) ?\(line (\d+)\)$`)
	// rustFirstSource matches the first source in a file of dependencies, which is the target's root file.
	rustFirstSource = text.Pattern(`\.d: ((?:\\ |\S)+)`)
	rustOutcomes    = map[string]string{"ok": "pass", "failed": "fail", "ignored": "skip"}
)

// rustHarness is one run of Rust's test harness.
type rustHarness struct {
	events eventWriter
	// workspace is the folder that the harness's paths are relative to, and suite is the target's root file.
	workspace, suite string
	docs             bool
	// announced is how many tests the harness said it would run, if hasAnnounced.
	announced    int
	hasAnnounced bool
	// causes has what the console said of each test, and cause is the one being read.
	causes map[string]*rustCause
	cause  *rustCause
}

type rustCause struct {
	message strings.Builder
	place   string
}

// runRustTestBinary takes the folder for events, and a test binary with its arguments. It runs in the package's folder.
func runRustTestBinary(args []string) (int, error) {
	if len(args) < 2 {
		return 0, errors.New("no test binary was given")
	}
	folder := args[0]
	argv := args[1:]
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("find the package's folder: %w", err)
	}
	h := &rustHarness{workspace: dir, suite: dir}
	// Without this file, the package stands for the target.
	dependencies, _ := os.ReadFile(argv[0] + ".d")
	if match := rustFirstSource().FindSubmatch(dependencies); match != nil {
		source := strings.ReplaceAll(string(match[1]), `\ `, " ")
		h.workspace = cargoWorkspace(dir, source)
		h.suite = absolute(h.workspace, source)
	}
	h.events, err = startEvents(folder, cargoRunner, h.suite)
	if err != nil {
		return 0, err
	}
	if !fileContains(argv[0], rustLogHelp) {
		return h.runWhole(argv)
	}
	return h.run(folder, func(log string) []string { return slices.Insert(argv, 1, "--logfile", log) })
}

// runRustdoc takes the folder for events, the path of its script, and rustdoc's arguments. It runs in the workspace.
func runRustdoc(args []string) (int, error) {
	if len(args) < 2 {
		return 0, errors.New("no arguments were given for rustdoc")
	}
	folder := args[0]
	argv := []string{"rustdoc"}
	for i := 2; i < len(args); i++ {
		// Cargo passes the helper for test binaries on, which a doc test does not need.
		if strings.HasSuffix(strings.TrimSuffix(args[i], "-arg"), "-runtool") {
			i++
			continue
		}
		argv = append(argv, args[i])
	}
	dir, err := os.Getwd()
	if err != nil || !slices.Contains(argv, "--test") {
		return become(argv)
	}
	h := &rustHarness{workspace: dir, docs: true}
	h.events, err = startEvents(folder, cargoRunner, "")
	if err != nil {
		return 0, err
	}
	// Rustdoc splits the harness's arguments at spaces.
	return h.run(folder, func(log string) []string {
		return append(argv, "--test-args", "--logfile="+withoutSpaces(log))
	})
}

// withoutSpaces returns a name for a pipe that has no space in it, and that children can open.
func withoutSpaces(path string) string {
	if !strings.Contains(path, " ") {
		return path
	}
	descriptor, err := syscall.Open(path, syscall.O_WRONLY, 0)
	if err != nil {
		return os.DevNull
	}
	return "/dev/fd/" + strconv.Itoa(descriptor)
}

// fileContains searches a file, which may be large, and reports false if it cannot be read.
func fileContains(path, wanted string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	window := bufio.NewReaderSize(file, 1<<20)
	for {
		piece, err := window.Peek(window.Size())
		if found := bytes.Contains(piece, []byte(wanted)); found || err != nil {
			return found
		}
		// This many bytes are buffered, so dropping them cannot fail.
		_, _ = window.Discard(len(piece) - len(wanted))
	}
}

// runWhole runs a target with a harness of its own, which counts as one test.
func (h *rustHarness) runWhole(argv []string) (int, error) {
	code, err := relay(argv, func(line string, console io.Writer) { fmt.Fprint(console, line) })
	if err != nil || code > killedBase {
		return code, err
	}
	if code == 0 {
		h.events.test("pass", h.suite, "main", h.suite, record.Cause{})
	} else {
		// It may hold many tests, so an old failure could hide a new one.
		h.events.test("fail", h.suite, "main", h.suite, record.Cause{})
		h.events.fault(record.StoppedEarly, h.suite, record.Cause{Message: "a harness that does not name its tests failed"})
	}
	h.events.end()
	return code, nil
}

// run runs the command that logs to the given path, and reports its tests.
// The log is a pipe, because rustdoc runs several harnesses and each would empty a file.
func (h *rustHarness) run(folder string, command func(log string) []string) (int, error) {
	path := filepath.Join(folder, strconv.Itoa(os.Getpid())+".rust-log")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return 0, fmt.Errorf("make a pipe for the test results: %w", err)
	}
	defer os.Remove(path)
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return 0, fmt.Errorf("open the pipe for the test results: %w", err)
	}
	defer pipe.Close()
	logged := make(chan string)
	go func() {
		// A log that is cut short has too few tests, which is a fault.
		log, _ := bufio.NewReader(pipe).ReadString(0)
		logged <- strings.TrimSuffix(log, "\x00")
	}()

	h.causes = map[string]*rustCause{}
	code, err := relay(command(path), h.see)
	if err != nil {
		return 0, err
	}
	if _, err := pipe.Write([]byte{0}); err != nil {
		return 0, fmt.Errorf("end the test results: %w", err)
	}
	h.report(<-logged, code)
	return code, nil
}

func (h *rustHarness) see(line string, console io.Writer) {
	line = strings.Replace(line, rustLogWarning, "", 1)
	fmt.Fprint(console, line)
	// A test binary announces once. Any later line like it comes from a test.
	if match := rustRunning().FindStringSubmatch(line); match != nil && (!h.hasAnnounced || (h.docs && h.cause == nil)) {
		count, _ := strconv.Atoi(match[1])
		h.announced += count
		h.hasAnnounced = true
		return
	}
	if match := rustSection().FindStringSubmatch(line); match != nil {
		h.startCause(match[1], "")
		return
	}
	if match := rustPanic().FindStringSubmatch(line); match != nil {
		h.seePanic(match[1], match[2])
		return
	}
	for _, end := range []string{"note: run with `RUST_BACKTRACE", "stack backtrace:", "failures:", "test "} {
		if strings.HasPrefix(line, end) && (end != "test " || strings.Contains(line, " ... ")) {
			h.cause = nil
		}
	}
	if h.cause != nil {
		keep(&h.cause.message, line)
	}
}

func (h *rustHarness) startCause(name, place string) {
	h.cause = &rustCause{place: place}
	h.causes[name] = h.cause
}

// seePanic starts a cause afresh, since what a test printed before its panic matters less.
func (h *rustHarness) seePanic(thread, place string) {
	if h.docs && h.cause != nil {
		h.cause.message.Reset()
		return
	}
	h.startCause(thread, absolute(h.workspace, place))
}

// report writes the events for a log, whose entries look like "ok NAME" or "failed: MESSAGE NAME".
func (h *rustHarness) report(log string, code int) {
	entries := rustEntry().FindAllStringSubmatchIndex(log, -1)
	for i, entry := range entries {
		end := len(log)
		if i+1 < len(entries) {
			end = entries[i+1][0]
		}
		h.reportTest(rustOutcomes[log[entry[2]:entry[3]]], strings.TrimSpace(log[entry[1]:end]))
	}
	if !h.hasAnnounced || len(entries) < h.announced {
		message := fmt.Sprintf("the tests ended with exit code %d after %d of %d", code, len(entries), h.announced)
		h.events.fault(record.StoppedEarly, h.suite, record.Cause{Message: message})
	}
	h.events.end()
}

func (h *rustHarness) reportTest(outcome, entry string) {
	if match := rustDocName().FindStringSubmatch(entry); h.docs && match != nil {
		file := absolute(h.workspace, match[1])
		cause := h.causeOf(entry)
		cause.Place = file + ":" + match[3]
		h.events.test(outcome, file, strings.TrimSpace(match[2]+" (doc)"), file, cause)
		return
	}
	start := strings.LastIndexByte(entry, ' ') + 1
	name := entry[start:]
	cause := h.causeOf(name)
	cause.Message = entry[:start] + "\n" + cause.Message
	h.events.test(outcome, h.suite, name, h.moduleFile(name), cause)
}

func (h *rustHarness) causeOf(name string) record.Cause {
	cause := h.causes[name]
	if cause == nil {
		return record.Cause{}
	}
	return record.Cause{Message: cause.message.String(), Place: cause.place}
}

// moduleFile follows the modules in a test's name to the deepest one that has a file.
func (h *rustHarness) moduleFile(name string) string {
	file := h.suite
	dir := filepath.Dir(file)
	modules := strings.Split(name, "::")
	for _, module := range modules[:len(modules)-1] {
		dir = filepath.Join(dir, module)
		for _, candidate := range []string{dir + ".rs", filepath.Join(dir, "mod.rs")} {
			if _, err := os.Stat(candidate); err == nil {
				file = candidate
			}
		}
	}
	return file
}
