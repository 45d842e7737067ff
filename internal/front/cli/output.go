package cli

import (
	"fmt"
	"strings"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
)

func (a *app) style() term.Style { return term.StyleFor(a.Out) }

// print prints value with --json, and otherwise its wording.
func (a *app) print(value any, wording string) error {
	a.printed = true
	if a.json {
		return term.JSON(a.Out, value)
	}
	_, err := fmt.Fprint(a.Out, wording)
	return err
}

// printOutcome is print for a command that can fail. It returns exitFailed unless the command passed.
func (a *app) printOutcome(value any, wording string, passed bool) error {
	if err := a.print(value, wording); err != nil {
		return err
	}
	if !passed {
		return exitFailed
	}
	return nil
}

// note tells the user something that is not a result.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.Err, term.StyleFor(a.Err).Dim(fmt.Sprintf(format, args...)))
}

// progress shows a run's events on stderr until stop is called. With --quiet, watch is nil.
func (a *app) progress() (watch record.Watcher, stop func()) {
	if a.quiet {
		return nil, func() {}
	}
	return term.Progress(a.Err)
}

// verdict prints how a run stands, and returns the exit code that goes with it.
func (a *app) verdict(r record.Result) error {
	if r.Lead != nil {
		return a.groupVerdict(r)
	}
	o := report.Options{Style: a.style(), Answer: 2000, Rows: 12}
	// Without a patch, the answer is the result.
	if r.Patch == nil {
		o.Answer = 64 << 10
	}
	return a.printOutcome(r.Whole(), report.Run(r, o)+a.next(r), r.Error == nil)
}

// next suggests the commands that would follow a run, or returns "".
func (a *app) next(r record.Result) string {
	if r.Hidden {
		return ""
	}
	if term.IsTerminal(a.Out) {
		return report.NextSteps(r, a.style())
	}
	return a.suggest(report.Next(r))
}

// suggest words the commands that could follow, or returns "" if there are none.
func (a *app) suggest(commands []string) string {
	if len(commands) == 0 {
		return ""
	}
	for i, c := range commands {
		commands[i] = a.style().Accent(c)
	}
	return "\nNext: " + strings.Join(commands, a.style().Dim("  or  ")) + "\n"
}

// joinLines ends each line with a newline.
func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
