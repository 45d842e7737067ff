package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// withheldName is the slot's folder for what is out of the tree for one turn. Each name there is an escaped path.
const withheldName = "withheld"

// Withhold takes paths out of the tree until the next capture, which puts them back first, even after a crash.
// So the delegate does not see them, and the patch does not delete them. No process may be at work in the tree.
func (s *Slot) Withhold(paths []string) error {
	for _, name := range paths {
		name = s.upToLink(name)
		if err := os.MkdirAll(s.path(withheldName), 0o700); err != nil {
			return fmt.Errorf("withhold %s: %w", name, err)
		}
		err := os.Rename(filepath.Join(s.Tree, name), filepath.Join(s.path(withheldName), url.PathEscape(name)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("withhold %s: %w", name, err)
		}
	}
	return nil
}

// upToLink cuts a path after its first symbolic link, which may lead out of the tree.
func (s *Slot) upToLink(name string) string {
	walked := ""
	for part := range strings.SplitSeq(name, "/") {
		walked = filepath.Join(walked, part)
		if _, err := os.Readlink(filepath.Join(s.Tree, walked)); err == nil {
			break
		}
	}
	return walked
}

// putBack undoes Withhold. Where the delegate has made a path of its own, or removed the folder around it, that stands.
func (s *Slot) putBack() error {
	entries, _ := os.ReadDir(s.path(withheldName)) // Usually nothing was withheld.
	if len(entries) == 0 {
		return nil
	}
	for _, entry := range entries {
		name, err := url.PathUnescape(entry.Name())
		if err != nil || s.upToLink(name) != name {
			continue
		}
		target := filepath.Join(s.Tree, name)
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		err = os.Rename(filepath.Join(s.path(withheldName), entry.Name()), target)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("put %s back: %w", name, err)
		}
	}
	return dirs.Remove(s.path(withheldName))
}
