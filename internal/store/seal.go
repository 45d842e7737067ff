package store

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
)

// hashes is the content of hashes.json.
type hashes struct {
	Schema string `json:"schema"`
	// Files maps each path in the bundle to its SHA-256.
	Files map[string]string `json:"files"`
	// Applied is the hash of result.json once apply has added its time to it.
	Applied string `json:"result_after_apply,omitempty"`
}

// Seal writes a run's last result, with the hashes of everything in its bundle.
func (s Store) Seal(r record.Result) error {
	data, err := Encode(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Bundle(r.ID), AnswerFile), []byte(r.Answer), 0o600); err != nil {
		return err
	}
	files, err := hashTree(s.Bundle(r.ID))
	if err != nil {
		return err
	}
	files[ResultFile] = sum(data)
	listing, err := encode(hashes{Schema: "locum.hashes.v1", Files: files})
	if err != nil {
		return err
	}
	// Until the result is replaced the run counts as unfinished, so this needs no rename of its own.
	if err := os.WriteFile(filepath.Join(s.Bundle(r.ID), HashesFile), listing, 0o600); err != nil {
		return err
	}
	return s.write(r.ID, ResultFile, data)
}

// MarkApplied notes in a sealed run that its patch has landed. A result that no longer matches its hash stays mismatched.
func (s Store) MarkApplied(id string, when time.Time) (record.Result, error) {
	r, err := s.Result(id)
	if err != nil || !r.Applied.IsZero() {
		return r, err
	}
	before, err := hashFile(filepath.Join(s.Bundle(id), ResultFile))
	if err != nil {
		return r, err
	}
	r.Applied = when
	data, err := Encode(r)
	if err != nil {
		return r, err
	}
	var h hashes
	if decode(filepath.Join(s.Bundle(id), HashesFile), &h) == nil && h.Files[ResultFile] == before {
		h.Applied = sum(data)
		listing, err := encode(h)
		if err != nil {
			return r, err
		}
		if err := s.write(id, HashesFile, listing); err != nil {
			return r, err
		}
	}
	return r, s.write(id, ResultFile, data)
}

// Verify compares the bundle in dir with its hashes. It returns how many files they cover, and names each that differs.
func Verify(dir string) (covered int, problems []string, err error) {
	var h hashes
	if err := decode(filepath.Join(dir, HashesFile), &h); err != nil {
		return 0, nil, err
	}
	found, err := hashTree(dir)
	if err != nil {
		return 0, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(h.Files)) {
		switch got, ok := found[name]; {
		case !ok:
			problems = append(problems, name+" is missing")
		case got != h.Files[name] && (name != ResultFile || got != h.Applied):
			problems = append(problems, name+" was changed")
		}
		delete(found, name)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		problems = append(problems, name+" was added")
	}
	return len(h.Files), problems, nil
}

func hashTree(dir string) (map[string]string, error) {
	files := map[string]string{}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name != HashesFile {
			files[name], err = hashFile(filepath.Join(dir, name))
		}
		return err
	})
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

func sum(data []byte) string {
	h := sha256.Sum256(data)
	return hex.EncodeToString(h[:])
}
