package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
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

// Want notes a problem unless ok.
func (a *Audit) Want(ok bool, format string, args ...any) {
	if !ok {
		a.Passed, a.Problems = false, append(a.Problems, fmt.Sprintf(format, args...))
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
	a.Want(a.Anchored, "%s differs from the one that locum wrote for this run", store.HashesFile)
}

// AuditFiles verifies the hashes of the bundle in dir.
func AuditFiles(dir string) *Audit {
	a := &Audit{Schema: "locum.audit.v1", Passed: true, Bundle: dir, Problems: []string{}}
	if !a.Load(store.HashesFile, new(struct{})) {
		return a
	}
	covered, problems, err := store.Verify(dir)
	if err == nil {
		a.Digest, err = store.Digest(dir)
	}
	a.Want(err == nil, "%v", err)
	a.Files, a.Passed, a.Problems = covered, a.Passed && len(problems) == 0, append(a.Problems, problems...)
	return a
}

// Rebuild proves that the bundle's diff turns each old file into the new one, and that those are the changed paths.
func (a *Audit) Rebuild(ctx context.Context, changed []string) {
	p, err := patch.Load(filepath.Join(a.Bundle, store.PatchDir))
	if errors.Is(err, fs.ErrNotExist) && len(changed) == 0 {
		return
	}
	if err == nil {
		err = p.Prove(ctx)
	}
	if a.Want(err == nil, "the patch is not whole: %v", err); err != nil {
		return
	}
	a.Rebuilt = len(p.Changes)
	a.Want(slices.EqualFunc(p.Changes, changed, func(c patch.Change, path string) bool { return asInJSON(c.Path) == path }),
		"%s lists other changed paths than the patch has", store.ResultFile)
}

// asInJSON replaces each byte that is not UTF-8, as encoding it does.
func asInJSON(s string) string { return string([]rune(s)) }

// Audit checks a run's bundle, which is in the store or is a copy, and that its result follows from its other files.
func (c *Core) Audit(ctx context.Context, dir string) *Audit {
	a := AuditFiles(dir)
	var r record.Result
	var req record.Request
	if !a.Load(store.ResultFile, &r) {
		return a
	}
	a.ID, a.Status = r.ID, string(r.Status)
	if r.Status.Live() {
		a.Problems = nil // its hashes are written when it ends
		a.Want(false, "the run is not over")
		return a
	}
	a.Rebuild(ctx, r.ChangedPaths)
	answer, err := a.Read(store.AnswerFile)
	a.Want(err == nil && asInJSON(string(answer)) == r.Answer, "%s has another answer than %s", store.ResultFile, store.AnswerFile)
	if a.Load(store.RequestFile, &req) {
		a.verdict(req, r)
	}
	a.Delegated = delegated(r) || slices.ContainsFunc(req.Combine, func(id string) bool {
		part, _ := c.Store.Result(filepath.Base(id)) // a part that is gone shows nothing
		return delegated(part)
	})
	if stored := c.Store.Bundle(r.ID); filepath.IsLocal(r.ID) && stored != dir {
		if digest, err := store.Digest(stored); err == nil {
			a.Anchor(digest)
		}
	}
	return a
}

func delegated(r record.Result) bool { return r.Attempts > 0 && r.Engine != commandEngine }

func (a *Audit) verdict(req record.Request, r record.Result) {
	failed := false
	for _, c := range r.Checks {
		log := strings.TrimPrefix(c.Log, r.Bundle+"/")
		_, err := os.Stat(filepath.Join(a.Bundle, log))
		a.Want(err == nil && filepath.IsLocal(log), "the log of the check %q is not in the bundle", c.Command)
		failed = failed || !c.Passed || c.ExitCode != 0
	}
	a.Want(!r.Verified || (len(r.Checks) > 0 && !failed), "%s says verified, but its checks do not", store.ResultFile)
	earned := (!failed || req.Advisory) && len(r.OutOfScope) == 0 && (r.Status == record.PatchReady) == (len(r.ChangedPaths) > 0)
	a.Want(!r.Status.Passed() || earned, "%s says %s, but its checks and its patch do not", store.ResultFile, r.Status)
}

// Exported returns the store's note of the export with that name in dir's project, or a zero one.
func (c *Core) Exported(dir, name string) store.Export {
	project, _ := workspace.Find(dir) // no project has no exports
	return c.Store.Export(project.Root, name)
}

// NoteExport keeps the note that Exported returns. A zero one removes it.
func (c *Core) NoteExport(dir, name string, e store.Export) error {
	project, _ := workspace.Find(dir)
	return c.Store.SaveExport(project.Root, name, e)
}
