package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	goRunner       = "go test"
	goBinaryHelper = "go-test-binary"
)

// A Go test's suite is its package's folder. Unlike an import path, that cannot be shared by two modules.
//
// The wrapper gives "go test" an -exec flag, so that a helper runs each test binary. GOFLAGS could carry that flag, but
// then "go run" gets it too, and a Makefile's "go build $(GOFLAGS)" fails.
func init() {
	register(func(s *Session) error { return s.wrap("go", "go") })
	wrappers["go"] = wrapGo
	helpers[goBinaryHelper] = runGoTestBinary
}

// goCommand is a "go test" command, taken apart.
type goCommand struct {
	// program is go itself with any -C flag, and dir is where that makes it run.
	program []string
	dir     string
	// args follow "test", without the flags that locum replaces.
	args []string
	// exec is the user's own -exec flag.
	exec string
}

// parseGoTest reports whether argv runs tests, and if so takes it apart.
func parseGoTest(argv []string) (goCommand, bool) {
	c := goCommand{program: argv[:1:1]}
	isTest := false
	for i := 1; i < len(argv); i++ {
		arg := argv[i]
		name, value, hasValue := goFlag(arg)
		if (name == "C" || name == "exec") && !hasValue && i+1 < len(argv) {
			i++
			value = argv[i]
		}
		switch {
		case name == "C":
			c.dir = value
			c.program = append(c.program, "-C", value)
		case !isTest && arg != "test":
			return c, false
		case !isTest:
			isTest = true
		case name == "args":
			c.args = append(c.args, argv[i:]...)
			return c, true
		case slices.Contains([]string{"c", "n", "h", "help", "list"}, name):
			return c, false
		case name == "exec":
			c.exec = value
		case name != "failfast":
			c.args = append(c.args, arg)
		}
	}
	return c, isTest
}

// goFlag takes a flag apart. The name is empty if arg is none.
func goFlag(arg string) (name, value string, hasValue bool) {
	if !strings.HasPrefix(arg, "-") {
		return "", "", false
	}
	return strings.Cut(strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."), "=")
}

var goWord = text.Pattern(`'([^']*)'|"([^"]*)"|(\S+)`)

// goWords splits the value of GOFLAGS or -exec as go does.
func goWords(s string) []string {
	var words []string
	for _, match := range goWord().FindAllStringSubmatch(s, -1) {
		words = append(words, match[1]+match[2]+match[3])
	}
	return words
}

// ask returns the lines that another go command prints. One that fails prints none, and "go test" then says why.
func (c goCommand) ask(args ...string) []string {
	out, _ := exec.Command(c.program[0], slices.Concat(c.program[1:], args)...).Output()
	return strings.Split(string(out), "\n")
}

// starter returns the program that would start each test binary without locum, if there is one.
func (c goCommand) starter() []string {
	if c.exec != "" {
		return goWords(c.exec)
	}
	settings := c.ask("env", "GOFLAGS", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
	for _, flag := range slices.Backward(goWords(settings[0])) {
		if name, value, _ := goFlag(flag); name == "exec" {
			return goWords(value)
		}
	}
	if len(settings) >= 5 && !slices.Equal(settings[1:3], settings[3:5]) {
		if path, err := exec.LookPath("go_" + settings[1] + "_" + settings[2] + "_exec"); err == nil {
			return []string{path}
		}
	}
	return nil
}

// reporting returns the command with a helper in front of each test binary, and with fail-fast off.
func (c goCommand) reporting(folder string) ([]string, error) {
	starter := c.starter()
	words, err := helperCommand(goBinaryHelper, append([]string{folder, strconv.Itoa(len(starter))}, starter...)...)
	if err != nil {
		return nil, err
	}
	for i, word := range words {
		quote := "'"
		if strings.Contains(word, quote) {
			quote = `"`
		}
		words[i] = quote + word + quote
	}
	return slices.Concat(c.program, []string{"test", "-exec", strings.Join(words, " "), "-failfast=false"}, c.args), nil
}

// wrapGo runs "go test", and reports the packages that it could not build.
func wrapGo(_ string, argv []string) (int, error) {
	command, isTest := parseGoTest(argv)
	if !isTest || os.Getenv(folderVariable) == "" {
		return become(argv)
	}
	folder := claim()
	reporting, err := command.reporting(folder)
	if err != nil {
		return 0, err
	}
	events, err := startEvents(folder, goRunner, "")
	if err != nil {
		return 0, err
	}
	build := goBuildLog{messages: map[string]*strings.Builder{}}
	code, err := relay(reporting, build.see)
	if err != nil || code > killedBase {
		return code, err
	}
	if code != 0 {
		build.report(command, events)
	}
	events.end()
	return code, nil
}

var (
	goFailedPackage = text.Pattern(`^FAIL\t(\S+)(?:\t| \[(\w+) failed\])`)
	goPlace         = text.Pattern(`(?m)^(?:vet: )?(\S.*?\.go:\d+)`)
)

// goBuildLog follows the output of "go test" for the packages that did not build.
type goBuildLog struct {
	// messages has what was said under each heading, which names a package. The empty heading is for the start.
	messages map[string]*strings.Builder
	headings []string
	heading  string
	// unbuilt are the packages that did not build, and anyFailed is set by a package that failed in any way.
	unbuilt   []string
	anyFailed bool
}

func (l *goBuildLog) see(line string, console io.Writer) {
	fmt.Fprint(console, line)
	line = goJSONOutput(line)
	if heading, ok := strings.CutPrefix(line, "# "); ok {
		heading, _, _ = strings.Cut(strings.TrimSpace(heading), " ")
		l.heading = strings.TrimSuffix(strings.Trim(heading, "[]"), "_test")
		return
	}
	if strings.HasPrefix(line, "FAIL\t") {
		if match := goFailedPackage().FindStringSubmatch(line); match != nil {
			l.anyFailed = true
			if match[2] != "" && len(l.unbuilt) < maxFaults {
				l.unbuilt = append(l.unbuilt, match[1])
			}
		}
	}
	if strings.HasPrefix(line, "FAIL") || strings.HasPrefix(line, "ok  \t") || strings.HasPrefix(line, "?   \t") || strings.HasPrefix(line, "--- ") {
		l.heading = "none"
	}
	if l.heading == "none" || len(l.headings) == maxFaults {
		return
	}
	if l.messages[l.heading] == nil {
		l.messages[l.heading] = new(strings.Builder)
		l.headings = append(l.headings, l.heading)
	}
	keep(l.messages[l.heading], line)
}

func (l *goBuildLog) report(c goCommand, events eventWriter) {
	dir, _ := filepath.Abs(c.dir)
	if !l.anyFailed {
		// It gave up before any package, as it does at a bad go.mod or flag.
		events.fault(record.DidNotBuild, "", l.cause("", dir))
		return
	}
	if len(l.unbuilt) == 0 {
		return
	}
	folders := map[string]string{}
	for _, line := range c.ask(append([]string{"list", "-e", "-f", "{{.ImportPath}} {{.Dir}}"}, l.unbuilt...)...) {
		name, folder, _ := strings.Cut(line, " ")
		folders[name] = folder
	}
	for _, name := range l.unbuilt {
		events.fault(record.DidNotBuild, folders[name], l.cause(name, dir))
	}
}

// cause returns the compiler's words for a package. One that has none failed for a package that it imports.
func (l *goBuildLog) cause(name, dir string) record.Cause {
	log := l.messages[name]
	for _, heading := range l.headings {
		if heading != "" {
			log = cmp.Or(log, l.messages[heading])
		}
	}
	if log == nil {
		return record.Cause{Message: "go test could not build the tests"}
	}
	cause := record.Cause{Message: log.String()}
	if match := goPlace().FindStringSubmatch(cause.Message); match != nil {
		cause.Place = absolute(dir, match[1])
	}
	return cause
}

// goJSONOutput returns the console's text in a line of "go test -json", and any other line as it is.
func goJSONOutput(line string) string {
	var event struct{ Output string }
	if !strings.HasPrefix(line, `{"`) || json.Unmarshal([]byte(line), &event) != nil {
		return line
	}
	return event.Output
}

// absolute joins a relative path to dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
