package godot

import (
	"fmt"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// State says how far Godot got.
type State string

// The states of a Report.
const (
	// None is the state of a project whose game was never started.
	None      State = "none"
	Preparing State = "preparing"
	Running   State = "running"
	Exited    State = "exited"
	Crashed   State = "crashed"
	// Hung is a check that ran out of time, and Expired a game that did.
	Hung    State = "hung"
	Expired State = "expired"
	Stopped State = "stopped"
	// Failed says that Godot could not be run, or that what watched it was killed.
	Failed State = "failed"
)

// Over reports whether Godot has ended.
func (s State) Over() bool { return s != Preparing && s != Running }

// Report is what came of running Godot, so far.
type Report struct {
	// OK is true when there is no error, and Godot neither failed, crashed, hung nor gave an exit code.
	OK    bool  `json:"ok"`
	State State `json:"state"`
	// Summary says the state in words.
	Summary  string  `json:"summary"`
	ExitCode int     `json:"exit_code"`
	Godot    string  `json:"godot,omitempty"`
	Scene    string  `json:"scene,omitempty"`
	Errors   []Issue `json:"errors"`
	Warnings []Issue `json:"warnings"`
	// Output is the end of all that Godot printed.
	Output string `json:"output"`
}

// In returns r in another state.
func (r Report) In(state State, format string, args ...any) Report {
	r.State, r.Summary = state, fmt.Sprintf(format, args...)
	r.Errors, r.Warnings = append([]Issue{}, r.Errors...), append([]Issue{}, r.Warnings...)
	if state != Exited && state != Crashed {
		r.ExitCode = 0
	}
	r.OK = len(r.Errors) == 0 && r.ExitCode == 0 && state != Hung && state != Failed && state != None
	return r
}

// Text words r, with at most output bytes of what Godot printed. The verdict comes last.
func (r Report) Text(output int) string {
	var b strings.Builder
	if output > 0 && r.Output != "" {
		b.WriteString(text.Clip(r.outputWithoutRepeats(), output) + "\n")
	}
	for _, issue := range r.Warnings {
		b.WriteString(issue.line("warning"))
	}
	for _, issue := range r.Errors {
		b.WriteString(issue.line("error"))
	}
	verdict := "ok"
	if !r.OK {
		verdict = "FAILED"
	}
	fmt.Fprintf(&b, "%s: %s", verdict, r.Summary)
	if len(r.Errors) > 0 {
		b.WriteString("; " + text.Count(len(r.Errors), "error"))
	}
	return text.Inert(b.String()) + "\n"
}

// Telling is how much of the output is worth showing unasked: some, when no error explains a failure.
func (r Report) Telling() int {
	if r.OK || len(r.Errors) > 0 && r.State == Exited && r.ExitCode == 0 {
		return 0
	}
	return 2000
}

// Ending words how the game ended, for one who only wanted it stopped.
func (r Report) Ending() string { return text.Inert(r.Summary) + "\n" }

func (i Issue) line(severity string) string {
	line := severity + ": " + i.Message
	if i.Line > 0 {
		line = fmt.Sprintf("%s:%d: %s", i.File, i.Line, line)
	} else if !strings.Contains(i.Message, i.File) {
		line = i.File + ": " + line
	}
	if i.Count > 1 {
		line += fmt.Sprintf(" (%d times)", i.Count)
	}
	return line + "\n"
}

// Info describes a project and the Godot that would run it.
type Info struct {
	Project
	// Exists is false in a folder that is no Godot project yet.
	Exists  bool   `json:"exists"`
	Scenes  int    `json:"scenes"`
	Scripts int    `json:"scripts"`
	Godot   string `json:"godot"`
	Version string `json:"godot_version"`
	// Problem says why that Godot cannot run it.
	Problem string `json:"problem,omitempty"`
}

// Text words i, a fact a line.
func (i Info) Text() string {
	facts := [][2]string{{"project", "none: there is no " + ProjectFile + " in or above " + i.Root}}
	if i.Exists {
		facts = [][2]string{
			{"project", i.Name}, {"root", i.Root}, {"main scene", i.MainScene},
			{"files", text.Count(i.Scenes, "scene") + ", " + text.Count(i.Scripts, "script")},
		}
	}
	engine := "Godot " + i.Version + " at " + i.Godot
	if i.Problem != "" {
		engine = "none: " + i.Problem
	}
	var b strings.Builder
	for _, fact := range append(facts, [2]string{"engine", engine}) {
		fmt.Fprintf(&b, "%-12s%s\n", fact[0]+":", text.Name(fact[1]))
	}
	return b.String()
}
