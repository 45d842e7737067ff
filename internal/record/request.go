package record

import "time"

// Request is what a front asks of the core. A zero field means "as configured".
type Request struct {
	// Dir is the folder that the user works in: a project's root or a folder inside it.
	Dir  string `json:"dir"`
	Task string `json:"task"`
	// Instructions precede the task in the prompt, after those of the role.
	Instructions string `json:"instructions,omitempty"`
	// Context follows the task, fenced as reference material.
	Context string   `json:"context,omitempty"`
	Images  []string `json:"images,omitempty"`

	Engine  string `json:"engine,omitempty"`
	Command string `json:"command,omitempty"`
	// Program replaces the engine's executable.
	Program string `json:"program,omitempty"`
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Role    string `json:"role,omitempty"`
	// AskPermission keeps the agent's own approval rules on, so an action that needs approval ends the run as denied.
	AskPermission bool `json:"ask_permission,omitempty"`

	// Scope holds globs, relative to Dir, that the patch may reach. None means anywhere.
	Scope    []string `json:"scope,omitempty"`
	ReadOnly bool     `json:"read_only,omitempty"`
	Checks   []string `json:"checks,omitempty"`
	NoCheck  bool     `json:"no_check,omitempty"`
	// Advisory checks run and are recorded, but their failure only leaves the patch unverified.
	Advisory bool `json:"advisory,omitempty"`
	Repair   int  `json:"repair,omitempty"`
	// NoRepair overrides a configured number of repairs.
	NoRepair bool `json:"no_repair,omitempty"`
	// MustVerify and NoCommits end a run as checks_failed if no check ran on it, or if its delegate committed.
	MustVerify bool `json:"must_verify,omitempty"`
	NoCommits  bool `json:"no_commits,omitempty"`
	// AllowEmpty lets a writing task succeed without a change.
	AllowEmpty bool `json:"allow_empty,omitempty"`

	Include    []string `json:"include,omitempty"`
	Env        []string `json:"env,omitempty"`
	AllowRead  []string `json:"allow_read,omitempty"`
	AllowWrite []string `json:"allow_write,omitempty"`

	Timeout time.Duration `json:"timeout_ns,omitempty"`
	Silence time.Duration `json:"silence_ns,omitempty"`
	// CheckTimeout bounds each check.
	CheckTimeout time.Duration `json:"check_timeout_ns,omitempty"`

	Apply bool `json:"apply,omitempty"`
	// Branch asks for a branch of the work if it passes; BranchName names it.
	Branch     bool   `json:"branch,omitempty"`
	BranchName string `json:"branch_name,omitempty"`

	// Continue names the run whose conversation and patch this one carries on.
	Continue string `json:"continue,omitempty"`
	// Writable lets a run write although the one that it continues was read-only.
	Writable bool `json:"writable,omitempty"`
	// On names runs whose patches become part of this run's base, in order.
	On []string `json:"on,omitempty"`
	// Combine names runs whose patches together are this run's patch. No delegate runs.
	Combine []string `json:"combine,omitempty"`
	// Whole gives a combined patch this request's checks, or else the project's, as well as those that its parts named.
	Whole bool `json:"whole,omitempty"`
	// Review is a run that must pass a combined patch, after its checks. Reviewed names one that has already judged it.
	Review   *Request `json:"review,omitempty"`
	Reviewed string   `json:"reviewed,omitempty"`
	// Warnings are a front's own, and are shown wherever the result is.
	Warnings []string `json:"warnings,omitempty"`
	// FromModel marks a request that a model made through a tool. It cannot run the command engine,
	// and does not inherit the exceptions of a run that it continues.
	FromModel bool `json:"from_model,omitempty"`
	// Hidden keeps a run that only serves another command out of lists and of "last".
	Hidden bool `json:"hidden,omitempty"`

	// Labels are a front's own notes. They come back unchanged in the result.
	Labels map[string]string `json:"labels,omitempty"`
}
