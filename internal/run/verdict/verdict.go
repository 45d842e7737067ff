// Package verdict is locum's only judge. It is pure: a policy and the evidence give a status, its reasons,
// and whether a repair could help.
package verdict

import (
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Verdict is how an attempt ended.
type Verdict struct {
	Status record.Status
	// Verified is true when the checks have shown that the patch works.
	Verified bool
	// Reasons say why the status is not better, the gravest first.
	Reasons []record.Reason
	// Tests is nil when no check gave per-test results.
	Tests *record.Tests
	// Repairable is true when handing the failure back to the delegate could mend it.
	Repairable bool
}

// Judge gives an attempt its verdict. A later step can make the verdict of an earlier one worse, but never better.
func Judge(p Policy, e Evidence) Verdict {
	if v, failed := judgeTurn(p, e); failed {
		return v
	}
	v, failed := judgeWork(p, e.Work)
	if !failed {
		v = judgeParts(p, e, judgeChecks(p, e))
	}
	v = judgeReport(p, e, v)
	if !v.Status.BrokeNothing() {
		return v
	}
	if p.Provenance && !e.Agent.Genuine(true) {
		return v.overrule(record.FallbackSuspected, record.Reason{Kind: record.NoProvenance})
	}
	if e.Review != nil && !e.Review.Status.Passed() {
		return v.overrule(e.Review.Status, reviewFailed(*e.Review))
	}
	return v
}

// overrule fails a verdict for a graver reason, and keeps what the checks showed.
func (v Verdict) overrule(status record.Status, reason record.Reason) Verdict {
	return Verdict{Status: status, Reasons: append([]record.Reason{reason}, v.Reasons...), Tests: v.Tests}
}

// WorthChecking reports whether running the checks could still change the verdict.
func WorthChecking(p Policy, e Evidence) bool {
	_, turnFailed := judgeTurn(p, e)
	_, workFailed := judgeWork(p, e.Work)
	return !turnFailed && !workFailed
}

func fail(status record.Status, reason record.Reason) Verdict {
	return Verdict{Status: status, Reasons: []record.Reason{reason}}
}

// judgeTurn fails an attempt whose delegate did not see its turn through.
func judgeTurn(p Policy, e Evidence) (v Verdict, failed bool) {
	agent := e.Agent
	triedToWrite := p.ReadOnly && p.NoWriteAttempts && len(agent.Writes) > 0
	wrote := fail(record.OutOfScope, record.Reason{Kind: record.TriedToWrite, Names: agent.Writes})
	exitedBadly := agent.Process != nil && !agent.Process.Stopped && agent.Process.ExitCode != 0

	switch {
	case e.Stop != nil && e.Stop.Status == record.Denied && triedToWrite:
		return wrote, true
	case e.Stop != nil:
		return fail(stopStatus(*e.Stop), e.Stop.Reason), true
	case p.CleanExit && exitedBadly:
		code := strconv.Itoa(agent.Process.ExitCode)
		return fail(record.Error, record.Reason{Kind: record.UncleanExit, Detail: code}), true
	case agent.Marker != "":
		// Each marker is the name of a status, in capitals.
		status := record.Status(strings.ToLower(agent.Marker))
		return fail(status, record.Reason{Kind: record.GaveUp, Names: []string{agent.Marker}, Detail: agent.MarkerReason}), true
	case triedToWrite:
		return wrote, true
	case len(e.Work.Unresolved) > 0:
		return fail(record.Error, record.Reason{Kind: record.ConflictMarkers, Names: e.Work.Unresolved}), true
	}
	return Verdict{}, false
}

func stopStatus(s Stop) record.Status {
	switch s.Kind {
	case record.AgentFailed:
		return s.Status
	case record.OutOfTime:
		return record.Timeout
	case record.FellSilent:
		return record.NoOutput
	case record.WasCancelled:
		return record.Cancelled
	case record.SupervisorDied:
		return record.Interrupted
	case record.NothingToJudge, record.NothingToProve:
		return record.NoChanges
	default:
		return record.Error
	}
}

// judgeWork fails work that no check could save. None of it is sent for repair, since a second turn would only hide it.
func judgeWork(p Policy, w Work) (v Verdict, failed bool) {
	switch {
	case len(w.Commits) > 0:
		return fail(record.ChecksFailed, record.Reason{Kind: record.Committed, Names: w.Commits}), true
	case len(w.OutOfScope) > 0:
		return fail(record.OutOfScope, record.Reason{Kind: record.LeftScope, Names: w.OutOfScope}), true
	case !w.Changed && p.WantsChange && !p.AllowEmpty:
		return fail(record.NoChanges, record.Reason{Kind: record.ChangedNothing, Names: w.Elsewhere}), true
	}
	return Verdict{}, false
}

// judgeReport lets a role's report fail a run. No report makes a failed run pass.
func judgeReport(p Policy, e Evidence, v Verdict) Verdict {
	if p.Report == "" {
		return v
	}
	// A judge's own finding says more than the failed checks that it was asked about.
	heard := v.Status.BrokeNothing() || (v.Status == record.ChecksFailed && p.Judges)
	// A worker's status comes from its checks where they decide it, and a script says that it is done by exiting with 0.
	implied := p.Report == OwnWork && (v.Verified || p.Scripted || !v.Status.Passed())

	switch report := e.Report; {
	case report.Against != "" && heard:
		return v.overrule(record.Rejected, record.Reason{Kind: record.FoundAgainst, Detail: report.Against})
	case !v.Status.BrokeNothing():
		return v
	case len(e.Work.Altered) > 0:
		return v.overrule(record.OutOfScope, record.Reason{Kind: record.AlteredJudgedWork, Names: e.Work.Altered})
	case report.Unclear:
		return v.overrule(record.NoOutput, record.Reason{Kind: record.UnclearVerdict})
	case !report.Given && p.Report == TeamPlan:
		return v.overrule(record.NoOutput, record.Reason{Kind: record.NoPlan})
	case !report.Given && !implied:
		return v.overrule(record.NoOutput, record.Reason{Kind: record.NoVerdict})
	}
	return v
}

func reviewFailed(review record.Result) record.Reason {
	reason := record.Reason{Kind: record.ReviewFailed, Names: []string{review.ID}}
	if review.Error != nil {
		reason.Detail = *review.Error
	}
	return reason
}
