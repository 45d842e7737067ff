package verdict

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

var (
	writing = Policy{WantsChange: true}
	asking  = Policy{ReadOnly: true}
	worker  = Policy{WantsChange: true, Report: OwnWork}
	judge   = Policy{Report: Judgement, Judges: true}

	changed = Work{Changed: true}
	passing = Passes{Checks: []Checked{{Patched: ran(whole(0))}}}
	failing = Passes{Checks: []Checked{{Patched: ran(whole(1))}}}
	given   = Report{Given: true}
	against = Report{Given: true, Against: "reported FAIL"}
)

func demanding(p Policy, d record.Demands) Policy {
	p.Demands = d
	return p
}

func stopped(kind record.ReasonKind, status record.Status) *Stop {
	return &Stop{Reason: record.Reason{Kind: kind}, Status: status}
}

// outcome is the part of a verdict that the tables compare.
type outcome struct {
	status     record.Status
	reason     record.ReasonKind
	verified   bool
	repairable bool
}

type judgement struct {
	name     string
	policy   Policy
	evidence Evidence
	want     outcome
}

func checkAll(t *testing.T, cases []judgement) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			v := Judge(c.policy, c.evidence)
			got := outcome{status: v.Status, verified: v.Verified, repairable: v.Repairable}
			if len(v.Reasons) > 0 {
				got.reason = v.Reasons[0].Kind
			}
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestWorkThatWasCutShortNeverPasses(t *testing.T) {
	for kind, status := range map[record.ReasonKind]record.Status{
		record.LocumFailed:    record.Error,
		record.OutOfTime:      record.Timeout,
		record.FellSilent:     record.NoOutput,
		record.WasCancelled:   record.Cancelled,
		record.SupervisorDied: record.Interrupted,
		record.NothingToJudge: record.NoChanges,
	} {
		evidence := Evidence{Stop: stopped(kind, ""), Work: changed, Passes: passing}
		checkAll(t, []judgement{{string(kind), writing, evidence, outcome{status: status, reason: kind}}})
	}
}

func TestHowTheTurnEnded(t *testing.T) {
	exited := func(code int) Agent { return Agent{Process: &record.Launch{ExitCode: code}, Identified: true} }
	lingered := Agent{Process: &record.Launch{ExitCode: 143, Stopped: true}, Identified: true}
	wrote := Agent{Writes: []string{"a.go"}}
	cleanExit := demanding(writing, record.Demands{CleanExit: true})
	provenance := demanding(writing, record.Demands{Provenance: true})
	handsOff := demanding(asking, record.Demands{NoWriteAttempts: true})
	ready := outcome{status: record.PatchReady}

	checkAll(t, []judgement{
		{"the engine's own status", writing, Evidence{Stop: stopped(record.AgentFailed, record.QuotaExhausted)},
			outcome{status: record.QuotaExhausted, reason: record.AgentFailed}},
		{"giving up beats a patch", writing, Evidence{Agent: Agent{Marker: "TEST_CONFLICT"}, Work: changed},
			outcome{status: record.TestConflict, reason: record.GaveUp}},
		{"a bad exit after an answer", writing, Evidence{Agent: exited(3), Work: changed}, ready},
		{"a bad exit where a clean one is demanded", cleanExit, Evidence{Agent: exited(3), Work: changed},
			outcome{status: record.Error, reason: record.UncleanExit}},
		{"an agent that lingered and was stopped", cleanExit, Evidence{Agent: lingered, Work: changed}, ready},
		{"a blocked write", asking, Evidence{Agent: wrote}, outcome{status: record.Success}},
		{"a blocked write where none may be tried", handsOff, Evidence{Agent: wrote},
			outcome{status: record.OutOfScope, reason: record.TriedToWrite}},
		{"a denied write where none may be tried", handsOff, Evidence{Agent: wrote, Stop: stopped(record.AgentFailed, record.Denied)},
			outcome{status: record.OutOfScope, reason: record.TriedToWrite}},
		{"provenance shown", provenance, Evidence{Agent: exited(0), Work: changed}, ready},
		{"provenance missing", provenance, Evidence{Agent: Agent{Process: &record.Launch{}}, Work: changed, Passes: passing},
			outcome{status: record.FallbackSuspected, reason: record.NoProvenance}},
		{"conflict markers left", writing, Evidence{Work: Work{Changed: true, Unresolved: []string{"a.go"}}},
			outcome{status: record.Error, reason: record.ConflictMarkers}},
	})
}

func TestWorkAndChecks(t *testing.T) {
	advisory := Policy{WantsChange: true, Advisory: true}
	broken := Passes{Setup: []record.Check{{Command: "npm ci"}}}
	refused := Passes{Setup: []record.Check{{Command: "npm ci", DeniedHosts: []string{"binaries.test"}}}}
	checkAll(t, []judgement{
		{"an install that fails", writing, Evidence{Work: changed, Passes: broken},
			outcome{status: record.ChecksFailed, reason: record.CheckFailed, repairable: true}},
		{"an install that is refused a host", writing, Evidence{Work: changed, Passes: refused},
			outcome{status: record.PatchReady, reason: record.SetupRefused}},
		{"such an install where a pass is demanded", demanding(writing, record.Demands{MustVerify: true}), Evidence{Work: changed, Passes: refused},
			outcome{status: record.ChecksFailed, reason: record.SetupRefused}},
		{"a patch that passes", writing, Evidence{Work: changed, Passes: passing}, outcome{status: record.PatchReady, verified: true}},
		{"a patch without checks", writing, Evidence{Work: changed}, outcome{status: record.PatchReady}},
		{"a patch that fails", writing, Evidence{Work: changed, Passes: failing},
			outcome{status: record.ChecksFailed, reason: record.CheckFailed, repairable: true}},
		{"a question that fails its check", asking, Evidence{Passes: failing}, outcome{status: record.ChecksFailed, reason: record.CheckFailed}},
		{"an optional check that fails", advisory, Evidence{Work: changed, Passes: failing},
			outcome{status: record.PatchReady, reason: record.OptionalCheckFailed}},
		{"a required check that is missing", demanding(writing, record.Demands{MustVerify: true}), Evidence{Work: changed},
			outcome{status: record.ChecksFailed, reason: record.CheckRequired}},
		{"a commit is not sent for repair", writing, Evidence{Work: Work{Changed: true, Commits: []string{"abc"}}},
			outcome{status: record.ChecksFailed, reason: record.Committed}},
		{"a path out of scope", writing, Evidence{Work: Work{Changed: true, OutOfScope: []string{"a.go"}}, Passes: passing},
			outcome{status: record.OutOfScope, reason: record.LeftScope}},
		{"no change", writing, Evidence{}, outcome{status: record.NoChanges, reason: record.ChangedNothing}},
		{"no change where none is needed", demanding(writing, record.Demands{AllowEmpty: true}), Evidence{}, outcome{status: record.Success}},
	})
}

func TestReportsAndReviews(t *testing.T) {
	script := Policy{WantsChange: true, Report: OwnWork, Scripted: true}
	rejected := outcome{status: record.Rejected, reason: record.FoundAgainst}
	checkAll(t, []judgement{
		{"a worker is done", worker, Evidence{Work: changed, Report: given}, outcome{status: record.PatchReady}},
		{"a silent worker", worker, Evidence{Work: changed}, outcome{status: record.NoOutput, reason: record.NoVerdict}},
		{"a silent worker whose checks pass", worker, Evidence{Work: changed, Passes: passing}, outcome{status: record.PatchReady, verified: true}},
		{"a silent script", script, Evidence{Work: changed}, outcome{status: record.PatchReady}},
		{"a worker admits failure", worker, Evidence{Work: changed, Passes: passing, Report: against}, rejected},
		{"a worker's word does not save failed checks", worker, Evidence{Work: changed, Passes: failing, Report: given},
			outcome{status: record.ChecksFailed, reason: record.CheckFailed, repairable: true}},
		{"a judge passes", judge, Evidence{Report: given}, outcome{status: record.Success}},
		{"a silent judge whose checks pass", judge, Evidence{Passes: passing}, outcome{status: record.NoOutput, reason: record.NoVerdict}},
		{"a judge hedges", judge, Evidence{Report: Report{Given: true, Unclear: true}}, outcome{status: record.NoOutput, reason: record.UnclearVerdict}},
		{"a judge's finding beats failed checks", judge, Evidence{Passes: failing, Report: against}, rejected},
		{"a judge altered the work", judge, Evidence{Work: Work{Altered: []string{"a.go"}}, Report: given},
			outcome{status: record.OutOfScope, reason: record.AlteredJudgedWork}},
		{"no plan", Policy{ReadOnly: true, Report: TeamPlan}, Evidence{}, outcome{status: record.NoOutput, reason: record.NoPlan}},
		{"a review passes", Policy{}, Evidence{Work: changed, Passes: passing, Review: &record.Result{Status: record.Success}},
			outcome{status: record.PatchReady, verified: true}},
		{"a review rejects", Policy{}, Evidence{Work: changed, Passes: passing, Review: &record.Result{Status: record.Rejected}},
			outcome{status: record.Rejected, reason: record.ReviewFailed}},
	})
}

func TestChecksRunOnlyWhileTheyCanChangeTheVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		evidence Evidence
		want     bool
	}{
		"a patch":      {Evidence{Work: changed}, true},
		"no patch":     {Evidence{}, false},
		"out of scope": {Evidence{Work: Work{Changed: true, OutOfScope: []string{"a.go"}}}, false},
		"given up":     {Evidence{Work: changed, Agent: Agent{Marker: "PLAN_GAP"}}, false},
	} {
		if got := WorthChecking(writing, c.evidence); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
