package results

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

const (
	cargoRunner       = "cargo test"
	cargoBinaryHelper = "cargo-test-binary"
	rustdocHelper     = "rustdoc"
)

// A Rust test's suite is the root file of its target, such as src/lib.rs. A doc test's is the file that holds it.
//
// The wrapper has "cargo test" start each test binary, and rustdoc, through a helper. The helper has the harness log
// its results apart from the console, where -q hides them and a print could forge them.
func init() {
	register(prepareCargo)
	wrappers["cargo"] = wrapCargo
	helpers[cargoBinaryHelper] = runRustTestBinary
	helpers[rustdocHelper] = runRustdoc
}

func prepareCargo(s *Session) error {
	if findProgram("cargo", s.Getenv("PATH")) == "" {
		return nil
	}
	script, err := helperScript(rustdocHelper, s.Out)
	if err != nil {
		return err
	}
	if _, err := s.drop(rustdocHelper, script); err != nil {
		return err
	}
	return s.wrap("cargo", "cargo")
}

// cargoTestIndex returns where "test" is in a cargo command that runs tests, and otherwise -1.
func cargoTestIndex(argv []string) int {
	for _, flag := range []string{"--no-run", "--list", "--help", "-h"} {
		if slices.Contains(argv, flag) {
			return -1
		}
	}
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "test" || arg == "t":
			return i
		case slices.Contains([]string{"--config", "--color", "-Z", "-C"}, arg):
			i++
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"):
			return -1
		}
	}
	return -1
}

var (
	cargoOwnSetting  = text.Pattern(`(?m)(^\s*|\.)(runner|rustdoc)\s*=|^--logfile`)
	cargoOwnVariable = text.Pattern(`^(CARGO_TARGET_\w+_RUNNER|RUSTDOC|CARGO_BUILD_RUSTDOC)=`)
	cargoError       = text.Pattern(`^error(\[\w+\])?: `)
	cargoRanTests    = text.Pattern(`^error: (\d+ targets?|test|doctest) failed`)
	cargoPlace       = text.Pattern(`--> (.+?:\d+)`)
)

// cargoSettingsTaken reports whether the user has their own value for a setting that the wrapper needs.
func cargoSettingsTaken(argv []string, dir string) bool {
	settings := slices.Clone(argv)
	folders := []string{os.Getenv("CARGO_HOME")}
	for _, above := range upwards(dir) {
		folders = append(folders, filepath.Join(above, ".cargo"))
	}
	for _, folder := range folders {
		for _, name := range []string{"config", "config.toml"} {
			// Most of these files do not exist.
			content, _ := os.ReadFile(filepath.Join(folder, name))
			settings = append(settings, string(content))
		}
	}
	return slices.ContainsFunc(settings, cargoOwnSetting().MatchString) || slices.ContainsFunc(os.Environ(), cargoOwnVariable().MatchString)
}

// upwards lists a folder and those above it.
func upwards(dir string) []string {
	list := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		list = append(list, dir)
	}
	return list
}

// cargoFlags returns the flags that put the helpers in place and turn fail-fast off.
func cargoFlags(argv []string, folder, rustdoc string) ([]string, error) {
	runner, err := helperCommand(cargoBinaryHelper, folder)
	if err != nil {
		return nil, err
	}
	var flags []string
	for key, value := range map[string]any{"target.'cfg(all())'.runner": runner, "build.rustdoc": rustdoc} {
		// JSON's strings and lists are also TOML's.
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("spell %s for cargo: %w", key, err)
		}
		flags = append(flags, "--config", key+"="+string(encoded))
	}
	if !slices.Contains(argv, "--no-fail-fast") {
		flags = append(flags, "--no-fail-fast")
	}
	return flags, nil
}

// wrapCargo runs "cargo test", and reports a build that failed.
func wrapCargo(wrapperDir string, argv []string) (int, error) {
	at := cargoTestIndex(argv)
	if at < 0 {
		return become(argv)
	}
	folder := claim()
	dir, err := os.Getwd()
	if err != nil || folder == "" || cargoSettingsTaken(argv, dir) {
		return become(argv)
	}
	flags, err := cargoFlags(argv, folder, filepath.Join(filepath.Dir(wrapperDir), rustdocHelper))
	if err != nil {
		return 0, err
	}
	events, err := startEvents(folder, cargoRunner, "")
	if err != nil {
		return 0, err
	}
	var log cargoLog
	code, err := relay(slices.Insert(argv, at+1, flags...), log.see)
	if err != nil || code > killedBase {
		return code, err
	}
	if code != 0 && !log.ranTests {
		events.fault(record.DidNotBuild, "", log.cause(dir))
	}
	events.end()
	return code, nil
}

// cargoLog follows cargo's output for its first error.
type cargoLog struct {
	firstError strings.Builder
	inError    bool
	// ranTests is set if cargo's last error is that tests failed.
	ranTests bool
}

func (l *cargoLog) see(line string, console io.Writer) {
	fmt.Fprint(console, line)
	line = text.StripEscapes(strings.TrimSuffix(line, "\n"))
	if cargoError().MatchString(line) {
		l.ranTests = cargoRanTests().MatchString(line)
		l.inError = l.firstError.Len() == 0
	}
	if line == "" {
		l.inError = false
	}
	if l.inError {
		keep(&l.firstError, line+"\n")
	}
}

func (l *cargoLog) cause(dir string) record.Cause {
	cause := record.Cause{Message: l.firstError.String()}
	if match := cargoPlace().FindStringSubmatch(cause.Message); match != nil {
		file, _, _ := strings.Cut(match[1], ":")
		cause.Place = absolute(cargoWorkspace(dir, file), match[1])
	}
	return cause
}

// cargoWorkspace returns the folder, at or above dir, that a source file's path is relative to.
func cargoWorkspace(dir, source string) string {
	for _, above := range upwards(dir) {
		if _, err := os.Stat(filepath.Join(above, source)); err == nil {
			return above
		}
	}
	return dir
}
