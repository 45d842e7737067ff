package patch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
)

// indexVersion changes when an older locum could misread the index.
const indexVersion = 1

// index is the stored list of changes. Replacing its file is what replaces the patch.
type index struct {
	Version int `json:"version"`
	// NewDiff is the name under which the diff was written. It gets its usual name just after the index is replaced,
	// so while a file of this name exists, that file is the diff.
	NewDiff string       `json:"new_diff"`
	Files   []entry      `json:"files"`
	Pins    []record.Pin `json:"pins,omitempty"`
}

type entry struct {
	Path rawString `json:"path"`
	Old  *Image    `json:"old"`
	New  *Image    `json:"new"`
	lineCount
}

type lineCount struct {
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
	// LineEnds is set if all of them are changed. See flippedLineEnds.
	LineEnds string `json:"line_ends,omitempty"`
}

// rawString survives JSON whatever its bytes, by being escaped as in a Go string first.
type rawString string

// MarshalText implements encoding.TextMarshaler.
func (s rawString) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(s))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *rawString) UnmarshalText(escaped []byte) error {
	plain, err := strconv.Unquote(`"` + string(escaped) + `"`)
	*s = rawString(plain)
	return err
}

// Load opens the patch in dir. Without one, the error is fs.ErrNotExist.
func Load(dir string) (*Patch, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, indexName)
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var ix index
	err = json.Unmarshal(data, &ix)
	if ix.Version > indexVersion {
		return nil, fmt.Errorf("%s has format %d, from a newer locum: upgrade to read it", file, ix.Version)
	}
	p := &Patch{Dir: dir, Pins: ix.Pins, newDiff: ix.NewDiff, lines: make(map[string]lineCount, len(ix.Files))}
	for _, e := range ix.Files {
		p.Changes = append(p.Changes, Change{Path: string(e.Path), Old: e.Old, New: e.New})
		p.lines[string(e.Path)] = e.lineCount
	}
	if err == nil && (ix.Version != indexVersion || !strings.HasPrefix(ix.NewDiff, tempPrefix) || strings.Contains(ix.NewDiff, "/")) {
		err = errors.New("it is not an index")
	}
	if err == nil {
		err = p.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the stored patch is damaged: %s: %w", file, err)
	}
	return p, nil
}

func (p *Patch) encodeIndex() ([]byte, error) {
	ix := index{Version: indexVersion, NewDiff: p.newDiff, Pins: p.Pins, Files: make([]entry, len(p.Changes))}
	for i, c := range p.Changes {
		ix.Files[i] = entry{Path: rawString(c.Path), Old: c.Old, New: c.New, lineCount: p.lines[c.Path]}
	}
	return json.Marshal(ix)
}

// validate checks that the changes lead from one possible tree to another.
func (p *Patch) validate() error {
	for i, c := range p.Changes {
		switch {
		case !isRelative(c.Path):
			return fmt.Errorf("%q is not a path inside the project", c.Path)
		case i > 0 && p.Changes[i-1].Path >= c.Path:
			return fmt.Errorf("%q is listed twice or out of order", c.Path)
		case c.Old.equal(c.New) || !c.Old.valid() || !c.New.valid():
			return fmt.Errorf("%q has invalid images", c.Path)
		}
		for _, dir := range parents(c.Path) {
			if above, ok := p.Find(dir); ok && above.New != nil && c.New != nil {
				return fmt.Errorf("%q is both a file and a folder", dir)
			}
		}
	}
	return nil
}

func (img *Image) valid() bool {
	return img == nil || (img.Mode == Regular || img.Mode == Executable || img.Mode == Symlink) &&
		img.Size >= 0 && len(img.Hash) == 2*sha256.Size && strings.Trim(img.Hash, "0123456789abcdef") == ""
}

// isRelative is fs.ValidPath for a file, without the demand for UTF-8.
func isRelative(name string) bool {
	return filepath.IsLocal(name) && name != "." && path.Clean(name) == name && !strings.Contains(name, "\x00")
}

// parents lists the folders above name, outermost first.
func parents(name string) []string {
	var dirs []string
	for i := range len(name) {
		if name[i] == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}
