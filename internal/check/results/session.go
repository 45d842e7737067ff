package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/record"
)

// folderVariable tells shims where to write their events.
const folderVariable = "LOCUM_RESULTS"

// preparers has one function for each runner.
var preparers []func(*Session) error

// register adds a runner, given as the function that prepares a check for it.
func register(prepare func(*Session) error) {
	preparers = append(preparers, prepare)
}

// Options say where a check runs.
type Options struct {
	// Root is the project's root as the check sees it, and Tree is its real path.
	Root, Tree string
	// In is an empty folder that the check can read, and Out is one that it can write.
	// The check sees both at their real paths.
	In, Out string
	// Getenv returns the value that the check would otherwise get for a variable.
	Getenv func(name string) string
	// Command is the check's shell line.
	Command string
	// Reports are globs, relative to Tree, of the JUnit XML files that the check is said to write.
	Reports []string
}

// Session gathers the results of one run of one check. It is the writer for a copy of the check's console output.
type Session struct {
	Options
	// out was opened before the check started, so the check cannot swap the folder for a link.
	out      *os.Root
	env      map[string]string
	console  lineWriter
	watchers []func(line string)
	readers  []func(*report)
}

// Begin prepares a check for every known runner. The caller must call Finish.
func Begin(o Options) (*Session, error) {
	out, err := os.OpenRoot(o.Out)
	if err != nil {
		return nil, fmt.Errorf("open the folder for test results: %w", err)
	}
	s := &Session{Options: o, out: out, env: map[string]string{folderVariable: o.Out}}
	s.console.each = s.showWatchers
	for _, prepare := range append(slices.Clone(preparers), prepareLeftovers) {
		if err := prepare(s); err != nil {
			out.Close()
			return nil, fmt.Errorf("prepare to gather test results: %w", err)
		}
	}
	return s, nil
}

// Env returns the NAME=VALUE entries that the check needs.
func (s *Session) Env() []string {
	var entries []string
	for name, value := range s.env {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}

// Write takes a piece of the check's console output. It never fails.
func (s *Session) Write(piece []byte) (int, error) {
	if len(s.watchers) == 0 {
		return len(piece), nil
	}
	return s.console.Write(piece)
}

// Finish returns what the runners reported. Call it once no process of the check is left.
func (s *Session) Finish() record.TestReport {
	defer s.out.Close()
	s.console.flush()
	r := newReport(newCleaner(s.Root, s.Tree, s.Getenv("TMPDIR")))
	r.readEventFiles(s.out)
	for _, read := range s.readers {
		read(r)
	}
	return r.finish()
}

// getenv returns the check's value for a variable, with what runners have added so far.
func (s *Session) getenv(name string) string {
	if value, ok := s.env[name]; ok {
		return value
	}
	return s.Getenv(name)
}

// setenv gives the check a variable.
func (s *Session) setenv(name, value string) {
	s.env[name] = value
}

// prependPath puts a folder at the front of a list such as PATH.
func (s *Session) prependPath(name, dir string) {
	s.setenv(name, prepend(dir, s.getenv(name)))
}

func prepend(dir, list string) string {
	if list == "" {
		return dir
	}
	return dir + string(os.PathListSeparator) + list
}

// appendWords adds to a list of options such as NODE_OPTIONS. The caller quotes them as that variable needs.
func (s *Session) appendWords(name, words string) {
	s.setenv(name, strings.TrimSpace(s.getenv(name)+" "+words))
}

// drop writes a file that the check can read and run but not change, and returns its path. The name may have folders.
func (s *Session) drop(name, content string) (string, error) {
	path := filepath.Join(s.In, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("make a folder for a shim: %w", err)
	}
	// A child that is forked while the file is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		return "", fmt.Errorf("write a shim: %w", err)
	}
	return path, nil
}

// watch has see called with each line of the console, raw but without its line end. A very long line comes in pieces.
func (s *Session) watch(see func(line string)) {
	s.watchers = append(s.watchers, see)
}

func (s *Session) showWatchers(line string) {
	line = strings.TrimRight(line, "\r\n")
	for _, see := range s.watchers {
		see(line)
	}
}

// afterwards has read called when the check has ended, and the shims' events are already in the report.
func (s *Session) afterwards(read func(*report)) {
	s.readers = append(s.readers, read)
}
