package store

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"time"
)

// NewApplyID returns a name for an apply. Such names sort by time.
func NewApplyID(now time.Time) string {
	return now.UTC().Format("20060102T150405.000000Z-") + rand.Text()[:4]
}

// Receipt is the folder that holds what it takes to undo one apply.
func (s Store) Receipt(root, apply string) string {
	return filepath.Join(s.Project(root), "receipts", filepath.Base(apply))
}

// Receipts returns the folders of a project's receipts, oldest first.
func (s Store) Receipts(root string) ([]string, error) {
	dir := filepath.Dir(s.Receipt(root, "any"))
	found, err := names(dir)
	slices.Sort(found)
	for i, name := range found {
		found[i] = filepath.Join(dir, name)
	}
	return found, err
}

// AllReceipts returns the folders of every project's receipts.
func (s Store) AllReceipts() ([]string, error) {
	projects, err := names(filepath.Join(s.Dir, "projects"))
	if err != nil {
		return nil, err
	}
	var all []string
	for _, project := range projects {
		dir := filepath.Join(s.Dir, "projects", project, "receipts")
		// What cannot be listed cannot be deleted either.
		found, _ := names(dir)
		for _, name := range found {
			all = append(all, filepath.Join(dir, name))
		}
	}
	return all, nil
}
