// Package written finds the files that a check wrote in a tree, without walking all of a large one.
//
// It looks in every folder that the check changed, in the usual places of reports, along the paths that it is given,
// and in as many other folders near the top as a small budget allows. It never follows a link.
package written

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// budget is the number of entries that are read in folders which there is no reason to look in.
const budget = 1500

// Moment divides the files that were there before a check from those that it wrote. It is a file system's time.
type Moment int64

// Now returns a moment that is later than every change so far. dir is a folder in which it may make a file.
func Now(dir string) (Moment, error) {
	probe, err := os.CreateTemp(dir, "clock")
	if err != nil {
		return 0, fmt.Errorf("make a file to read the clock with: %w", err)
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	if err := fsys.Tick(probe); err != nil {
		return 0, fmt.Errorf("wait for the file system's clock: %w", err)
	}
	var stat unix.Stat_t
	if err := unix.Fstat(int(probe.Fd()), &stat); err != nil {
		return 0, fmt.Errorf("read the file system's clock: %w", err)
	}
	return Moment(stat.Ctim.Nano()), nil
}

// Wrote reports whether the file or folder was written since m. It takes both of its times, because a change of mode
// moves only one, and an old file can have a date in the future.
func (m Moment) Wrote(file string) bool {
	var stat unix.Stat_t
	return unix.Lstat(file, &stat) == nil && min(stat.Ctim.Nano(), stat.Mtim.Nano()) >= int64(m)
}

// Search says what to look for.
type Search struct {
	Tree  string
	Since Moment
	// Wanted chooses files by their base name.
	Wanted func(name string) bool
	// Hints are paths, relative to Tree, that are looked at whatever it costs. They need not exist.
	Hints []string
	// Everywhere lifts the budget, for a check that is known to be slow and to spread its reports.
	Everywhere bool
}

// Files returns the sorted paths, relative to the tree, of the wanted regular files that were written.
func (s Search) Files() []string {
	w := walk{Search: s, left: budget, hinted: map[string]bool{}, likely: []string{"."}}
	for _, hint := range s.Hints {
		for dir := path.Clean(hint); dir != "." && dir != "/"; dir = path.Dir(dir) {
			w.hinted[dir] = true
		}
	}
	for {
		switch {
		case len(w.likely) > 0:
			w.read(take(&w.likely), -1)
		case len(w.others) > 0 && w.left > 0:
			w.left -= w.read(take(&w.others), w.left)
		default:
			slices.Sort(w.found)
			return w.found
		}
	}
}

type walk struct {
	Search
	hinted map[string]bool
	// likely and others are the folders yet to be read, and left is what remains of the budget for the others.
	likely, others []string
	left           int
	found          []string
}

func take(queue *[]string) string {
	first := (*queue)[0]
	*queue = (*queue)[1:]
	return first
}

// read looks at up to limit entries of a folder, or at all if limit is negative, and returns what that cost.
func (w *walk) read(dir string, limit int) int {
	// Opening a folder takes about as long as reading this many entries.
	const opening = 10
	file, err := os.OpenFile(filepath.Join(w.Tree, dir), os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return opening
	}
	defer file.Close()
	entries, _ := file.ReadDir(limit)
	for _, entry := range entries {
		switch {
		case entry.IsDir():
			w.queue(path.Join(dir, entry.Name()))
		case entry.Type().IsRegular() && w.Wanted(entry.Name()):
			if name := path.Join(dir, entry.Name()); w.wrote(name) {
				w.found = append(w.found, name)
			}
		}
	}
	return opening + len(entries)
}

func (w *walk) queue(dir string) {
	switch name := strings.ToLower(path.Base(dir)); {
	case w.hinted[dir]:
		w.likely = append(w.likely, dir)
	case holdsNoReports(dir):
	case w.Everywhere || usualPlace(name) || w.wrote(dir):
		w.likely = append(w.likely, dir)
	default:
		w.others = append(w.others, dir)
	}
}

func (w *walk) wrote(name string) bool { return w.Since.Wrote(filepath.Join(w.Tree, name)) }

// holdsNoReports knows the folders of dependencies, and those in which a report is a test's input.
func holdsNoReports(dir string) bool {
	switch strings.ToLower(path.Base(dir)) {
	case ".git", "node_modules", ".venv", "site-packages", "__pycache__", ".gradle", "cmakefiles",
		"testdata", "fixtures", "__fixtures__", "test-classes":
		return true
	case "resources", "classes":
		return slices.Contains([]string{"build", "target", "main", "test"}, path.Base(path.Dir(dir)))
	}
	return false
}

func usualPlace(name string) bool {
	switch name {
	case "build", "target", "out", "testing", "temporary", "nextest", "logs":
		return true
	}
	return strings.HasSuffix(name, "reports") || strings.HasSuffix(name, "results") || strings.HasPrefix(name, "junit")
}
