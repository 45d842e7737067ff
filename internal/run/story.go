package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/plan"
	"github.com/locum/locum/internal/run/turn"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/run/wording"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// story is what has happened in a run so far. Stages add to it, and the result is derived from it.
type story struct {
	// header is what was known when the run was published.
	header record.Result
	// earlier is the run that this one continues, or nil.
	earlier *record.Result
	queued  bool

	workspace, baseCommit, baseFingerprint string
	// judged are the sorted paths of the work that a judge was shown.
	judged  []string
	carried carried
	// steers are the directions that the delegate has been given, oldest first.
	steers []string
	// handovers are the engines that have given way to a fallback, oldest first.
	handovers []record.Handover
	// attempts are oldest first. Each after the first is a repair.
	attempts []*attempt
	// partReasons are those of the tasks that a team's patch combines.
	partReasons []record.Reason
	// review is the run that reviewed a combined patch, or nil.
	review *record.Result
	// warnings hold for the whole run. Those about one patch are in its attempt.
	warnings []string
}

// attempt is one try at the task. Its stages fill it in, in the order of its fields.
type attempt struct {
	// turn is zero in a run without a delegate.
	turn turn.Result
	// work is nil until it has been captured.
	work      *work
	report    role.Report
	evidence  verdict.Evidence
	testEdits verify.TestEdits
	verdict   verdict.Verdict
	// warnings are about this attempt's patch, so a repair leaves them behind.
	warnings []string
}

// newHeader returns what is known about a run from its plan alone.
func newHeader(p plan.Plan) record.Result {
	request := p.Request
	r := record.Result{
		Status: record.Running, Engine: record.NoEngine, Role: p.Role.Name, Agent: request.Agent, Title: title(p),
		Confinement: string(p.Site.Enforcer), Project: p.Site.Project.Root, Dir: request.Dir, Started: time.Now().UTC(),
		AnswerOnly: p.Delegates() && !p.Policy.WantsChange, Hidden: request.Hidden, Labels: request.Labels,
		MergeBase: request.MergeBase, Group: request.Group,
	}
	if p.Delegates() {
		r.Engine = p.Engine.Name()
	}
	if p.Earlier != nil {
		r.Continues = p.Earlier.ID
		r.Thread = p.Earlier.Thread
	}
	r.Warn(request.Warnings...)
	if p.Site.Unconfined() {
		r.Warn("confinement is off: nothing kept this run from your files")
	}
	return r
}

// title says on one line what a run is for.
func title(p plan.Plan) string {
	task := text.Line(p.Request.Task, 200)
	switch {
	case task != "":
		return task
	case p.Earlier != nil:
		return p.Earlier.Title
	case p.Proves():
		return "prove your changes against " + text.Line(p.Request.Against, 100)
	case p.Request.Recheck:
		return "check " + p.Request.Combine[0] + " on your files as they are now"
	case len(p.Request.Part) > 0:
		return "check a part of " + p.Request.Combine[0]
	case p.Combines():
		return "combine " + text.List(p.Request.Combine, 10)
	case p.Role.Judges():
		return "judge " + cmp.Or(text.List(p.Request.On, 10), "your changes")
	default:
		return text.Line(p.Request.Command, 200)
	}
}

func (s *story) warn(warnings ...string) { s.warnings = append(s.warnings, warnings...) }

func (s *story) newAttempt() *attempt {
	a := &attempt{}
	s.attempts = append(s.attempts, a)
	return a
}

// repairs counts the attempts after the first.
func (s *story) repairs() int { return max(len(s.attempts)-1, 0) }

// latest returns the newest attempt, or an empty one before the first.
func (s *story) latest() *attempt {
	if len(s.attempts) == 0 {
		return &attempt{}
	}
	return s.attempts[len(s.attempts)-1]
}

// work returns the newest work that the bundle holds, or nil.
func (s *story) work() *work {
	for _, a := range slices.Backward(s.attempts) {
		if a.work != nil {
			return a.work
		}
	}
	return s.carried.work
}

// evidence is what the run's verdict rests on.
func (s *story) evidence() verdict.Evidence {
	evidence := s.latest().evidence
	evidence.PartReasons = s.partReasons
	evidence.Review = s.review
	return evidence
}

// result derives the live result from the story. The options name the model and the conversation.
func (s *story) result(agent engine.Options) record.Result {
	r := s.header
	if s.queued {
		r.Status = record.Queued
	}
	r.Workspace = s.workspace
	r.BaseCommit = s.baseCommit
	r.BaseFingerprint = s.baseFingerprint
	r.Carries = s.carried.from
	r.Inherited = s.carried.paths
	r.Clashes = s.carried.clashes
	r.Warnings = slices.Clone(r.Warnings)
	r.Warn(s.warnings...)
	r = s.withTurns(r, agent)
	if w := s.work(); w != nil {
		r = ledger.WithPatch(r, w.delivered)
		r.Kept = w.kept
		r.Reinstall = w.reinstall
		r.Warn(w.warnings...)
	}

	latest := s.latest()
	r.Checks = latest.evidence.Passes.Shown()
	r.Passes = latest.evidence.Passes.Others()
	r.SpecialCases = latest.evidence.Passes.SpecialCases
	r.TestEdits = latest.testEdits.Paths
	r.TestDiff = latest.testEdits.Diff
	r.OutOfScope = latest.evidence.Work.OutOfScope
	r.Commits = latest.evidence.Work.Commits
	r.Verdict = latest.report.Verdict
	r.Findings = latest.report.Findings
	r.Warn(latest.warnings...)
	if w := s.work(); w != nil && len(w.deletedTests) > 0 && !namesEveryTest(r.Checks) {
		r.Warn("the patch deletes tests: " + text.List(w.deletedTests, 10))
	}
	r = s.withDeniedHosts(r)
	for _, a := range s.attempts[:s.repairs()] {
		r.Repairs = append(r.Repairs, a.evidence.Passes.Shown())
	}
	if s.review != nil {
		r.Review = s.review.ID
		r.Verdict = s.review.Verdict
		r.Findings = s.review.Findings
		r.Warn(s.review.Warnings...)
	}
	return r
}

// namesEveryTest reports whether checks ran and all gave per-test results, so that the verdict has seen any test that is gone.
func namesEveryTest(checks []record.Check) bool {
	judgedWhole := func(c record.Check) bool { return !c.Setup && c.JudgedWhole() }
	return len(checks) > 0 && !slices.ContainsFunc(checks, judgedWhole)
}

// withTurns adds what the delegate's turns said. The answer is the last one's, and what they spent adds up.
func (s *story) withTurns(r record.Result, agent engine.Options) record.Result {
	if r.Engine == record.NoEngine {
		return r
	}
	r.Model = agent.Model
	r.Effort = agent.Effort
	r.Conversation = agent.Conversation
	r.Attempts = len(s.attempts)
	r.Steers = s.steers
	r.Handovers = s.handovers
	for _, a := range s.attempts {
		r.Model = cmp.Or(r.Model, a.turn.Model)
		// A repair whose agent never started leaves the earlier answer standing.
		if a.turn.Process != nil || r.Answer == "" {
			r.Answer = a.turn.Answer
		}
		r.ExitCode = a.turn.ExitCode
		r.DeniedActions = a.turn.DeniedActions
		r.Usage = r.Usage.Plus(a.turn.Usage)
		r.Subagents = slices.Concat(r.Subagents, a.turn.Subagents)
		r.Warn(a.turn.Warnings...)
	}
	return r
}

// withDeniedHosts adds the hosts that any turn, or the result's own set-up and checks, were refused.
func (s *story) withDeniedHosts(r record.Result) record.Result {
	for _, a := range s.attempts {
		r.DeniedHosts = lists.Union(r.DeniedHosts, a.turn.DeniedHosts)
	}
	for _, c := range r.Checks {
		r.DeniedHosts = lists.Union(r.DeniedHosts, c.DeniedHosts)
	}
	if len(r.DeniedHosts) > 0 {
		r.Warn(wording.DeniedHosts(r.DeniedHosts))
	}
	return r
}
