package record

import (
	"slices"
	"time"
)

// Schema names the format of Result. Fields may be added; none changes its meaning.
const Schema = "locum.run.v1"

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
	// Verified is true when at least one check ran on base + patch, and all passed.
	Verified    bool     `json:"verified"`
	Checks      []Check  `json:"checks"`
	Usage       Usage    `json:"usage"`
	Confinement string   `json:"confinement"`
	Branch      *string  `json:"branch"`
	Bundle      string   `json:"bundle"`
	Warnings    []string `json:"warnings"`
	Error       *string  `json:"error"`

	// Title is the start of the task, on one line.
	Title   string    `json:"title"`
	Project string    `json:"project"`
	Dir     string    `json:"dir"`
	Started time.Time `json:"started_at"`
	Ended   time.Time `json:"ended_at,omitzero"`
	// BaseCommit is the project's HEAD at the snapshot, if it had one.
	BaseCommit string     `json:"base_commit,omitempty"`
	Files      []FileStat `json:"files,omitempty"`
	OutOfScope []string   `json:"out_of_scope,omitempty"`
	// Commits are those that the delegate made although the request forbade it.
	Commits []string `json:"commits,omitempty"`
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
	// Workspace names the slot that the run used.
	Workspace string `json:"workspace,omitempty"`
	// Attempts counts the delegate's turns, repairs included.
	Attempts int `json:"attempts,omitempty"`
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

	Applied time.Time `json:"applied_at,omitzero"`
	// Activity is a live run's latest event.
	Activity string            `json:"activity,omitempty"`
	Hidden   bool              `json:"hidden,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
}

// Check is one command that locum ran on base + patch.
type Check struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	Passed   bool   `json:"passed"`
	// Log is the path of the command's output.
	Log string `json:"log"`
	// Reason says why this command was chosen.
	Reason string `json:"reason,omitempty"`
	// Setup marks the command that installed dependencies. It proves nothing by itself.
	Setup    bool `json:"setup,omitempty"`
	TimedOut bool `json:"timed_out,omitempty"`
	// FailsOnBase is true when the command also fails without the patch.
	FailsOnBase bool `json:"fails_on_base"`
	// Excerpt is the useful part of a failure's output.
	Excerpt string    `json:"excerpt,omitempty"`
	Started time.Time `json:"started_at,omitzero"`
	Ended   time.Time `json:"ended_at,omitzero"`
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

// Fail ends r with a status and its reason.
func (r *Result) Fail(status Status, reason string) {
	r.Status, r.Error, r.Verified = status, &reason, false
}

// Warn adds warnings that r does not have yet.
func (r *Result) Warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}
