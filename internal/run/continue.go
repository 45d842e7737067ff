package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/text"
)

// carryOn puts the earlier work into the workspace, and the earlier conversation into the brief.
func (j *job) carryOn(ctx context.Context, brief *prompt.Brief) error {
	chain := j.core.history(j.earlier.ID)
	if len(chain) == 0 {
		return fmt.Errorf("run %s was discarded before it could be continued", j.earlier.ID)
	}
	for _, r := range slices.Backward(chain) {
		req, err := j.core.Store.Request(r.ID)
		if err != nil {
			return err
		}
		if req.Task != "" {
			brief.Earlier = append(brief.Earlier, req.Task)
		}
		if r.Engine == j.result.Engine && r.Conversation != "" {
			j.resume(r)
		}
	}
	if brief.Task == "" {
		brief.Task = prompt.CarryOn(chain[0])
	}
	j.warnOfLaterTurns(chain)
	if chain[0].Review != "" {
		j.result.Warn("the team's review was of the earlier patch: \"locum run --role reviewer --on " + j.result.ID + "\" reviews this one")
	}
	if err := j.restore(ctx, chain); err != nil {
		return fmt.Errorf("bring back the earlier work: %w", err)
	}
	if clashes := j.result.Clashes; len(clashes) > 0 && !j.req.ReadOnly {
		brief.Conflicts = clashes
		j.result.Warn("your edits clashed with the earlier work, so look for them in the patch before you apply it: " + text.List(clashes, 10))
	}
	// Should the agent never start, this run still has the work so far.
	j.checkpoint()
	if err := j.capture(ctx); err != nil {
		return err
	}
	j.carried = j.patch.Changes
	j.describe()
	return nil
}

// idle reports whether the patch is just the earlier work that the run started from.
func (j *job) idle() bool {
	return len(j.carried) > 0 && slices.EqualFunc(j.carried, j.patch.Changes, patch.Change.Equal)
}

func (j *job) resume(earlier record.Result) {
	o := &j.agent.options
	o.Conversation, j.result.Conversation = earlier.Conversation, earlier.Conversation
	// A model that was chosen for the user stays, while it has quota.
	if _, chosen := j.engine.(engine.Selector); chosen && j.req.Model == "" && earlier.Status != record.QuotaExhausted {
		o.Model, o.Effort = earlier.Model, cmp.Or(j.req.Effort, earlier.Effort)
	}
}

// restore lays the newest patch of the chain on the snapshot, unless the snapshot already has it.
func (j *job) restore(ctx context.Context, chain []record.Result) error {
	for _, r := range chain {
		if when := j.core.landed(r.ID); !when.IsZero() && when.Before(j.result.Started) {
			return nil
		}
		p, err := j.core.remaining(r, j.result.Started, nil)
		if errors.Is(err, fs.ErrNotExist) {
			continue // it ended before it had a workspace
		}
		if err != nil {
			return err
		}
		applied, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{Markers: true})
		if len(applied.Written) > 0 {
			// Markers that an earlier turn left are part of its patch now, and merge cleanly.
			j.result.Carries, j.result.Inherited, j.result.Clashes = r.ID, applied.Written, union(r.Clashes, applied.Conflicts)
		}
		return err
	}
	return nil
}

func (j *job) warnOfLaterTurns(chain []record.Result) {
	members, _ := j.core.Store.Members(j.result.Thread) // without them there is only no warning
	for _, id := range members {
		inChain := slices.ContainsFunc(chain, func(r record.Result) bool { return r.ID == id })
		if r, err := j.core.Store.Result(id); err == nil && !inChain && !r.Status.Live() && r.Patch != nil && j.core.landed(id).IsZero() {
			j.result.Warn(fmt.Sprintf("run %s is another turn of this conversation, and its work is not in this patch", id))
		}
	}
}
