// Package undo takes an apply back.
package undo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// Result says what an undo did.
type Result struct {
	// IDs are the runs of the apply that was taken back.
	IDs     []string `json:"ids"`
	Project string   `json:"project"`
	// Written lists the paths that changed, and Merged those of them in which later edits were kept.
	Written []string `json:"written"`
	Merged  []string `json:"merged"`
	// More is true when an earlier apply of the same run still stands, such as that of another part.
	More      bool     `json:"more"`
	Reinstall []string `json:"reinstall,omitempty"`
	Warnings  []string `json:"warnings"`
}

// Run takes back the newest apply of the run that ref names, all or nothing.
// An empty ref, or "last", stands for the newest apply in dir's project.
func Run(ctx context.Context, runs *ledger.Ledger, dir, ref string) (Result, error) {
	if confine.Inside() {
		return Result{}, usage.Errorf("a delegate cannot undo patches: its own changes reach the user as one")
	}
	root, id, err := find(ctx, runs, dir, ref)
	if err != nil {
		return Result{}, err
	}
	undone, err := land.Undo(ctx, runs, root, id)
	result := Result{
		IDs: undone.IDs, Project: root, More: undone.More,
		Written:  append([]string{}, undone.Written...),
		Merged:   append([]string{}, undone.Merged...),
		Warnings: append([]string{}, undone.Warnings...),
	}
	for _, id := range undone.IDs {
		// A discarded run no longer says which of its files were manifests.
		r, _ := runs.Stored(id)
		written := lists.Filter(r.Reinstall, func(name string) bool { return slices.Contains(undone.Written, name) })
		result.Reinstall = lists.Union(result.Reinstall, written)
	}
	return result, err
}

// find returns the project and the run that ref means. The id is empty for the newest apply.
func find(ctx context.Context, runs *ledger.Ledger, dir, ref string) (root, id string, err error) {
	project, findErr := workspace.Find(dir)
	if ref == "" || strings.EqualFold(ref, "last") {
		return project.Root, "", usage.Wrap(findErr)
	}
	r, err := runs.Get(ctx, dir, ref)
	if err == nil && r.Lead != nil {
		// A race or a team stands for the run that has its patch.
		r, err = runs.GetPatch(ctx, dir, r.ID)
	}
	if err == nil {
		return r.Project, r.ID, land.ProjectExists(r)
	}
	if !errors.Is(err, ledger.ErrNoRun) {
		return "", "", err
	}
	// The log of applies still knows a discarded run, by its full id.
	standing, _ := runs.Standing(project.Root)
	for _, e := range standing {
		if e.Run == ref {
			return project.Root, ref, nil
		}
	}
	return "", "", err
}
