package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// carried is the earlier work that a continued run starts from. It is zero in any other run.
type carried struct {
	// from is the run whose patch was laid on the snapshot, and paths are those that this wrote.
	from  string
	paths []string
	// clashes are the paths in which the user's edits were in the way.
	clashes []string
	// work is the workspace as the delegate found it.
	work *work
}

// isAllOf reports whether there is earlier work, and p holds that and nothing else.
func (c carried) isAllOf(p *patch.Patch) bool {
	if c.work == nil || c.work.patch.Empty() {
		return false
	}
	return c.work.patch.Equal(p)
}

// carryOn puts the earlier work into the workspace, and the earlier conversation into the brief.
func (j *job) carryOn(ctx context.Context, brief prompt.Brief) (prompt.Brief, error) {
	turns := j.core.Ledger.History(j.story.earlier.ID)
	if len(turns) == 0 {
		return brief, fmt.Errorf("run %s was discarded before it could be continued", j.story.earlier.ID)
	}
	for _, r := range slices.Backward(turns) {
		asked, err := j.core.Ledger.Request(r.ID)
		if err != nil {
			return brief, fmt.Errorf("read an earlier turn: %w", err)
		}
		if asked.Task != "" {
			brief.Earlier = append(brief.Earlier, asked.Task)
		}
		brief.Earlier = append(brief.Earlier, r.Steers...)
		if r.Engine == j.plan.Engine.Name() && r.Conversation != "" {
			j.delegate.Resume(r, j.plan.Request.Delegate)
		}
	}
	if brief.Task == "" {
		brief.Task = prompt.CarryOn(turns[0])
	}
	j.warnOfOtherTurns(turns)

	var err error
	j.story.carried, err = j.layEarlierWork(ctx, turns)
	if err != nil {
		return brief, fmt.Errorf("bring back the earlier work: %w", err)
	}
	if clashes := j.story.carried.clashes; len(clashes) > 0 && !j.plan.Policy.ReadOnly {
		brief.Conflicts = clashes
		j.story.warn("your edits clashed with the earlier work, so look for them in the patch before you apply it: " + text.List(clashes, 10))
	}
	brief.Kept, err = j.restoreKept(ctx, j.core.Ledger.KeptDir(j.lastWithWorkspace(turns)))
	if err != nil {
		return brief, err
	}
	// Should the agent never start, this run still has the work so far.
	j.checkpoint()
	start, err := j.capture(ctx)
	if err != nil {
		return brief, err
	}
	if j.plan.Policy.ReadOnly {
		start.delivered = &patch.Patch{}
	}
	j.story.carried.work = start
	return brief, nil
}

// layEarlierWork applies the patch of the newest turn that has one, unless the snapshot already holds that work.
func (j *job) layEarlierWork(ctx context.Context, turns []record.Result) (carried, error) {
	started := j.story.header.Started
	for _, r := range turns {
		landed := j.core.Ledger.Landed(r.Project, r.ID)
		if !landed.IsZero() && landed.Before(started) {
			return carried{}, nil
		}
		p, err := j.core.Ledger.Remaining(r, started, nil)
		if errors.Is(err, fs.ErrNotExist) {
			// That turn ended before it had a workspace.
			continue
		}
		if err != nil {
			return carried{}, err
		}
		applied, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{Markers: true})
		if err != nil || len(applied.Written)+len(p.Pins) == 0 {
			return carried{}, err
		}
		warnings, err := j.copy.Inherit(ctx, p)
		if err != nil {
			return carried{}, err
		}
		j.story.warn(warnings...)
		// Markers that an earlier turn left are part of its patch now, and merge cleanly.
		return carried{from: r.ID, paths: applied.Written, clashes: lists.Union(r.Clashes, applied.Conflicts)}, nil
	}
	return carried{}, nil
}

// lastWithWorkspace returns the id of the newest turn whose workspace was captured, or of the oldest if there is none.
func (j *job) lastWithWorkspace(turns []record.Result) string {
	for _, r := range turns {
		if _, err := os.Stat(j.core.Ledger.PatchDir(r.ID)); err == nil {
			return r.ID
		}
	}
	return turns[len(turns)-1].ID
}

// restoreKept puts back the work that is kept in dir, and returns where the delegate finds each piece.
func (j *job) restoreKept(ctx context.Context, dir string) ([]string, error) {
	restored, err := j.copy.Restore(ctx, dir)
	j.story.warn(restored.Warnings...)
	return restored.Places, err
}

// warnOfOtherTurns names what the user may expect of this patch, and will not get: a team's review, or a sibling turn's work.
func (j *job) warnOfOtherTurns(turns []record.Result) {
	header := j.story.header
	for _, r := range j.core.Ledger.Turns(header.Thread) {
		carriedOn := slices.ContainsFunc(turns, func(turn record.Result) bool { return turn.ID == r.ID })
		if !carriedOn && !r.Status.Live() && r.Patch != nil && j.core.Ledger.Landed(r.Project, r.ID).IsZero() {
			j.story.warn(fmt.Sprintf("run %s is another turn of this conversation, and its work is not in this patch", r.ID))
		}
	}
	if turns[0].Review != "" {
		j.story.warn(`the team's review was of the earlier patch: "locum run --role reviewer --on ` + header.ID + `" reviews this one`)
	}
}
