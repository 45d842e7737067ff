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
	"strings"

	"github.com/google/renameio/v2"
)

// Ledger is the file, in the folder, that holds the hash of each file as locum wrote it.
const Ledger = ".locum-files.json"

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
	if data, err := root.ReadFile(Ledger); err == nil && json.Unmarshal(data, &before) != nil {
		clear(before) // then no file is known to be ours, and all are kept
	}
	after, report, err := Update(root, before, files)
	if err != nil {
		return report, fmt.Errorf("update %s: %w", dir, err)
	}
	return report, record(root, before, after)
}

// Update is Sync for a caller that keeps the ledger: before and after map each of locum's files to its hash.
func Update(root *os.Root, before, files map[string]string) (after map[string]string, report Report, err error) {
	after = map[string]string{}
	names := slices.Concat(slices.Collect(maps.Keys(files)), slices.Collect(maps.Keys(before)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		content, wanted := files[name]
		have, err := hashAt(root, name)
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && !wanted:
		case !missing && err != nil:
			return nil, report, err
		case !missing && wanted && have == hash(content):
			after[name] = have
		case !missing && have != before[name]:
			report.Kept = append(report.Kept, name)
			if wanted && before[name] != "" {
				after[name] = before[name]
			}
		case wanted:
			if err := Write(root, name, content); err != nil {
				return nil, report, err
			}
			after[name], report.Written = hash(content), append(report.Written, name)
		default:
			if err := remove(root, name); err != nil {
				return nil, report, err
			}
			report.Removed = append(report.Removed, name)
		}
	}
	return after, report, nil
}

// hashAt gives a link or a folder, which locum never writes, a value that no content has.
func hashAt(root *os.Root, name string) (string, error) {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "not a file", err
	}
	content, err := root.ReadFile(name)
	// Line ends that git or an editor has changed are no edit.
	return hash(strings.ReplaceAll(string(content), "\r\n", "\n")), err
}

// Collect returns the files under dir by their paths from it, as Sync takes them.
func Collect(from fs.FS, dir string) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(from, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		files[strings.TrimPrefix(name, dir+"/")] = string(content)
		return err
	})
	return files, err
}

func record(root *os.Root, before, after map[string]string) error {
	if len(after) == 0 {
		if err := root.Remove(Ledger); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
	return Write(root, Ledger, string(data)+"\n")
}

// Write replaces the file name in root at once, and makes its folders.
func Write(root *os.Root, name, content string) error {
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
