// Package record holds the plain data of a run: what was asked, what happened and how it ended.
// It imports nothing of locum's, so every layer can share it.
package record

// Status says how far a run has come, or how it ended.
type Status string

// The statuses of a run. docs/commands.md gives the meaning of each.
const (
	Queued  Status = "queued"
	Running Status = "running"

	PatchReady Status = "patch_ready"
	Success    Status = "success"

	// NeedsReview is for a pass that depends on what the patch did to the tests.
	NeedsReview Status = "needs_review"
	// NoRegressions is for a patch that breaks nothing, beside a test that still fails.
	NoRegressions Status = "no_regressions"

	NoChanges    Status = "no_changes"
	ChecksFailed Status = "checks_failed"
	OutOfScope   Status = "out_of_scope_mutation"
	Rejected     Status = "rejected"

	PlanGap      Status = "plan_gap"
	TestConflict Status = "test_conflict"
	PathMissing  Status = "path_missing"
	// FallbackSuspected is given only to a run that demands provenance, or that listens for this marker.
	FallbackSuspected Status = "fallback_suspected"

	Denied         Status = "denied"
	AuthRequired   Status = "auth_required"
	QuotaExhausted Status = "quota_exhausted"
	Timeout        Status = "timeout"
	NoOutput       Status = "no_output"
	Cancelled      Status = "cancelled"
	Interrupted    Status = "interrupted"
	Error          Status = "error"
)

// Statuses returns every status.
func Statuses() []Status {
	return []Status{
		Queued, Running, PatchReady, Success, NeedsReview, NoRegressions,
		NoChanges, ChecksFailed, OutOfScope, Rejected, PlanGap, TestConflict, PathMissing, FallbackSuspected,
		Denied, AuthRequired, QuotaExhausted, Timeout, NoOutput, Cancelled, Interrupted, Error,
	}
}

// Live reports whether the run is not over yet.
func (s Status) Live() bool { return s == Queued || s == Running }

// Passed reports whether the run ended well.
func (s Status) Passed() bool { return s == PatchReady || s == Success }

// BrokeNothing reports whether the run ended with work that others may build on, even if it did not quite pass.
func (s Status) BrokeNothing() bool { return s.Passed() || s == NeedsReview || s == NoRegressions }
