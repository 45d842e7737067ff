package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const journalVersion = 1

// stage is how far an apply has come. It is the name of the journal's file, so a full disk does not stop it changing.
type stage string

const (
	untouched stage = "untouched.json" // the tree has only gained temporary files
	writing   stage = "writing.json"   // every new file is staged, and some may be in place
	written   stage = "written.json"   // only tidying is left
)

// transaction is one apply. Its exported fields are the journal.
type transaction struct {
	Version int         `json:"version"`
	Root    liveTree    `json:"root"`
	Note    rawString   `json:"note"`
	Token   string      `json:"token"` // makes the names of temporary files unique
	Steps   []step      `json:"steps"`
	Folders []rawString `json:"folders"`
	// Receipt is the folder of the receipt, which a rollback removes. Restore holds the folders that an undo keeps or brings back.
	Receipt rawString       `json:"receipt,omitempty"`
	Restore []earlierFolder `json:"restore,omitempty"`

	journal string
	stage   stage
	record  func(note string) error
	// fault, if set, is asked before each change to the disk. Tests fail or die there.
	fault func() error
}

// change makes one change to the disk.
func (t *transaction) change(do func() error) error {
	if t.fault != nil {
		if err := t.fault(); err != nil {
			return err
		}
	}
	return do()
}

// scratch is a folder that holds nothing that recovery needs.
func (t *transaction) scratch() string {
	dir := filepath.Join(t.journal, "scratch")
	if t.journal == "" {
		dir = filepath.Join(os.TempDir(), "locum-merge-"+t.Token)
	}
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

func (t *transaction) journalFile(s stage) string { return filepath.Join(t.journal, string(s)) }

// findStage reports whether the journal holds an apply, and notes its stage.
func (t *transaction) findStage() bool {
	for _, s := range []stage{untouched, writing, written} {
		if _, err := os.Lstat(t.journalFile(s)); t.journal != "" && !errors.Is(err, fs.ErrNotExist) {
			t.stage = s
			return true
		}
	}
	return false
}

func (t *transaction) begin() error {
	t.stage = untouched
	if t.journal == "" {
		return nil
	}
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.scratch(), 0o700); err != nil {
		return err
	}
	return t.change(func() error {
		return renameio.WriteFile(t.journalFile(untouched), data, 0o600, renameio.WithTempDir(t.scratch()))
	})
}

func (t *transaction) enter(next stage) error {
	if t.journal != "" {
		if err := t.change(func() error { return os.Rename(t.journalFile(t.stage), t.journalFile(next)) }); err != nil {
			return err
		}
	}
	t.stage = next
	return nil
}

func (t *transaction) end() error {
	if t.journal == "" {
		return nil
	}
	return t.change(func() error { return os.RemoveAll(t.journalFile(t.stage)) })
}

func (t *transaction) load() error {
	data, err := os.ReadFile(t.journalFile(t.stage))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, t); err != nil {
		return err
	}
	if t.Version != journalVersion {
		return fmt.Errorf("it has format %d: recover it with the locum that wrote it", t.Version)
	}
	names := append([]rawString{}, t.Folders...)
	for i, s := range t.Steps {
		names = append(names, s.Path, rawString(t.staged(i)))
	}
	for _, folder := range t.Restore {
		names = append(names, folder.Path)
	}
	for _, name := range names {
		if !isRelative(string(name)) || inGitDir(string(name)) || strings.Contains(t.Token, "/") {
			return fmt.Errorf("it is damaged: %q is not a path inside the project", name)
		}
	}
	_, err = os.Stat(string(t.Root.Dir))
	return err
}
