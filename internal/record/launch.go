package record

import "time"

// Launch is the last process that a run started for its delegate.
type Launch struct {
	PID  int      `json:"pid"`
	Argv []string `json:"argv"`
	// Dir is the working directory, as the process saw it.
	Dir      string    `json:"dir"`
	Started  time.Time `json:"started_at"`
	Ended    time.Time `json:"ended_at"`
	ExitCode int       `json:"exit_code"`
	// Stopped is true when locum ended the process.
	Stopped     bool  `json:"stopped"`
	StdoutBytes int64 `json:"stdout_bytes"`
	StderrBytes int64 `json:"stderr_bytes"`
}
