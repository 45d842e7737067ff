package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/snapshot"
)

// Starter runs or starts a check that Recheck has found to be due.
type Starter func(record.Request) (record.Result, error)

// Recheck returns the run that checks r's patch on the project's files as they are now. That may still be going.
// It returns nil if none is due: the files are those of the verdict, they already have the patch, or no check vouches for it.
// It calls start only if no such run exists yet.
func (c *Core) Recheck(ctx context.Context, r record.Result, start Starter) (*record.Result, error) {
	if !land.RestsOnChecks(r) {
		return nil, nil //nolint:nilnil // No check is due.
	}
	today, err := c.fingerprintNow(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("see whether your files have changed since the verdict: %w; \"locum apply --no-check %s\" goes without", err, r.ID)
	}
	if today == r.BaseFingerprint {
		return nil, nil //nolint:nilnil // No check is due.
	}
	// A conflict shows here, before any time is spent on checks.
	toWrite, err := land.Try(ctx, c.Ledger, land.Work{Source: r})
	if err != nil || len(toWrite) == 0 {
		return nil, err
	}
	if earlier, found := c.checkOn(ctx, r, today); found {
		return &earlier, nil
	}
	check, err := start(recheckRequest(r))
	if err != nil {
		return nil, err
	}
	return &check, nil
}

// fingerprintNow returns the fingerprint of r's project as it is now. It makes a copy only if some file may have changed.
func (c *Core) fingerprintNow(ctx context.Context, r record.Result) (string, error) {
	asked, err := c.Planner.Resolve(ctx, recheckRequest(r))
	if err != nil {
		return "", err
	}
	if snapshot.Matches(ctx, c.Ledger, asked.Site, r.BaseFingerprint) {
		return r.BaseFingerprint, nil
	}
	now, err := snapshot.Take(ctx, c.Ledger, asked.Site, snapshot.Options{})
	if err != nil {
		return "", err
	}
	today, err := now.Fingerprint()
	return today, errors.Join(err, now.Release())
}

// checkOn returns the newest run that has checked r's patch on the files with that fingerprint, or is doing so.
func (c *Core) checkOn(ctx context.Context, r record.Result, fingerprint string) (record.Result, bool) {
	for _, id := range c.Ledger.ChecksOf(r) {
		check, err := c.Ledger.Load(ctx, id)
		if err != nil || check.BaseFingerprint != fingerprint {
			continue
		}
		request, err := c.Ledger.Request(id)
		judged := check.Status.BrokeNothing() || check.Status == record.ChecksFailed
		// Checks that someone named for that run need not be those of the verdict.
		if err == nil && len(request.Checks) == 0 && (judged || check.Status.Live()) {
			return check, true
		}
	}
	return record.Result{}, false
}

func recheckRequest(r record.Result) record.Request {
	request := record.Request{Dir: r.Dir}
	request.Combine = []string{r.ID}
	request.Recheck = true
	request.Hidden = true
	return request
}

// UseSnapshot calls use with a copy of r's project as it is now, made as r's own was. What use changes there is thrown away.
func (c *Core) UseSnapshot(ctx context.Context, r record.Result, use func(*snapshot.Copy) error) error {
	asked, err := c.Planner.Resolve(ctx, recheckRequest(r))
	if err != nil {
		return err
	}
	now, err := snapshot.Take(ctx, c.Ledger, asked.Site, snapshot.Options{})
	if err != nil {
		return err
	}
	err = use(now)
	return errors.Join(err, now.Release())
}

// recordCheck lets a later apply find this run, if it checks one other run's whole patch on the project's own files.
func (j *job) recordCheck() error {
	request := j.plan.Request
	root := j.plan.Site.Project.Root
	alone := len(request.Combine) == 1 && len(request.Part) == 0 && len(j.core.Ledger.Unlanded(root, request.On)) == 0
	if !request.Hidden || !alone || request.Whole || request.Unchecked() {
		return nil
	}
	// From here on, the record says which files are being checked.
	j.checkpoint()
	return j.core.Ledger.RecordCheck(root, request.Combine[0], j.story.header.ID)
}
