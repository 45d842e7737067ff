package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/text"
)

// planChecks settles the checks from the base, before the delegate can influence them.
func (j *job) planChecks() error {
	if j.req.ReadOnly && len(j.req.Checks) == 0 {
		return nil
	}
	askers := []record.Request{j.req}
	if j.req.Whole {
		askers = append(askers, slices.DeleteFunc(slices.Clone(j.parts), func(part record.Request) bool { return len(part.Checks) == 0 })...)
	} else if len(j.parts) > 0 && len(j.req.Checks) == 0 {
		askers = j.parts
	}
	for i, req := range askers {
		// Even without checks, the plan says which files a patch should not touch unnoticed.
		plan, err := j.resolveChecks(j.copy.Tree, req)
		if err != nil && !j.req.NoCheck {
			return err
		}
		if i == 0 {
			j.checks = plan
			continue
		}
		for _, c := range plan.Checks {
			if !slices.ContainsFunc(j.checks.Checks, func(have check.Check) bool { return have.Command == c.Command && have.Dir == c.Dir }) {
				j.checks.Checks = append(j.checks.Checks, c)
			}
		}
	}
	if j.req.NoCheck {
		j.checks.Checks, j.checks.Notes = nil, nil
	}
	j.result.Warn(j.checks.Notes...)
	return nil
}

// resolveChecks plans a request's checks from tree, which is the project or a copy of it.
func (s site) resolveChecks(tree string, req record.Request) (check.Plan, error) {
	given := check.Given{Commands: req.Checks, Reason: "you asked for it", Setup: s.settings.Checks.Setup}
	from, err := filepath.Rel(s.project.Root, req.Dir)
	if err != nil {
		return check.Plan{}, err
	}
	// A configured line is written for the project's root, wherever the run starts.
	if configured := s.settings.Checks; len(req.Checks) == 0 && len(configured.Commands) > 0 {
		given.Commands, given.Reason, from = configured.Commands, "set by "+configured.Source, "."
	}
	return check.Resolve(tree, from, given)
}

// verify runs the checks on exactly base + patch.
func (j *job) verify(ctx context.Context) error {
	r := &j.result
	// From here on, a crash keeps the answer as well.
	j.checkpoint()
	j.step("cleaning the workspace")
	if err := j.copy.Reset(ctx, j.patch); err != nil {
		return fmt.Errorf("ready the workspace for checks: %w", err)
	}
	defer j.restSoon()()
	// Only now is a lockfile in the tree sure to be the project's, and not an ignored leftover.
	setup, _ := j.checks.Setup(j.patch)
	for i, c := range slices.Concat(setup, j.checks.Checks) {
		installing := i < len(setup)
		j.step("checking: %s", c.Command)
		ran, hints, err := j.runCheck(ctx, c, fmt.Sprintf("check-%d.log", i+1), installing)
		if err != nil {
			return err
		}
		r.Checks = append(r.Checks, ran)
		j.warnOfPatch(hints...)
		if installing && !ran.Passed {
			return nil
		}
	}
	if !slices.ContainsFunc(r.Checks, func(c record.Check) bool { return !c.Passed }) {
		return j.warnOfRewrites(ctx)
	}
	return nil
}

// warnOfRewrites names the files that passing checks changed. A formatter or a generator may have mended what the patch lacks.
func (j *job) warnOfRewrites(ctx context.Context) error {
	after, err := j.peek(ctx)
	if err != nil {
		j.warnOfPatch("whether the checks rewrote any file is unknown: " + err.Error())
		return ctx.Err()
	}
	var rewritten []string
	for _, c := range slices.Concat(j.patch.Changes, after.Changes) {
		delivered, patched := j.patch.Find(c.Path)
		checked, _ := after.Find(c.Path)
		// A new file is only a check's output.
		if (patched || c.Old != nil) && !delivered.Equal(checked) {
			rewritten = append(rewritten, c.Path)
		}
	}
	if slices.Sort(rewritten); len(rewritten) > 0 {
		j.warnOfPatch("the checks rewrote files as they ran, so they passed on more than this patch holds: " + text.List(slices.Compact(rewritten), 10))
	}
	return nil
}

// compareWithBase says of each failed check whether it fails without the patch too.
func (j *job) compareWithBase(ctx context.Context) error {
	onBase := false
	for i, ran := range j.result.Checks {
		if ran.Passed || ran.Setup || ran.TimedOut || len(j.patch.Changes) == 0 {
			continue
		}
		// The setup commands come first.
		n := i - (len(j.result.Checks) - len(j.checks.Checks))
		if _, known := j.failsOnBase[n]; !known {
			j.step("checking without the patch: %s", ran.Command)
			if !onBase {
				if err := j.copy.Reset(ctx, nil); err != nil {
					return fmt.Errorf("ready the workspace for checks: %w", err)
				}
				onBase = true
			}
			base, _, err := j.runCheck(ctx, j.checks.Checks[n], fmt.Sprintf("base-check-%d.log", n+1), false)
			if err != nil {
				return err
			}
			j.failsOnBase[n] = !base.Passed
		}
		if j.failsOnBase[n] {
			j.result.Checks[i].FailsOnBase = true
			j.warnOfPatch("the check already fails on the base, without this patch: " + text.Line(ran.Command, 200))
		}
	}
	return nil
}

// runCheck also returns the exceptions that a failure seems to call for.
func (j *job) runCheck(ctx context.Context, c check.Check, log string, installing bool) (record.Check, []string, error) {
	policy := forChecks(j.core.policyIn(j.site, j.copy), j.settings)
	policy.Sub, policy.Loopback = ".", policy.Loopback && !installing
	box, err := sandbox.New(j.enforcer, policy)
	if err != nil {
		return record.Check{}, nil, err
	}
	defer box.Close()
	dir := filepath.Join(j.result.Bundle, "checks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return record.Check{}, nil, err
	}
	typed := c.Command
	c.Command = box.Rewrite(typed)
	ran, err := check.Run(ctx, box, c, filepath.Join(dir, log), time.Duration(min(j.settings.Checks.Timeout, j.settings.Timeout)))
	ran.Command, ran.Setup = typed, installing
	if err != nil || ran.Passed {
		return ran, nil, err
	}
	hints, err := j.remedies(box, ran.Excerpt)
	return ran, hints, err
}

// remedies names what a failed check was denied, and the ignored files that it seems to need.
func (j *job) remedies(box *sandbox.Box, output string) ([]string, error) {
	hints := box.Explain(output)
	missed, err := j.copy.Missed(output)
	if len(missed) > 0 {
		// The box names the one file that was asked for, where a whole folder of build output is missing.
		hints = slices.DeleteFunc(hints, func(hint string) bool { return strings.Contains(hint, " with --include ") })
	}
	for _, name := range missed[:min(len(missed), 3)] {
		typed, _ := filepath.Rel(j.project.Sub, name) // both are relative to the root
		hints = append(hints, text.Name(name)+" is ignored, so it is not in the workspace: have the check build it, "+
			"or bring your copy, which no patch updates, with --include "+text.Name(text.ShellWord(typed)))
	}
	return hints, err
}
