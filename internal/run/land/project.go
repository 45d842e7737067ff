package land

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// project is a project that this process alone may write, and in which no apply is half done.
type project struct {
	runs          *ledger.Ledger
	root, journal string
	lock          io.Closer
	// warnings tell of an earlier apply that had to be recovered, and of submodules that did not move.
	warnings []string
}

// intent is what remains to be done once the files of an apply or an undo are in place.
// It is the journal's note, so recovery can see to it even if the runs have been discarded.
type intent struct {
	Entries []store.Entry `json:"entries"`
	Pins    []record.Pin  `json:"pins,omitempty"`
}

// Recover waits for an apply or an undo in dir's project that is in progress, and finishes or rolls back one that was cut short.
// The note tells the user what it did, and is empty if there was nothing to do.
func Recover(ctx context.Context, runs *ledger.Ledger, dir string) (note string, err error) {
	// A folder in no project has an empty root, which has no journal.
	found, _ := workspace.Find(dir)
	entries, _ := os.ReadDir(runs.Store.Journal(found.Root))
	if len(entries) == 0 {
		return "", nil
	}
	p, err := lockProject(ctx, runs, found.Root)
	if err != nil {
		return "", err
	}
	p.unlock()
	return strings.Join(p.warnings, "; "), nil
}

func lockProject(ctx context.Context, runs *ledger.Ledger, root string) (*project, error) {
	lock, journal, err := runs.Store.LockApply(ctx, root)
	if err != nil {
		return nil, diskfull.Explain(fmt.Errorf("lock the project: %w", err))
	}
	p := &project{runs: runs, root: root, journal: journal, lock: lock}
	if err := p.recover(ctx); err != nil {
		p.unlock()
		return nil, err
	}
	return p, nil
}

func (p *project) unlock() { p.lock.Close() }

// options make a write safe against a kill, and have i carried out once it is whole.
func (p *project) options(i intent) patch.ApplyOptions {
	// Plain data always encodes.
	note, _ := json.Marshal(i)
	return patch.ApplyOptions{Journal: p.journal, Note: string(note), Record: func(string) error { return p.record(i) }}
}

// record moves the submodules and writes the log. Doing so twice does no harm.
func (p *project) record(i intent) error {
	p.warnings = append(p.warnings, patch.MovePins(context.Background(), p.root, i.Pins)...)
	return p.runs.Store.AppendApplies(p.root, i.Entries...)
}

func (p *project) recover(ctx context.Context) error {
	recovered, err := patch.Recover(context.WithoutCancel(ctx), p.journal, func(note string) error {
		i, err := p.readNote(note)
		if err != nil {
			return err
		}
		return p.record(i)
	})
	if err != nil || recovered == nil {
		return err
	}
	// The files are settled by now, so a note that cannot be read only leaves the runs unnamed.
	i, _ := p.readNote(recovered.Note)
	warning := i.name() + " was cut short, and has been "
	switch {
	case len(recovered.Kept) > 0:
		warning += "rolled back, except in files that you edited after it wrote them: " +
			text.List(recovered.Kept, 20) + "; their earlier versions are beside them, as *.locum-before-*"
	case recovered.Finished:
		warning += "finished"
	default:
		warning += "rolled back"
	}
	p.warnings = append([]string{warning}, p.warnings...)
	return nil
}

func (p *project) readNote(note string) (intent, error) {
	var i intent
	var err error
	if strings.HasPrefix(note, "{") {
		err = json.Unmarshal([]byte(note), &i)
	} else {
		// The first release noted only the ids of the runs.
		i.Entries, err = p.runs.Entries(store.Entry{Time: time.Now().UTC(), Action: store.Applied}, strings.Fields(note))
	}
	if err != nil {
		return intent{}, fmt.Errorf("read the journal's note: %w", err)
	}
	return i, nil
}

func (i intent) name() string {
	kind := "an apply"
	if len(i.Entries) > 0 && i.Entries[0].Action == store.Undone {
		kind = "an undo"
	}
	return kind + " of " + strings.Join(runsOf(i.Entries), " ")
}

// runsOf returns the ids of the entries' runs, once each.
func runsOf(entries []store.Entry) []string {
	var ids []string
	for _, e := range entries {
		ids = lists.Union(ids, []string{e.Run})
	}
	return ids
}
