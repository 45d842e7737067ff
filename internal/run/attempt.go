package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// makePatch has the delegate take a turn, or lays the runs to be combined, and captures the outcome.
// The work is captured however a turn ends. The user's own changes need neither, since the snapshot has stored them.
func (j *job) makePatch(ctx context.Context, a *attempt, brief prompt.Brief) (err error) {
	if j.plan.Proves() {
		a.work = j.newWork(ctx, j.copy.Rewound)
		return nil
	}
	if j.plan.Combines() {
		if err := j.layParts(ctx); err != nil {
			return err
		}
		a.work, err = j.capture(ctx)
		return err
	}
	for {
		// Not even a crash makes a patch of what a role was only allowed to try.
		if j.plan.Role.Access != role.Run {
			if err := j.supervisor.markUnsaved(); err != nil {
				return err
			}
		}
		stopChecking := j.verifier.CheckAhead(ctx, func(ctx context.Context, dir string) (*patch.Patch, error) {
			return j.core.Ledger.PatchSoFar(ctx, j.story.header, dir)
		})
		turnErr := j.takeTurn(ctx, a, brief)
		stopChecking()
		a.work, err = j.capture(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		if j.handOver(ctx, turnErr) || j.replaceDefault(ctx, a, turnErr) {
			brief, err = j.readyFallback(ctx, a.work, brief)
			if err != nil {
				return err
			}
			continue
		}
		steered, err := j.owesTurn(ctx, turnErr)
		if err != nil {
			return err
		}
		if !steered {
			return turnErr
		}
		brief.Stopped = brief.Stopped || a.turn.Worked
		brief.Kept, err = j.readyNextTurn(ctx, a.work, brief.Kept)
		if err != nil {
			return err
		}
	}
}

func (j *job) takeTurn(ctx context.Context, a *attempt, brief prompt.Brief) error {
	if err := j.takeDirections(); err != nil {
		return err
	}
	repair := j.story.repairs()
	event := record.Event{Kind: record.StageEvent, Stage: record.Turn, Text: j.plan.Engine.Name()}
	if repair > 0 {
		event = record.Event{Kind: record.StageEvent, Stage: record.Repair, Text: event.Text, Count: repair, Total: j.plan.Repairs}
	}
	j.supervisor.emit(event)

	// An agent that was killed may not have saved even the task.
	earlier := j.story.earlier
	unsure := repair == 0 && earlier != nil && earlier.Status == record.Interrupted && j.plan.Request.Task == ""
	brief.Resumed = j.delegate.Options().Conversation != "" && !unsure

	if err := j.withholdHooks(); err != nil {
		return err
	}
	stop := j.releaseMemoryAfter(time.Second)
	defer stop()
	taken, err := j.steerable(ctx, brief)
	a.turn = taken.After(a.turn)
	a.evidence.Agent = a.turn.Evidence(j.plan.Policy.Markers)
	return err
}

// inspect gathers the evidence that needs no check: what the patch reaches, what is left undone, and what the role reported.
func (j *job) inspect(ctx context.Context, a *attempt) (err error) {
	policy := j.plan.Policy
	changed := a.work.delivered.Paths()
	found := verdict.Work{Changed: len(changed) > 0, Altered: a.work.altered}
	for _, piece := range a.work.kept {
		found.Elsewhere = append(found.Elsewhere, piece.Label())
	}
	if policy.ReadOnly {
		found.OutOfScope = slices.Concat(changed, a.work.ignored)
	} else {
		found.OutOfScope = outside(changed, append([]scope.Scope{j.plan.Scope}, j.plan.Role.Scopes...))
		found.Unresolved = withMarkers(a.work.patch, j.story.carried.clashes)
	}
	if policy.NoCommits && !policy.ReadOnly {
		found.Commits, err = j.verifier.Commits(ctx)
		if err != nil {
			return err
		}
	}
	a.evidence.Work = found

	if !policy.ReadOnly && j.plan.Request.Task != "" && j.story.carried.isAllOf(a.work.patch) {
		a.warnings = append(a.warnings, "the delegate changed nothing in this turn: the patch is only the earlier work")
	}
	if policy.WantsChange && !policy.AllowEmpty && !found.Changed && len(a.work.ignored) > 0 && len(a.work.kept) == 0 {
		a.warnings = append(a.warnings, "it wrote only ignored files or dependencies, which no patch holds: "+text.List(a.work.ignored, 5))
	}
	if policy.Report != "" {
		a.report = j.readReport(a)
		a.evidence.Report = verdict.Report{Given: a.report.Verdict != "", Unclear: a.report.Verdict == role.Unclear, Against: a.report.Against()}
	}
	return nil
}

// readReport reads the role's verdict and findings, and makes their paths relative to the project.
func (j *job) readReport(a *attempt) role.Report {
	report := j.plan.Role.Verdict.Read(a.turn.Answer, a.turn.Sent)
	for i := range report.Findings {
		for _, root := range []string{j.plan.Site.Project.Root, j.copy.Tree} {
			report.Findings[i].File = strings.TrimPrefix(report.Findings[i].File, root+"/")
		}
	}
	return report
}

// verify runs the checks, if there are any.
func (j *job) verify(ctx context.Context, a *attempt) error {
	if j.verifier.Plan.Empty() {
		return nil
	}
	// From here on, a crash keeps the answer as well.
	j.checkpoint()
	stop := j.releaseMemoryAfter(time.Second)
	defer stop()
	found, err := j.verifier.Verify(ctx, a.work.patch)
	a.evidence.Passes = found.Passes
	a.testEdits = found.TestEdits
	a.warnings = append(a.warnings, found.Warnings...)
	return err
}

// outside returns the sorted paths that any of the scopes does not allow.
func outside(paths []string, scopes []scope.Scope) []string {
	var found []string
	for _, s := range scopes {
		found = append(found, s.Outside(paths)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// withMarkers returns those of the paths that still have locum's conflict markers once p is applied.
func withMarkers(p *patch.Patch, paths []string) []string {
	var found []string
	for _, name := range paths {
		change, _ := p.Find(name)
		file, err := p.Open(change.New)
		if err != nil {
			continue
		}
		content, err := text.Read(file, record.TaskLimit)
		file.Close()
		if err == nil && strings.Contains(content, "<<<<<<< "+patch.ConflictLabel) {
			found = append(found, name)
		}
	}
	return found
}
