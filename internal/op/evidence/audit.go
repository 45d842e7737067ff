// Package evidence audits bundles: it shows that their files are as they were written, and that they agree with each other.
package evidence

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/store"
)

// Audit is what a bundle's own files show.
type Audit struct {
	Schema string `json:"schema"`
	Passed bool   `json:"passed"`
	Bundle string `json:"bundle"`
	ID     string `json:"id"`
	Status string `json:"status"`
	// Delegated is true when an agent, and not a shell line, was started for the run or for one that it combines.
	Delegated bool `json:"delegated"`
	// Files counts the hashed files, and Digest is the hash of their list.
	Files  int    `json:"files"`
	Digest string `json:"digest"`
	// Rebuilt counts the changed files that the diff was shown to rebuild.
	Rebuilt int `json:"rebuilt"`
	// Anchored is true when the digest equals one that is kept outside the bundle.
	Anchored bool     `json:"anchored"`
	Problems []string `json:"problems"`
}

// ListHashes returns the hashes.json of a bundle whose files have these hashes, for a front that writes bundles of its own.
func ListHashes(files map[string]string) ([]byte, error) { return store.EncodeHashes(files) }

// AuditFiles verifies the hashes of the bundle in dir, whatever kind of bundle it is.
func AuditFiles(dir string) *Audit {
	a := &Audit{Schema: "locum.audit.v1", Passed: true, Bundle: dir, Problems: []string{}}
	if !a.Load(record.HashesFile, new(struct{})) {
		return a
	}
	covered, problems, err := store.Verify(dir)
	if err == nil {
		a.Digest, err = store.Digest(dir)
	}
	a.Want(err == nil, "%v", err)
	a.Files = covered
	for _, problem := range problems {
		a.Want(false, "%s", problem)
	}
	return a
}

// Want notes a problem unless ok.
func (a *Audit) Want(ok bool, format string, args ...any) {
	if !ok {
		a.Passed = false
		a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
	}
}

// Load decodes one of the bundle's JSON files, and reports whether it could.
func (a *Audit) Load(name string, into any) bool {
	data, err := a.Read(name)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	a.Want(err == nil, "%s cannot be read: %v", name, err)
	return err == nil
}

// Read returns one of the bundle's files. It refuses a pipe or a device in its place.
func (a *Audit) Read(name string) ([]byte, error) {
	path := filepath.Join(a.Bundle, name)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	return os.ReadFile(path)
}

// Anchor compares the bundle's digest with one that was kept elsewhere.
func (a *Audit) Anchor(digest string) {
	a.Anchored = a.Digest == digest
	a.Want(a.Anchored, "%s differs from the one that locum wrote for this run", record.HashesFile)
}

// Rebuild proves that the bundle's diff turns each old file into the new one, and that those are the changed paths.
func (a *Audit) Rebuild(ctx context.Context, changed []string) {
	p, err := patch.Load(filepath.Join(a.Bundle, record.PatchDir))
	if errors.Is(err, fs.ErrNotExist) && len(changed) == 0 {
		return
	}
	if err == nil {
		err = p.Prove(ctx)
	}
	if err != nil {
		a.Want(false, "the patch is not whole: %v", err)
		return
	}
	a.Rebuilt = len(p.Changes)
	samePaths := slices.EqualFunc(p.Paths(), changed, func(own, listed string) bool { return asInJSON(own) == listed })
	a.Want(samePaths, "%s lists other changed paths than the patch has", record.ResultFile)
}

// asInJSON replaces each byte that is not UTF-8, as encoding it does.
func asInJSON(s string) string { return string([]rune(s)) }
