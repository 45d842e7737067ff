package record

import "time"

// Chooser says who chose a check.
type Chooser string

// Those who can choose a check.
const (
	// ByUser stands for a flag, a variable or the user's own settings.
	ByUser Chooser = "user"
	// ByProject stands for the settings that the project shares.
	ByProject Chooser = "project"
	// ByDetection stands for what locum found in the project's files.
	ByDetection Chooser = "detection"
	// ByModel stands for a model's tool call. A model that names the checks could verify anything.
	ByModel Chooser = "model"
)

// Check is one command that locum ran in one pass.
type Check struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	// Passed is false if the command failed, and also if it exited with 0 while a test failed or was kept from running.
	Passed bool `json:"passed"`
	// Pass says on which tree it ran. Results of the first release leave it out, and have only the patched pass.
	Pass Pass `json:"pass,omitempty"`
	// Runners are the test runners that gave per-test results. With none, the check was judged whole.
	Runners []string `json:"runners,omitempty"`
	// Remembered is true when it ran for an earlier run, on the same base.
	Remembered bool `json:"remembered,omitempty"`
	// Early is true when it ran before its turn, in another workspace. Narrowed is true when it ran only the tests that edits bear on.
	Early    bool `json:"early,omitempty"`
	Narrowed bool `json:"narrowed,omitempty"`
	// Log is the path of the command's output.
	Log string `json:"log"`
	// Reason says why this command was chosen, and ChosenBy by whom.
	Reason   string  `json:"reason,omitempty"`
	ChosenBy Chooser `json:"chosen_by,omitempty"`
	// Setup marks the command that installed dependencies. It proves nothing by itself.
	Setup    bool `json:"setup,omitempty"`
	TimedOut bool `json:"timed_out,omitempty"`
	// FailsOnBase is true when the command also fails without the patch.
	FailsOnBase bool `json:"fails_on_base"`
	// DeniedHosts are those that the command was refused.
	DeniedHosts []string `json:"denied_hosts,omitempty"`
	// Excerpt is the useful part of a failure's output.
	Excerpt string    `json:"excerpt,omitempty"`
	Started time.Time `json:"started_at,omitzero"`
	Ended   time.Time `json:"ended_at,omitzero"`
}

// Took is how long the command ran.
func (c Check) Took() time.Duration { return c.Ended.Sub(c.Started) }

// JudgedWhole reports whether the command gave no per-test results, so that it counts as one test.
func (c Check) JudgedWhole() bool { return len(c.Runners) == 0 }
