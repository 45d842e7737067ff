// Package kept saves the work that a delegate left outside its patch, and puts it back into a workspace.
//
//	index.json   the list of what is kept
//	files/PATH   each ignored file
//	N.diff       a branch, stash or worktree as a diff from the commit that it started on
//	N.pack       the same as git objects
package kept

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The most that is kept of one run.
const (
	maxBytes  = 64 << 20
	maxPieces = 500
)

const (
	indexName = "index.json"
	filesName = "files"
)

var errFull = errors.New("there is no room left for kept work")

// piece is one entry of the index. Its File and Pack are relative to the folder.
type piece struct {
	record.Kept
	// Tip is the newest commit, and Ref the name under which it is put back.
	Tip string `json:"tip,omitempty"`
	Ref string `json:"ref,omitempty"`
	// Pack is empty if only the diff had room.
	Pack string `json:"pack,omitempty"`
}

// Saver fills a folder of kept work. It touches the disk only once there is something to keep.
type Saver struct {
	dir, draft string
	pieces     []piece
	room       int64
	// dropped names what had no room, and failures say what could not be saved for another reason.
	dropped  []string
	failures []string
}

// NewSaver starts to replace the kept work in dir. What is there stays whole until Finish.
func NewSaver(dir string) (*Saver, error) {
	s := &Saver{dir: dir, draft: dir + ".draft", room: maxBytes}
	return s, os.RemoveAll(s.draft)
}

// File keeps an ignored file, whose name is its path in the project. Only a full disk is an error.
func (s *Saver) File(name string, perm fs.FileMode, content io.Reader) error {
	p := piece{Kept: record.Kept{Kind: record.KeptFile, Name: name, File: filepath.Join(filesName, name)}}
	err := s.write(p.File, perm, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
	if err != nil {
		return s.excuse(name, err)
	}
	s.pieces = append(s.pieces, p)
	return nil
}

// write makes one file of the draft. If that would pass a limit, there is no file and the error is errFull.
func (s *Saver) write(name string, perm fs.FileMode, fill func(io.Writer) error) error {
	if len(s.pieces) >= maxPieces {
		return errFull
	}
	path := filepath.Join(s.draft, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	limited := &limitedWriter{to: file, room: s.room}
	err = errors.Join(fill(limited), file.Close())
	if limited.room < 0 {
		err = errFull
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.room = limited.room
	return nil
}

// limitedWriter fails once more than room bytes are written to it, and room is then negative.
type limitedWriter struct {
	to   io.Writer
	room int64
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	w.room -= int64(len(data))
	if w.room < 0 {
		return 0, errFull
	}
	return w.to.Write(data)
}

// Finish puts the new folder in place. The warnings name what could not be kept.
func (s *Saver) Finish() (warnings []string, err error) {
	warnings = s.failures
	if len(s.dropped) > 0 {
		warnings = append(warnings, fmt.Sprintf("neither in the patch nor kept, because a run keeps at most %d MiB and %d pieces: %s",
			maxBytes>>20, maxPieces, text.List(s.dropped, 5)))
	}
	if err := os.RemoveAll(s.dir); err != nil {
		return nil, fmt.Errorf("replace the kept work: %w", err)
	}
	if len(s.pieces) == 0 {
		return warnings, os.RemoveAll(s.draft)
	}
	index, err := json.Marshal(s.pieces)
	if err != nil {
		return nil, fmt.Errorf("list the kept work: %w", err)
	}
	if err := os.WriteFile(filepath.Join(s.draft, indexName), index, 0o600); err != nil {
		return nil, fmt.Errorf("list the kept work: %w", err)
	}
	return warnings, os.Rename(s.draft, s.dir)
}

// List returns what is kept in dir, which need not exist.
func List(dir string) ([]record.Kept, error) {
	pieces, err := load(dir)
	var list []record.Kept
	for _, p := range pieces {
		p.File = filepath.Join(dir, p.File)
		list = append(list, p.Kept)
	}
	return list, err
}

func load(dir string) ([]piece, error) {
	data, err := os.ReadFile(filepath.Join(dir, indexName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the list of kept work: %w", err)
	}
	var pieces []piece
	if err := json.Unmarshal(data, &pieces); err != nil {
		return nil, fmt.Errorf("the list of kept work in %s is damaged: %w", text.Name(dir), err)
	}
	return pieces, nil
}
