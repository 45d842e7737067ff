package record

import "time"

// TaskLimit is the most bytes that a request's task, instructions and context may have together.
const TaskLimit = 16 << 20

// Request is what a front asks of the core. A zero field means "as configured".
// Its groups are embedded, so request.json holds all their fields side by side.
type Request struct {
	// Dir is the folder that the user works in: a project's root or a folder inside it.
	Dir  string `json:"dir"`
	Task string `json:"task"`
	// Name is what the user calls the run. Without one, the run is named after its task.
	Name string `json:"name,omitempty"`
	// Instructions precede the task in the prompt, after those of the role.
	Instructions string `json:"instructions,omitempty"`
	// Context follows the task, fenced as reference material.
	Context string   `json:"context,omitempty"`
	Images  []string `json:"images,omitempty"`
	// Scope holds globs, relative to Dir, that the patch may reach. None means anywhere.
	Scope    []string `json:"scope,omitempty"`
	ReadOnly bool     `json:"read_only,omitempty"`
	// On names runs whose patches become part of this run's base, in order.
	On []string `json:"on,omitempty"`
	// Fallback names the engines that take over, in order, when one lacks quota or a sign-in. Each is ENGINE or ENGINE:MODEL.
	// NoEngine alone overrides the settings with none.
	Fallback []string `json:"fallback,omitempty"`

	Delegate
	Checking
	Demands
	Consent
	Exceptions
	Limits
	Delivery
	Continuation
	Combination
	Proof
	Origin
}

// Delegate says who is to do the work.
type Delegate struct {
	Engine string `json:"engine,omitempty"`
	// Command is a shell line that stands in for an agent.
	Command string `json:"command,omitempty"`
	// Program replaces the engine's executable.
	Program string `json:"program,omitempty"`
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Role    string `json:"role,omitempty"`
	// AskPermission keeps the agent's own approval rules on, so an action that needs approval ends the run as denied.
	AskPermission bool `json:"ask_permission,omitempty"`
}

// Checking says how the patch is to be checked.
type Checking struct {
	// Checks replace the configured or detected ones.
	Checks []string `json:"checks,omitempty"`
	// ChecksBy says who named Checks. The core fills it in, and it follows them into a continued run.
	ChecksBy Chooser `json:"checks_by,omitempty"`
	// SkipChecks runs no check, for a reason of the caller's own. It is not the user's consent, and is not inherited.
	SkipChecks bool `json:"skip_checks,omitempty"`
	// Advisory checks run and are recorded, but their failure only leaves the patch unverified.
	Advisory bool `json:"advisory,omitempty"`
	// Repair is how often failed checks are handed back to the delegate.
	Repair int `json:"repair,omitempty"`
	// NoRepair overrides a configured number of repairs.
	NoRepair bool `json:"no_repair,omitempty"`
}

// Demands change what a run must do to pass.
type Demands struct {
	// MustVerify fails a run on which no check ran, or whose checks showed nothing.
	MustVerify bool `json:"must_verify,omitempty"`
	// NoCommits fails a run whose delegate committed.
	NoCommits bool `json:"no_commits,omitempty"`
	// AllowEmpty lets a writing task succeed without a change.
	AllowEmpty bool `json:"allow_empty,omitempty"`
	// CleanExit fails a run whose agent answered, and then exited with an error.
	CleanExit bool `json:"clean_exit,omitempty"`
	// NoWriteAttempts fails a read-only run whose agent tried to write, although the write was blocked.
	NoWriteAttempts bool `json:"no_write_attempts,omitempty"`
	// Provenance fails a run whose program gave no sign of being the real agent.
	Provenance bool `json:"provenance,omitempty"`
	// Markers replace the usual words with which an answer gives up. An earlier one wins over a later one.
	Markers []string `json:"markers,omitempty"`
}

// Consent is what only the user can allow. The core ignores it in a model's request, and a continued run keeps it.
type Consent struct {
	// NoCheck runs no check, and lets the unchecked patch land.
	NoCheck bool `json:"no_check,omitempty"`
	// AllowTestChanges says that the task is meant to change behaviour, and waives the patch's test edits.
	AllowTestChanges bool `json:"allow_test_changes,omitempty"`
	// AllowFailing waives the tests that failed on the base.
	AllowFailing bool `json:"allow_failing,omitempty"`
}

// Exceptions widen what a run gets beyond the project's files and the usual confinement.
type Exceptions struct {
	Include    []string `json:"include,omitempty"`
	Env        []string `json:"env,omitempty"`
	CheckEnv   []string `json:"check_env,omitempty"`
	AllowRead  []string `json:"allow_read,omitempty"`
	AllowWrite []string `json:"allow_write,omitempty"`
	AllowHosts []string `json:"allow_hosts,omitempty"`
	// Network is "private" or "host", or empty to leave that to the settings.
	Network string `json:"network,omitempty"`
}

// Limits bound a run's time.
type Limits struct {
	// Timeout bounds all the delegate's turns together.
	Timeout time.Duration `json:"timeout_ns,omitempty"`
	// Silence bounds the time for which the delegate may print nothing.
	Silence time.Duration `json:"silence_ns,omitempty"`
	// CheckTimeout bounds each check.
	CheckTimeout time.Duration `json:"check_timeout_ns,omitempty"`
}

// Delivery says what becomes of a patch that passes.
type Delivery struct {
	Apply bool `json:"apply,omitempty"`
	// Branch asks for a branch of the work, and BranchName names it.
	Branch     bool   `json:"branch,omitempty"`
	BranchName string `json:"branch_name,omitempty"`
}

// Continuation makes a run the next turn of an earlier one.
type Continuation struct {
	// Continue names the run whose conversation and patch this one carries on.
	Continue string `json:"continue,omitempty"`
	// Writable lets a run write although the one that it continues was read-only.
	Writable bool `json:"writable,omitempty"`
}

// Combination makes a run's patch out of other runs' patches. No delegate works in such a run.
type Combination struct {
	// Combine names those runs.
	Combine []string `json:"combine,omitempty"`
	// Part, if set, takes only these changes of the one run that Combine names.
	Part []Pick `json:"part,omitempty"`
	// Recheck asks only whether a patch that has its verdict breaks anything in today's files.
	// The base is then checked only after a failure, and the patch's test edits are not judged again.
	Recheck bool `json:"recheck,omitempty"`
	// Whole gives the patch this request's checks, or else the project's, as well as those that its parts named.
	Whole bool `json:"whole,omitempty"`
	// Review is a run that must pass the patch, after its checks.
	Review *Request `json:"review,omitempty"`
	// Reviewed names a run that has already reviewed this very patch.
	Reviewed string `json:"reviewed,omitempty"`
}

// Pick chooses what a patch does to one file, or some of that.
type Pick struct {
	// Path is relative to the project's root.
	Path string `json:"path"`
	// Hunks are the "@@" lines of the chosen hunks. None means the whole change.
	Hunks []string `json:"hunks,omitempty"`
}

// Proof makes a run's patch out of the user's own changes. No delegate works in such a run.
type Proof struct {
	// Against names a commit as the user did. The changes are all that the project has gained since HEAD parted from it.
	Against string `json:"prove_against,omitempty"`
	// MergeBase is the commit at which they parted. The core fills it in.
	MergeBase string `json:"merge_base,omitempty"`
}

// Origin is what a front says about its own request.
type Origin struct {
	// FromModel marks a request that a model made through a tool. It cannot run the command engine,
	// give consent, or inherit the exceptions of a run that it continues.
	FromModel bool `json:"from_model,omitempty"`
	// Hidden keeps a run that only serves another command out of lists and of "last".
	Hidden bool `json:"hidden,omitempty"`
	// Group is the id of the race or team that the run belongs to.
	Group string `json:"group,omitempty"`
	// Warnings are shown wherever the result is.
	Warnings []string `json:"warnings,omitempty"`
	// Labels come back unchanged in the result.
	Labels map[string]string `json:"labels,omitempty"`
}

// Unchecked reports whether the request asks for no check to run, whoever wanted that.
func (r Request) Unchecked() bool { return r.NoCheck || r.SkipChecks }
