// Package owned writes locum's files among other people's, and never overwrites or deletes what it did not write itself.
package owned

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/google/renameio/v2"
)

// ledger is the file, in the folder, that holds the hash of each file as locum wrote it.
const ledger = ".locum-files.json"

// Report lists what Sync did, as paths in the folder.
type Report struct {
	Written, Removed []string
	// Kept are the user's own or edited files that stood where locum's would go.
	Kept []string
}

// Sync makes locum's files in dir equal to files, whose keys are slash-separated paths. With no files, it uninstalls.
// No link leads it out of dir.
func Sync(dir string, files map[string]string) (Report, error) {
	var report Report
	if _, err := os.Stat(dir); len(files) == 0 && errors.Is(err, fs.ErrNotExist) {
		return report, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return report, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return report, err
	}
	defer root.Close()
	before := map[string]string{}
	if data, err := root.ReadFile(ledger); err == nil && json.Unmarshal(data, &before) != nil {
		clear(before) // then no file is known to be ours, and all are kept
	}
	after := map[string]string{}
	names := slices.Concat(slices.Collect(maps.Keys(files)), slices.Collect(maps.Keys(before)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		content, wanted := files[name]
		current, err := root.ReadFile(name)
		missing := errors.Is(err, fs.ErrNotExist)
		switch have := hash(string(current)); {
		case missing && !wanted:
		case !missing && err != nil:
			return report, fmt.Errorf("update %s: %w", dir, err)
		case !missing && wanted && have == hash(content):
			after[name] = have
		case !missing && have != before[name]:
			report.Kept = append(report.Kept, name)
			if wanted && before[name] != "" {
				after[name] = before[name]
			}
		case wanted:
			if err := write(root, name, content); err != nil {
				return report, err
			}
			after[name], report.Written = hash(content), append(report.Written, name)
		default:
			if err := remove(root, name); err != nil {
				return report, err
			}
			report.Removed = append(report.Removed, name)
		}
	}
	return report, record(root, before, after)
}

func record(root *os.Root, before, after map[string]string) error {
	if len(after) == 0 {
		if err := root.Remove(ledger); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = os.Remove(root.Name()) // it stays if the user has files in it
		return nil
	}
	if maps.Equal(before, after) {
		return nil
	}
	data, err := json.MarshalIndent(after, "", "  ")
	if err != nil {
		return err
	}
	return write(root, ledger, string(data)+"\n")
}

func write(root *os.Root, name, content string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path.Join(root.Name(), name), []byte(content), 0o644)
}

// remove also removes the folders that it empties.
func remove(root *os.Root, name string) error {
	err := root.Remove(name)
	for dir := path.Dir(name); err == nil && dir != "."; dir = path.Dir(dir) {
		if root.Remove(dir) != nil {
			break
		}
	}
	return err
}

func hash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}
