package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/launch"
)

// readyGit stages or commits the tree in the workspace's private repository, if the checks are written for that.
func (v *Verifier) readyGit(ctx context.Context, w confine.Workspace) error {
	line := v.Plan.GitLine()
	if line == "" {
		return nil
	}
	box, err := v.Site.Open(v.Site.ForCheck(w))
	if err != nil {
		return err
	}
	defer box.Close()
	// git fails if there is nothing to commit. What else goes wrong shows in the check that needed it.
	if _, err := launch.Run(ctx, box, launch.Shell(line)); err != nil {
		return fmt.Errorf("stage the files for the checks: %w", err)
	}
	return nil
}

// setupStep installs or builds what a patch leaves out of date.
type setupStep struct {
	check.Check
	isBuild bool
}

func (s setupStep) isSame(other setupStep) bool { return sameStep(s.Check, other.Check) }

func sameStep(a, b check.Check) bool { return a.Command == b.Command && a.Dir == b.Dir }

// setupFor returns the steps that make again what p leaves out of date, and the build output among that.
// The tree must be freshly reset: only then is a lockfile sure to be the project's, and not an ignored leftover.
func (v *Verifier) setupFor(c *snapshot.Copy, p *patch.Patch) ([]setupStep, []check.Built, error) {
	if p == nil {
		return nil, nil, nil
	}
	plan := v.Plan.In(c.Tree)
	installs, _ := plan.Setup(p)
	var steps []setupStep
	for _, install := range installs {
		steps = append(steps, setupStep{Check: install})
	}
	included, err := c.Included()
	if err != nil {
		return nil, nil, fmt.Errorf("list the included files: %w", err)
	}
	built := plan.Built(p, included)
	for _, b := range built {
		build := setupStep{Check: b.Remake, isBuild: true}
		if build.Command != "" && !v.isBroken(b.Remake) && !slices.ContainsFunc(steps, build.isSame) {
			steps = append(steps, build)
		}
	}
	return steps, built, nil
}

// staleFiles returns the changed files of which the checks, now over, saw only an older install or build.
func (v *Verifier) staleFiles(c *snapshot.Copy, p *patch.Patch, built []check.Built) []verdict.Unchecked {
	if p == nil {
		return nil
	}
	found := v.Plan.In(c.Tree).NotInstalled(p)
	for _, b := range built {
		if v.isBroken(b.Remake) {
			found = append(found, b.Unbuilt()...)
		} else {
			found = append(found, b.Stale()...)
		}
	}
	var stale []verdict.Unchecked
	for _, u := range found {
		stale = append(stale, verdict.Unchecked{Name: u.File, Cause: u.Cause})
	}
	return stale
}

// runCheck runs a check. If that fails for want of a download, it fetches what is missing and runs the check again.
// A fetch that was refused a host, and so did not help, stops a patch's pass as a failed install does.
func (v *Verifier) runCheck(ctx context.Context, c *snapshot.Copy, s step, into *outcome) (record.Trial, error) {
	before := *into
	trial, err := v.runStep(ctx, c, s, into)
	fetch, lacks := v.fetchFor(s, trial)
	if err != nil || !lacks {
		return trial, err
	}

	// What the first try and the fetch seemed to lack says nothing about the try that counts.
	into.hints = before.hints
	into.withheld = before.withheld
	fetched, err := v.runStep(ctx, c, fetch, &outcome{})
	if err != nil {
		return trial, err
	}
	trial, err = v.runStep(ctx, c, s, into)
	_, stillLacks := v.fetchFor(s, trial)
	switch {
	case fetched.Check.Passed:
		into.setup = append(into.setup, fetched.Check)
	case stillLacks && len(fetched.Check.DeniedHosts) > 0 && s.pass.patch != nil:
		into.setup = append(into.setup, fetched.Check)
		into.stoppedBy = fetched.Check
	}
	return trial, err
}

// fetchFor returns the step that downloads what a trial of s lacked, if it lacked anything.
func (v *Verifier) fetchFor(s step, trial record.Trial) (step, bool) {
	fetch, lacks := v.Plan.In(s.workspace.Tree).Fetch(s.Check, trial)
	s.Check = fetch
	s.setup = true
	s.fetch = true
	return s, lacks
}
