package results

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/util/text"
)

// helperFlag is the first argument of a locum that a check has started as a helper.
const helperFlag = "--results-helper"

// wrapperHelper is the helper that every wrapper on PATH starts.
const wrapperHelper = "wrapper"

// A helper is a job that locum does inside a check. It returns the exit code.
type helper func(args []string) (int, error)

// A wrapper stands in for a program on PATH. It gets the real program with its arguments, and the folder that held the
// wrapper, which is no longer on PATH. It returns the exit code.
type wrapper func(dir string, argv []string) (int, error)

// Runners add to these in their init functions. Wrappers go by the name that is given to wrap.
var (
	helpers  = map[string]helper{wrapperHelper: runWrapper}
	wrappers = map[string]wrapper{}
)

// Main must be called at the start of main, and in the TestMain of tests that run checks.
// In a process that a check started as a helper, it does that job and never returns.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != helperFlag || helpers[os.Args[2]] == nil {
		return
	}
	code, err := helpers[os.Args[2]](os.Args[3:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "locum:", err)
		code = 127
	}
	// Under the race detector, os.Exit would sleep for a second.
	syscall.Exit(code)
}

// helperCommand returns the command that starts a helper.
func helperCommand(name string, args ...string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find locum's own program: %w", err)
	}
	return append([]string{self, helperFlag, name}, args...), nil
}

// helperScript returns a shell script that starts a helper with args, then the script's own path and its arguments.
func helperScript(name string, args ...string) (string, error) {
	argv, err := helperCommand(name, args...)
	if err != nil {
		return "", err
	}
	for i, word := range argv {
		argv[i] = text.ShellWord(word)
	}
	return "#!/bin/sh\nexec " + strings.Join(argv, " ") + ` "$0" "$@"` + "\n", nil
}

// wrap puts wrappers[name] in front of each of these programs that is on the check's PATH.
// Those that are not installed stay missing, since scripts ask.
func (s *Session) wrap(name string, programs ...string) error {
	script, err := helperScript(wrapperHelper, name)
	if err != nil {
		return err
	}
	first := ""
	for _, program := range programs {
		switch {
		case findProgram(program, s.Getenv("PATH")) == "":
		case first == "":
			first, err = s.drop(filepath.Join(name+"-bin", program), script)
		default:
			err = os.Link(first, filepath.Join(filepath.Dir(first), program))
		}
		if err != nil {
			return fmt.Errorf("wrap %s: %w", program, err)
		}
	}
	if first != "" {
		s.prependPath("PATH", filepath.Dir(first))
	}
	return nil
}

// findProgram returns the path of a program in a list of folders, or nothing.
func findProgram(name, list string) string {
	for _, dir := range filepath.SplitList(list) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// runWrapper takes the wrapper's name, the path of its script, and the arguments that the check gave.
func runWrapper(args []string) (int, error) {
	if len(args) < 2 || wrappers[args[0]] == nil {
		return 0, errors.New("there is no such wrapper")
	}
	dir := filepath.Dir(args[1])
	program := filepath.Base(args[1])
	// A version manager's shim searches PATH again, and would find the wrapper for ever.
	rest := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return filepath.Clean(entry) == dir })
	path := strings.Join(rest, string(os.PathListSeparator))
	if err := os.Setenv("PATH", path); err != nil {
		return 0, fmt.Errorf("restore PATH: %w", err)
	}
	found := findProgram(program, path)
	if found == "" {
		return 0, fmt.Errorf("%s: not found", program)
	}
	return wrappers[args[0]](dir, append([]string{found}, args[2:]...))
}

// become replaces this process with a program. It only returns if that fails.
func become(argv []string) (int, error) {
	path, err := exec.LookPath(argv[0])
	if err == nil {
		err = syscall.Exec(path, argv, os.Environ())
	}
	return 0, fmt.Errorf("start %s: %w", argv[0], err)
}
