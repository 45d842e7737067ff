package verify

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// The base pass installs and builds nothing, so it cannot show whether a step that fails with the patch ever worked.
// This file tries such a step on the base, before the patch is blamed for it.

// baseSetupDir is the folder among the bundle's checks that gets the output of those tries.
const baseSetupDir = "base-setup"

// excuseSetup returns the outcome of the patched pass, once a step that stopped it has been tried on the base.
// A build that fails there too is left out, and the pass runs again. Without an install no check can run, so that is only marked.
func (q *inquiry) excuseSetup(ctx context.Context, ran outcome) (outcome, error) {
	for ran.failedStep.Command != "" && len(ran.stoppedBy.DeniedHosts) == 0 {
		failed := ran.failedStep
		failsOnBase, err := q.failsOnBase(ctx, failed)
		if err != nil || !failsOnBase {
			return ran, err
		}
		command := text.Line(failed.Command, 200)
		if !failed.isBuild {
			ran.setup[len(ran.setup)-1].FailsOnBase = true
			q.Warnings = append(q.Warnings, "the install already fails on the base, without this patch: "+command)
			return ran, nil
		}
		q.Warnings = append(q.Warnings, "the build already fails on the base, without this patch, so it is left out: "+command)
		q.brokenBuilds = append(q.brokenBuilds, failed.Check)
		// The early passes have that build among their steps.
		q.run.dropEarly()
		again := q.patchedPass()
		again.ready = false
		ran, err = q.runPatchedHere(ctx, again)
		if err != nil {
			return ran, err
		}
	}
	return ran, nil
}

// failsOnBase reports whether the base has a set-up step too, and that fails there. One that the patch brings is the patch's.
func (q *inquiry) failsOnBase(ctx context.Context, failed setupStep) (bool, error) {
	if err := reset(ctx, q.Copy, &patch.Patch{}); err != nil {
		return false, err
	}
	steps, _, err := q.setupFor(q.Copy, q.patch)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(steps, failed.isSame) || (!failed.isBuild && q.addsManifest()) {
		return false, nil
	}
	own := &Verifier{Setup: q.Setup}
	own.Bundle = filepath.Join(q.Bundle, record.ChecksDir, baseSetupDir)
	ran, err := own.runPass(ctx, q.Copy, pass{kind: record.BasePass, ready: true, setup: []setupStep{failed}, after: len(q.brokenBuilds)})
	return ran.failedStep.Command != "", err
}

// addsManifest reports whether the patch adds a file that says what to install. The base's install may fail for the lack of it.
func (q *inquiry) addsManifest() bool {
	_, manifests := q.Plan.In(q.Copy.Tree).Setup(q.patch)
	return slices.ContainsFunc(manifests, func(path string) bool {
		change, _ := q.patch.Find(path)
		return change.Old == nil
	})
}

// isBroken reports whether a build is left out, because it already fails on the base.
func (v *Verifier) isBroken(build check.Check) bool {
	return slices.ContainsFunc(v.brokenBuilds, func(broken check.Check) bool { return sameStep(broken, build) })
}
