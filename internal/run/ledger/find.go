package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/util/usage"
)

// last is the reference that stands for a project's newest run.
const last = "last"

// Get returns the run that ref names: a full id, a name, a unique prefix, the name of its export,
// or "last" for the newest of dir's project.
func (l *Ledger) Get(ctx context.Context, dir, ref string) (record.Result, error) {
	id, err := l.Resolve(dir, ref)
	if err != nil {
		return record.Result{}, err
	}
	return l.Load(ctx, id)
}

// GetPatch is Get for a caller that wants the run's patch. Here "last" is the newest run that has one, or is still making one.
// If no run has, it is the newest run, and HasPatch says why that has none. A race stands for its winner, and a team for its combined run.
func (l *Ledger) GetPatch(ctx context.Context, dir, ref string) (record.Result, error) {
	if !strings.EqualFold(ref, last) {
		r, err := l.Get(ctx, dir, ref)
		if err != nil {
			return r, err
		}
		return l.outcomeOf(ctx, r)
	}
	_, ids, err := l.recent(dir)
	if err != nil {
		return record.Result{}, err
	}
	for id := range ids {
		r, err := l.Load(ctx, id)
		if errors.Is(err, ErrNoRun) {
			continue
		}
		if err != nil || r.Patch != nil || (r.Status.Live() && !r.AnswerOnly) {
			return r, err
		}
	}
	return l.Get(ctx, dir, ref)
}

// Here returns an error unless r belongs to dir's project. It is for callers that must not reach other projects' runs.
func Here(dir string, r record.Result) error {
	// A folder in no project has an empty root, which no run has.
	project, _ := workspace.Find(dir)
	if r.Project != project.Root {
		return usage.Errorf("run %s belongs to another project, %s", r.ID, r.Project)
	}
	return nil
}

// Resolve returns the id of the run that Get would return. Even a damaged run has one.
func (l *Ledger) Resolve(dir, ref string) (string, error) {
	if !strings.EqualFold(ref, last) {
		if export := l.Export(dir, ref); export.ID != "" {
			return export.ID, nil
		}
		return l.findByNameOrID(dir, ref)
	}
	root, ids, err := l.recent(dir)
	if err != nil {
		return "", err
	}
	for id := range ids {
		if _, err := l.Store.Find(id); !errors.Is(err, ErrNoRun) {
			return id, err
		}
	}
	return "", fmt.Errorf("%w: %s has none yet (start one with \"locum run\")", ErrNoRun, root)
}

// findByNameOrID prefers a full id to a name in dir's project, and a name to the start of an id.
func (l *Ledger) findByNameOrID(dir, ref string) (string, error) {
	// A folder in no project has an empty root, which has no names.
	project, _ := workspace.Find(dir)
	named := l.Store.Named(project.Root, ref)
	id, err := l.Store.Find(ref)
	if named == "" || strings.EqualFold(id, ref) {
		return id, err
	}
	return l.Store.Find(named)
}

// recent returns the root of dir's project, and the ids that "last" can stand for there, newest first. An id may come twice.
func (l *Ledger) recent(dir string) (root string, ids iter.Seq[string], err error) {
	project, err := workspace.Find(dir)
	if err != nil {
		return "", nil, usage.Wrap(err)
	}
	newest, err := l.Store.Recent(project.Root)
	ids = func(yield func(string) bool) {
		for _, id := range newest {
			for _, standIn := range l.inPlaceOf(id) {
				if !yield(standIn) {
					return
				}
			}
		}
	}
	return project.Root, ids, err
}

// Export returns the note of the export with that name in dir's project, or a zero one.
func (l *Ledger) Export(dir, name string) record.Export {
	// A folder in no project has an empty root, which has no exports.
	project, _ := workspace.Find(dir)
	return l.Store.Export(project.Root, name)
}

// ExportOf returns the note of r's export, or a zero one if it has none or the name has gone to another run.
func (l *Ledger) ExportOf(r record.Result) record.Export {
	export := l.Store.Export(r.Project, r.Labels[record.ExportLabel])
	if export.ID != r.ID {
		return record.Export{}
	}
	return export
}

// NoteExport keeps the note that Export returns. A zero one removes it.
func (l *Ledger) NoteExport(dir, name string, e record.Export) error {
	project, _ := workspace.Find(dir)
	return l.Store.SaveExport(project.Root, name, e)
}
