// Package store keeps runs on disk, one private folder each, and the locks that say which are alive.
//
//	runs/ID/                   the bundle
//	live/ID.lock               held by the run's supervisor; ID.cancel, ID.dirty and ID.inbox/ sit beside it
//	projects/KEY/runs/         an empty file a run, named so that they sort by start
//	projects/KEY/names/        a symlink for each run's name, which holds its id
//	projects/KEY/applies.jsonl the log of applies
//	projects/KEY/receipts/     for each recent apply, what it takes to undo it
//	projects/KEY/exports/      for each bundle that a front wrote elsewhere, its run and its digest
//	threads/ID/                the agent's state for a chain of continued runs
//	seats/                     one lock for each run that may be at work
//	size                       a running total of the bytes that the store takes
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Store is the folder that holds every run. It is made on first use.
type Store struct{ Dir string }

// Bundle is the folder of one run.
func (s Store) Bundle(id string) string { return filepath.Join(s.Dir, "runs", id) }

// Project is the store's folder for the project at root.
func (s Store) Project(root string) string { return filepath.Join(s.Dir, "projects", Key(root)) }

// Key names a project's folders, in the store and in the cache.
func Key(root string) string {
	sum := sha256.Sum256([]byte(root))
	// Some build tools choke on spaces, quotes or colons in a path.
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(filepath.Base(root)))
	return fmt.Sprintf("%.20s-%s", plain, hex.EncodeToString(sum[:6]))
}

func (s Store) live(id, kind string) string { return filepath.Join(s.Dir, "live", id+"."+kind) }

// names lists a folder that may not exist yet.
func names(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}

// touch makes an empty file, and its folder.
func touch(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func encode(v any) ([]byte, error) {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(v)
	return []byte(out.String()), err
}

var errDamaged = errors.New("damaged")

func decode(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s is %w: %w", path, errDamaged, err)
	}
	return nil
}
