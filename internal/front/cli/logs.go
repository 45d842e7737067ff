package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) logsCommand() *cobra.Command {
	var follow, raw bool
	cmd := &cobra.Command{
		Use:               "logs [ID]",
		Short:             "Show what a run did, and the output of every pass of its checks",
		Example:           "  locum logs last\n  locum logs last --follow\n  locum logs last --raw",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: a.withRun(anyRun, func(ctx context.Context, r record.Result) error {
			if raw {
				return a.printRawOutput(r)
			}
			r, err := a.printEvents(ctx, r, follow)
			if err != nil || a.json {
				return err
			}
			return a.printCheckLogs(r)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the run is over")
	cmd.Flags().BoolVar(&raw, "raw", false, "show the delegate's own output instead")
	cmd.MarkFlagsMutuallyExclusive("follow", "raw")
	return cmd
}

// printRawOutput prints the delegate's own output, or with --json the paths of its files.
func (a *app) printRawOutput(r record.Result) error {
	stdout := filepath.Join(r.Bundle, record.StdoutFile)
	stderr := filepath.Join(r.Bundle, record.StderrFile)
	if a.json {
		return term.JSON(a.Out, map[string]string{"id": r.ID, "stdout": stdout, "stderr": stderr})
	}
	return errors.Join(a.printLog("the delegate's stdout", stdout), a.printLog("the delegate's stderr", stderr))
}

// printEvents prints a run's events so far, or with follow until it is over. It returns the run as it then stands.
func (a *app) printEvents(ctx context.Context, r record.Result, follow bool) (record.Result, error) {
	printer := &eventPrinter{app: a}
	defer printer.endLine()
	if !follow {
		return r, a.core.Ledger.Events(r.ID, printer.print)
	}
	r, err := a.core.Ledger.Wait(ctx, r.ID, printer.print)
	if r.Status.Live() {
		// The user stopped following, which is no failure.
		return r, nil
	}
	return r, err
}

// printCheckLogs prints the output of every pass. The checks that the verdict shows come last, nearest to the prompt.
func (a *app) printCheckLogs(r record.Result) error {
	for _, c := range slices.Concat(r.Passes, r.Checks) {
		if err := a.printLog(logTitle(c), c.Log); err != nil {
			return err
		}
	}
	return nil
}

func logTitle(c record.Check) string {
	title := fmt.Sprintf("%s (exit code %d)", text.Line(c.Command, 200), c.ExitCode)
	title += map[record.Pass]string{
		record.BasePass:     " · without the patch",
		record.PatchedPass:  " · with the patch",
		record.OriginalPass: " · your own tests, on the patch's code",
		record.NewTestsPass: " · the patch's tests, without its code",
	}[c.Pass]
	if c.Remembered {
		title += ", remembered from an earlier run"
	}
	return title
}

// eventPrinter prints events a line each, and lets the pieces of the agent's text run on.
type eventPrinter struct {
	*app
	midLine bool
}

func (p *eventPrinter) print(e record.Event) {
	switch {
	case p.json:
		// A closed pipe ends the process, so no error needs handling.
		_ = term.JSON(p.Out, e)
	case e.Kind == record.Text && e.Text != "":
		p.quote(e.Text)
	case e.Kind != record.Thinking && e.Kind != record.Text && e.Activity() != "":
		p.endLine()
		fmt.Fprintln(p.Out, p.style().Dim(e.Time.Local().Format("15:04:05")), p.style().Accent(text.Line(e.Activity(), 400)))
	}
}

// quote prints a piece of the agent's text behind the bar that tells it from locum's.
func (p *eventPrinter) quote(piece string) {
	for line := range strings.Lines(text.Inert(piece)) {
		if !p.midLine {
			fmt.Fprint(p.Out, report.AnswerBar)
		}
		fmt.Fprint(p.Out, line)
		p.midLine = !strings.HasSuffix(line, "\n")
	}
}

func (p *eventPrinter) endLine() {
	if p.midLine {
		fmt.Fprintln(p.Out)
	}
	p.midLine = false
}

// printLog prints a file under a title, without its colours and other terminal escapes. A missing file prints nothing.
func (a *app) printLog(title, path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("open the log: %w", err)
	}
	defer file.Close()
	out := bufio.NewWriter(a.Out)
	lines := bufio.NewReader(file)
	fmt.Fprintln(out, a.style().Bold("── "+title))
	for {
		line, err := lines.ReadString('\n')
		if line != "" {
			fmt.Fprintln(out, strings.TrimSuffix(text.Inert(text.StripEscapes(line)), "\n"))
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
	}
}
