package results

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// With goFramedFlag, a test binary starts each of its own lines with goFrame, which tells them from what tests print.
const (
	goFramedFlag = "-test.v=test2json"
	goFrame      = "\x16"
)

var (
	goLogLine     = text.Pattern(`^    (\S.*?\.go:\d+): `)
	goStackFrame  = text.Pattern(`(?m)^\t(.*\.go:\d+)`)
	goTestFunc    = text.Pattern(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(`)
	goResultWords = map[string]string{"PASS:": "pass", "FAIL:": "fail", "SKIP:": "skip"}
)

// runGoTestBinary takes the folder for events, the number of words in the user's own -exec, those words,
// and the test binary with its arguments.
func runGoTestBinary(args []string) (int, error) {
	if len(args) < 3 {
		return 0, errors.New("no test binary was given")
	}
	binary, err := strconv.Atoi(args[1])
	if err != nil {
		return 0, fmt.Errorf("find the test binary: %w", err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("find the package's folder: %w", err)
	}
	events, err := startEvents(args[0], goRunner, dir)
	if err != nil {
		return 0, err
	}
	stream := &goStream{events: events, dir: dir, files: goTestFiles(dir), running: map[string]*goTest{}}
	argv := slices.DeleteFunc(args[2:], stream.takeVerbosity)
	code, err := relay(slices.Insert(argv, binary+1, goFramedFlag), stream.see)
	if err != nil {
		return 0, err
	}
	stream.finish(code)
	return code, nil
}

// goTestFiles returns the file that defines each test function in a package's folder.
func goTestFiles(dir string) map[string]string {
	files := map[string]string{}
	// A test whose file cannot be read is reported without one.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") || !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		source, _ := os.ReadFile(path)
		for _, match := range goTestFunc().FindAllSubmatch(source, -1) {
			files[string(match[1])] = path
		}
	}
	return files
}

// goTest is a test that has started.
type goTest struct {
	name string
	// held is what the console gets with the test's result, and logged is what the test logged.
	held, logged strings.Builder
	childFailed  bool
}

// goStream reads a test binary's framed output. It writes the events, and gives the console what the binary would
// have printed with the user's own flags.
type goStream struct {
	events eventWriter
	dir    string
	files  map[string]string
	// framed and verbose say what the user asked for. With neither, only failures are shown.
	framed, verbose bool

	running map[string]*goTest
	// current is the test that output now belongs to, and shown is the one that the console last named.
	current, shown string
	inLog          bool
	// unexplained are failed tests that logged nothing. A panic or an example's output follows the result.
	unexplained []string
	// printed is what was printed, and not logged, since a test last started or ended.
	printed           strings.Builder
	anyFailed, summed bool
}

// takeVerbosity reports whether arg is the user's own -v, and notes what it asks for.
func (s *goStream) takeVerbosity(arg string) bool {
	value, ok := strings.CutPrefix(arg, "-test.v=")
	if ok {
		s.framed = value == "test2json"
		s.verbose = value == "true"
	}
	return ok
}

func (s *goStream) see(line string, console io.Writer) {
	if s.framed {
		fmt.Fprint(console, line)
		console = io.Discard
	}
	before, frame, isFramed := strings.Cut(line, goFrame)
	if !isFramed {
		s.output(line, console)
		return
	}
	s.output(before, console)
	s.inLog = false
	words := append(strings.Fields(frame), "", "", "")
	switch {
	case words[0] == "===":
		s.progress(words[1], words[2], frame, console)
	case words[0] == "---" && goResultWords[words[1]] != "":
		s.result(goResultWords[words[1]], words[2], frame, console)
	case frame == "PASS\n" || frame == "FAIL\n":
		s.explain()
		s.summed = true
		fmt.Fprint(console, frame)
	default:
		s.output(goFrame+frame, console)
	}
}

// progress takes a line such as "=== RUN   TestAdd".
func (s *goStream) progress(verb, name, line string, console io.Writer) {
	s.current = name
	if verb == "RUN" {
		s.explain()
		// A benchmark that passes has no result line.
		if !strings.HasPrefix(name, "Benchmark") {
			s.running[name] = &goTest{name: name}
		}
	}
	if s.verbose && verb != "NAME" && !strings.HasPrefix(name, "Benchmark") {
		s.shown = name
		fmt.Fprint(console, line)
	}
}

// output takes a line that a test logged or printed.
func (s *goStream) output(line string, console io.Writer) {
	test := s.running[s.current]
	continues := s.inLog && strings.HasPrefix(line, "        ")
	s.inLog = test != nil && (continues || goLogLine().MatchString(line))
	if !s.inLog {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			s.printed.Reset()
		}
		keep(&s.printed, line)
		if s.verbose || !strings.HasPrefix(line, "Benchmark") || line != s.current+"\n" {
			fmt.Fprint(console, line)
		}
		return
	}
	if !continues && test.logged.Len() > 2*maxCauseBytes {
		// The error is more likely among a talkative test's last lines than its first.
		test.logged.Reset()
	}
	keep(&test.logged, line)
	if !s.verbose {
		test.held.WriteString(line)
		return
	}
	if s.shown != test.name {
		s.shown = test.name
		fmt.Fprintf(console, "=== NAME  %s\n", test.name)
	}
	fmt.Fprint(console, line)
}

// result takes a line such as "--- FAIL: TestAdd (0.00s)".
func (s *goStream) result(outcome, name, line string, console io.Writer) {
	test := s.running[name]
	if test == nil && outcome != "fail" {
		// Only a test that is running can pass, but any failure counts.
		s.output(line, console)
		return
	}
	if test == nil {
		test = &goTest{name: name}
	}
	delete(s.running, name)
	parent := s.parentOf(name)
	if s.verbose || outcome == "fail" {
		s.show(line+test.held.String(), test, parent, console)
	}
	if outcome == "fail" {
		s.anyFailed = true
		if parent != nil {
			parent.childFailed = true
		}
		if test.logged.Len() == 0 && !test.childFailed {
			s.unexplained = append(s.unexplained, name)
			return
		}
	}
	s.report(outcome, name, s.loggedCause(test))
}

// parentOf returns the running test that started a subtest, whose own name may have slashes.
func (s *goStream) parentOf(name string) *goTest {
	for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if parent := s.running[name[:end]]; parent != nil {
			return parent
		}
	}
	return nil
}

// show prints a result. That of a subtest goes indented under its parent's.
func (s *goStream) show(result string, test, parent *goTest, console io.Writer) {
	if parent == nil {
		s.shown = test.name
		fmt.Fprint(console, result)
		return
	}
	for line := range strings.Lines(result) {
		parent.held.WriteString("    " + line)
	}
}

func (s *goStream) report(outcome, name string, cause record.Cause) {
	function, _, _ := strings.Cut(name, "/")
	if outcome == "pass" {
		cause = record.Cause{}
	}
	s.events.test(outcome, s.dir, name, s.files[function], cause)
}

// loggedCause returns what a test logged. Errors look like other logs, and usually come last, so that gives the place.
func (s *goStream) loggedCause(test *goTest) record.Cause {
	var cause record.Cause
	for line := range strings.Lines(test.logged.String()) {
		if match := goLogLine().FindStringSubmatch(line); match != nil {
			cause.Place = absolute(s.dir, match[1])
			line = line[len(match[0]):]
		}
		cause.Message += strings.TrimPrefix(line, "    ")
	}
	return cause
}

// printedCause returns what was last printed. For a panic that is its message, with the first place in this package.
func (s *goStream) printedCause() record.Cause {
	message, stack, _ := strings.Cut(s.printed.String(), "\ngoroutine ")
	cause := record.Cause{Message: message}
	for _, match := range goStackFrame().FindAllStringSubmatch(stack, -1) {
		if strings.HasPrefix(match[1], s.dir+"/") {
			cause.Place = match[1]
			break
		}
	}
	return cause
}

// explain reports the failed tests that were waiting for a cause.
func (s *goStream) explain() {
	for _, name := range s.unexplained {
		s.report("fail", name, s.printedCause())
	}
	s.unexplained = nil
	s.printed.Reset()
}

func (s *goStream) finish(code int) {
	cause := s.printedCause()
	s.explain()
	switch {
	case !s.summed || len(s.running) > 0:
		where := "before its last test"
		if len(s.running) > 0 {
			where = "during " + text.List(slices.Sorted(maps.Keys(s.running)), 3)
		}
		cause.Message += fmt.Sprintf("\nthe test binary ended with exit code %d %s", code, where)
		s.events.fault(record.StoppedEarly, s.dir, cause)
	case code != 0 && !s.anyFailed:
		// A leak check in TestMain fails like this, and another package's old failure must not hide it.
		s.report("fail", "TestMain", cause)
	}
	s.events.end()
}
