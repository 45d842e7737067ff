package record

import (
	"slices"
	"time"
)

// Schema names the format of Result. Fields may be added; none changes its meaning.
const Schema = "locum.run.v1"

// The names that stand in a result's Engine where no agent worked.
const (
	// CommandEngine runs a shell line as the delegate.
	CommandEngine = "command"
	// NoEngine is in a run that only combines patches, or proves the user's own changes.
	NoEngine = "none"
)

// Result is the state of one run: the bundle's result.json and the output of --json.
type Result struct {
	Schema string `json:"schema"`
	ID     string `json:"id"`
	Status Status `json:"status"`
	Engine string `json:"engine"`
	Model  string `json:"model"`
	Role   string `json:"role"`
	Answer string `json:"answer"`
	// ChangedPaths are sorted and relative to Project. A rename gives both names.
	ChangedPaths []string `json:"changed_paths"`
	// Patch is the path of the patch file, or nil when nothing changed.
	Patch *string `json:"patch"`
	// Verified is true when the checks have shown that the patch works, and the user's own tests hold on it.
	Verified bool    `json:"verified"`
	Checks   []Check `json:"checks"`
	// Tests is nil when no check gave per-test results.
	Tests       *Tests   `json:"tests"`
	Usage       Usage    `json:"usage"`
	Confinement string   `json:"confinement"`
	Branch      *string  `json:"branch"`
	Bundle      string   `json:"bundle"`
	Warnings    []string `json:"warnings"`
	Error       *string  `json:"error"`
	// Reasons are the causes of the status. Error words the first, if the run did not pass.
	Reasons []Reason `json:"reasons,omitempty"`

	// Name stands for the id within its project. Runs of the first release have none, nor have hidden ones unless they were given one.
	Name string `json:"name,omitempty"`
	// Title is the start of the task, on one line.
	Title   string    `json:"title"`
	Project string    `json:"project"`
	Dir     string    `json:"dir"`
	Started time.Time `json:"started_at"`
	Ended   time.Time `json:"ended_at,omitzero"`
	// BaseCommit is the project's HEAD at the snapshot, if it had one.
	BaseCommit string `json:"base_commit,omitempty"`
	// BaseFingerprint identifies the files that the checks ran on, without the patch. It is empty if there were no checks.
	BaseFingerprint string     `json:"base_fingerprint,omitempty"`
	Files           []FileStat `json:"files,omitempty"`
	OutOfScope      []string   `json:"out_of_scope,omitempty"`
	// Pins are the submodules that the patch moves. Their changed files are in the patch too.
	Pins []Pin `json:"pins,omitempty"`
	// Kept is the delegate's work that is not in the patch. A continued run gets it back.
	Kept []Kept `json:"kept,omitempty"`
	// Commits are those that the delegate made although the request forbade it.
	Commits []string `json:"commits,omitempty"`
	// Passes are all the other times that a check ran for this patch: on other trees, or again.
	Passes []Check `json:"passes,omitempty"`
	// TestEdits are the changed paths that hold test edits, and TestDiff is the path of a diff of just those edits.
	TestEdits []string `json:"test_edits,omitempty"`
	TestDiff  string   `json:"test_diff,omitempty"`
	// SpecialCases are the places where new code seems to be written for the tests.
	SpecialCases []SpecialCase `json:"special_cases,omitempty"`
	// Repairs holds the checks of each earlier attempt, oldest first. Its logs and patch are in the bundle's attempts folder.
	Repairs [][]Check `json:"repairs,omitempty"`
	// Reinstall lists changed manifests and lockfiles: after apply, the user installs dependencies again.
	Reinstall []string `json:"reinstall,omitempty"`

	Effort       string `json:"effort,omitempty"`
	Agent        string `json:"agent,omitempty"`
	Conversation string `json:"conversation_id,omitempty"`
	// Continues is the run that this one carries on; Thread is the first run of that chain.
	Continues string `json:"continues,omitempty"`
	Thread    string `json:"thread,omitempty"`
	// Carries is the earlier run whose patch this one started from. Inherited are the paths that this wrote,
	// and Clashes those of them in which the user's edits were in the way.
	Carries   string   `json:"carries,omitempty"`
	Inherited []string `json:"inherited,omitempty"`
	Clashes   []string `json:"clashes,omitempty"`
	// MergeBase is set in a run that proves the user's own changes. It is the commit that they were judged against.
	MergeBase string `json:"merge_base,omitempty"`
	// AnswerOnly is true for a run that is to give an answer, and no patch.
	AnswerOnly bool `json:"answer_only,omitempty"`
	// Workspace names the slot that the run used.
	Workspace string `json:"workspace,omitempty"`
	// Attempts counts the delegate's turns, repairs included.
	Attempts int `json:"attempts,omitempty"`
	// Steers are the directions that the delegate was given while it worked, oldest first.
	Steers []string `json:"steers,omitempty"`
	// Handovers are the engines that gave way to a fallback, in order. Engine is the last one, and Usage includes theirs.
	Handovers []Handover `json:"handovers,omitempty"`
	// Resources is zero until the run is over, and if it started no process.
	Resources Resources `json:"resources,omitzero"`
	// DeniedHosts are those that the delegate, set-up or checks tried to reach and were refused, as --allow-host takes them.
	DeniedHosts []string `json:"denied_hosts,omitempty"`
	// ExitCode is that of the delegate's last process, if one started and ended.
	ExitCode      *int      `json:"delegate_exit_code,omitempty"`
	DeniedActions []string  `json:"denied_actions,omitempty"`
	Subagents     []string  `json:"subagents,omitempty"`
	QuotaResets   time.Time `json:"quota_resets_at,omitzero"`

	// Verdict and Findings are what a role reported.
	Verdict  string    `json:"verdict,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Review is the run that they came from, if this one only combines patches.
	Review string `json:"review,omitempty"`
	// Conflicts are the paths in which the patches that the run was to start from, or to combine, clash.
	Conflicts []string `json:"conflicts,omitempty"`

	// Uncommitted lists the user's own uncommitted changes that Branch holds too.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Recheck is the run that checked the patch again for --apply, because the project had changed meanwhile.
	Recheck string `json:"recheck,omitempty"`
	// Applied comes from the project's log of applies. A sealed result has it only if the run applied its own patch.
	Applied time.Time `json:"applied_at,omitzero"`
	// Phase says how far a live run has come.
	Phase Phase `json:"phase,omitempty"`
	// Activity is a live run's latest event.
	Activity string `json:"activity,omitempty"`
	Hidden   bool   `json:"hidden,omitempty"`
	// Group is the id of the race or team that the run belongs to. Lead is set in the hidden run that has that id.
	Group  string            `json:"group,omitempty"`
	Lead   *Lead             `json:"lead,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Usage counts the tokens of one run. Input excludes cache reads; output includes thinking.
type Usage struct {
	InputTokens     int64 `json:"input_tokens"`
	OutputTokens    int64 `json:"output_tokens"`
	CacheReadTokens int64 `json:"cache_read_tokens"`
	ThinkingTokens  int64 `json:"thinking_tokens,omitempty"`
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		InputTokens:     u.InputTokens + v.InputTokens,
		OutputTokens:    u.OutputTokens + v.OutputTokens,
		CacheReadTokens: u.CacheReadTokens + v.CacheReadTokens,
		ThinkingTokens:  u.ThinkingTokens + v.ThinkingTokens,
	}
}

// FileStat is one row of a diffstat.
type FileStat struct {
	Path string `json:"path"`
	// Change is "added", "modified" or "deleted".
	Change  string `json:"change"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	// LineEnds is "CRLF" or "LF" if the patch turns all of the file's line ends into those.
	LineEnds string `json:"line_ends,omitempty"`
}

// Finding is one remark of a reviewer or verifier.
type Finding struct {
	// Severity is "critical", "major" or "minor".
	Severity string `json:"severity"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Message  string `json:"message"`
}

// Whole returns r with empty lists in place of nil ones, so that its JSON never has null where scripts expect an array.
func (r Result) Whole() Result {
	r.ChangedPaths = append([]string{}, r.ChangedPaths...)
	r.Checks = append([]Check{}, r.Checks...)
	r.Warnings = append([]string{}, r.Warnings...)
	return r
}

// IsProof reports whether the patch is the user's own changes, which the project had before the run began.
func (r Result) IsProof() bool { return r.MergeBase != "" }

// CheckedByModel reports whether a model's tool call chose any of the checks, so that their pass proves little.
func (r Result) CheckedByModel() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.ChosenBy == ByModel })
}

// CheckTime is how long the patched pass of the result's checks took.
func (r Result) CheckTime() time.Duration {
	var took time.Duration
	for _, c := range r.Checks {
		took += c.Took()
	}
	return took
}

// Reason returns the first of the result's reasons, or a zero one.
func (r Result) Reason() Reason {
	if len(r.Reasons) == 0 {
		return Reason{}
	}
	return r.Reasons[0]
}

// Waived returns the names in the result's waived reason of that kind, if it has one.
func (r Result) Waived(kind ReasonKind) []string {
	for _, reason := range r.Reasons {
		if reason.Waived && reason.Kind == kind {
			return reason.Names
		}
	}
	return nil
}

// Warn adds warnings that r does not have yet.
func (r *Result) Warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}
