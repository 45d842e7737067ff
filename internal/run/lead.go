package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Lead supervises a race or a team as a hidden run. So the group can be awaited, cancelled and recovered as any run can.
// Only Emit is safe for concurrent use.
type Lead struct {
	// Result is the lead's record. Its holder keeps the fields Lead and Usage up to date.
	Result     record.Result
	supervisor *supervisor
}

// NewLead publishes the lead of a group that has the request's folder, task, name and labels.
// The context that it returns also ends when another process cancels the group.
func (c *Core) NewLead(ctx context.Context, request record.Request, group record.Lead) (context.Context, *Lead, error) {
	project, err := workspace.Find(request.Dir)
	if err != nil {
		return nil, nil, usage.Wrap(err)
	}
	request.Hidden = true
	header := record.Result{
		Status: record.Running, Engine: record.NoEngine, Title: text.Line(request.Task, 200), Hidden: true, Labels: request.Labels,
		Project: project.Root, Dir: filepath.Join(project.Root, project.Sub), Started: time.Now().UTC(), Lead: &group,
	}
	ctx, s, err := supervise(ctx, c.Ledger.Store, request, &header, hooks{})
	if err != nil {
		return nil, nil, diskfull.Explain(err)
	}
	return ctx, &Lead{Result: header, supervisor: s}, nil
}

// Emit logs an event for those who wait for the group.
func (l *Lead) Emit(e record.Event) { l.supervisor.emit(e) }

// Save records the lead as it stands, with the group's own account of itself as JSON.
func (l *Lead) Save(state any) error {
	data, err := json.Marshal(state)
	if err != nil {
		return fmt.Errorf("encode the %s: %w", l.Result.Lead.Kind, err)
	}
	if err := renameio.WriteFile(filepath.Join(l.Result.Bundle, record.GroupFile), data, 0o600); err != nil {
		return diskfull.Explain(fmt.Errorf("record the %s: %w", l.Result.Lead.Kind, err))
	}
	l.supervisor.save(l.Result)
	return nil
}

// Seal ends the lead. failure says why the group did not end well, or is nil.
func (l *Lead) Seal(ctx context.Context, failure error) error {
	l.supervisor.closeEvents()
	l.Result = wording.Conclude(l.Result, verdict.Judge(verdict.Policy{}, verdict.Evidence{Stop: classify(ctx, failure)}))
	l.Result.Ended = time.Now().UTC()
	err := l.supervisor.store.Seal(l.Result)
	l.supervisor.release(err == nil)
	if err != nil {
		return diskfull.Explain(fmt.Errorf("record the %s: %w", l.Result.Lead.Kind, err))
	}
	return nil
}

// Withdraw ends and deletes the lead of a group that never started a run.
func (l *Lead) Withdraw(ctx context.Context) error {
	return errors.Join(l.Seal(ctx, nil), l.supervisor.store.Remove(l.Result))
}

// Member says how a run takes part in a race or a team. Any field may be nil.
type Member struct {
	// OnCreated is called once the run has its id.
	OnCreated func(id string)
	Watch     record.Watcher
	// Partner makes the run's snapshot the same as those of other runs.
	Partner *snapshot.Partner
}

// RunMember is Run for a member of a race or a team.
func (c *Core) RunMember(ctx context.Context, request record.Request, m Member) (record.Result, error) {
	if m.Partner != nil {
		// A run that ends before its snapshot must not keep the others waiting.
		defer m.Partner.Leave()
	}
	return c.run(ctx, request, hooks{OnCreated: m.OnCreated, OnEvent: m.Watch, Partner: m.Partner})
}
