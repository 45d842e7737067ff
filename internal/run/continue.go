package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/patch"
	"github.com/locum/locum/internal/prompt"
	"github.com/locum/locum/internal/record"
)

// inherit completes a continuing request from the one that it continues. What the new one says wins.
func (c *Core) inherit(ctx context.Context, p *plan) error {
	earlier, err := c.Get(ctx, p.req.Dir, p.req.Continue)
	if err != nil {
		return err
	}
	old, err := c.Store.Request(earlier.ID)
	if err != nil {
		return err
	}
	req := &p.req
	p.earlier, req.Continue = &earlier, earlier.ID
	if req.Command != "" {
		req.Engine = cmp.Or(req.Engine, commandEngine)
	}
	if len(old.Combine) == 0 && strings.ToLower(cmp.Or(req.Engine, earlier.Engine)) == earlier.Engine {
		req.Engine, req.Command, req.Program = earlier.Engine, cmp.Or(req.Command, old.Command), cmp.Or(req.Program, old.Program)
		req.Agent = cmp.Or(req.Agent, old.Agent)
		if req.Model == "" {
			req.Model, req.Effort = old.Model, cmp.Or(req.Effort, old.Effort)
		}
	}
	req.Dir, req.On, req.Role = old.Dir, union(old.On, req.On), cmp.Or(req.Role, old.Role)
	req.Instructions = cmp.Or(req.Instructions, old.Instructions)
	if !req.Writable {
		req.ReadOnly = req.ReadOnly || old.ReadOnly
	}
	req.AskPermission = req.AskPermission || old.AskPermission
	if len(req.Checks) == 0 && !req.NoCheck {
		req.Checks, req.NoCheck, req.Advisory = old.Checks, old.NoCheck, old.Advisory
	}
	if len(req.Scope) == 0 {
		req.Scope = old.Scope
	}
	if !req.FromModel {
		req.Include, req.Env = union(old.Include, req.Include), union(old.Env, req.Env)
		req.AllowRead, req.AllowWrite = union(old.AllowRead, req.AllowRead), union(old.AllowWrite, req.AllowWrite)
	}
	// A limit that stopped the earlier run would only stop this one too.
	if earlier.Status != record.Timeout && earlier.Status != record.NoOutput {
		req.Timeout, req.Silence = cmp.Or(req.Timeout, old.Timeout), cmp.Or(req.Silence, old.Silence)
	}
	return nil
}

func union(a, b []string) []string {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// history returns a run and those that it continues, newest first, as far as they are still stored.
func (c *Core) history(id string) []record.Result {
	var chain []record.Result
	for id != "" {
		r, err := c.Store.Result(id)
		if err != nil {
			break
		}
		chain, id = append(chain, r), r.Continues
	}
	return chain
}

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
	var err error
	if brief.Conflicts, err = j.restore(ctx, chain); err != nil {
		return fmt.Errorf("bring back the earlier work: %w", err)
	}
	// Should the agent never start, this run still has the work so far.
	return j.capture(ctx)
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
func (j *job) restore(ctx context.Context, chain []record.Result) (conflicts []string, err error) {
	for _, r := range chain {
		if !r.Applied.IsZero() && r.Applied.Before(j.result.Started) {
			return nil, nil
		}
		p, err := j.core.Patch(r.ID)
		if errors.Is(err, fs.ErrNotExist) {
			continue // it ended before it had a workspace
		}
		if err != nil {
			return nil, err
		}
		applied, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{Markers: true})
		return applied.Conflicts, err
	}
	return nil, nil
}

func (j *job) warnOfLaterTurns(chain []record.Result) {
	members, _ := j.core.Store.Members(j.result.Thread) // without them there is only no warning
	for _, id := range members {
		inChain := slices.ContainsFunc(chain, func(r record.Result) bool { return r.ID == id })
		if r, err := j.core.Store.Result(id); err == nil && !inChain && !r.Status.Live() && r.Patch != nil && r.Applied.IsZero() {
			j.result.Warn(fmt.Sprintf("run %s is another turn of this conversation, and its work is not in this patch", id))
		}
	}
}
