package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
)

// NextSteps is Next for a person at a terminal: a line for each command and what it does, with the screen among them.
func NextSteps(r record.Result, s term.Style) string {
	commands := Next(r)
	screen := "locum ui " + r.ID
	switch {
	case len(commands) == 0:
		return ""
	case r.Status.Live():
		commands = []string{screen, "locum wait " + r.ID, "locum cancel " + r.ID}
		if r.Engine != record.NoEngine {
			commands = slices.Insert(commands, 2, "locum steer "+r.ID+" TEXT")
		}
	case r.Patch != nil && r.Status.BrokeNothing() && r.Branch == nil:
		commands = slices.Insert(commands, 0, screen)
	case r.Patch != nil:
		commands = append(commands, screen)
	}
	width := 0
	for _, command := range commands {
		width = max(width, len(command))
	}
	var steps strings.Builder
	label := "Next:"
	for _, command := range commands {
		line := s.Accent(command) + strings.Repeat(" ", width-len(command)+2) + s.Dim(purpose(command, r))
		fmt.Fprintf(&steps, "%5s %s\n", label, strings.TrimRight(line, " "))
		label = ""
	}
	return "\n" + steps.String()
}

// purpose says what one of a run's next commands is for.
func purpose(command string, r record.Result) string {
	verb := strings.Fields(command)[1]
	switch {
	case verb == "ui" && r.Status.Live():
		return "watch it work"
	case strings.HasSuffix(command, "--tests"):
		return "read its test edits"
	}
	return map[string]string{
		"ui":       "review it on one screen",
		"diff":     "read the patch",
		"apply":    "write it into your files",
		"continue": "have the delegate go on",
		"logs":     "see what it did, and the checks' output",
		"wait":     "wait for its verdict",
		"steer":    "redirect the delegate",
		"cancel":   "stop it, and keep its work",
		"doctor":   "find what is wrong",
		"merge":    "take the branch",
		"show":     "read the commit",
	}[verb]
}
