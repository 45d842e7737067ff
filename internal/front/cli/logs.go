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
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

func (a *app) logsCommand() *cobra.Command {
	var follow, raw bool
	cmd := &cobra.Command{
		Use:               "logs [ID]",
		Short:             "Show what a run did, and its checks' output",
		Example:           "  locum logs last\n  locum logs last --follow\n  locum logs last --raw",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: a.withRun(anyRun, func(ctx context.Context, r record.Result) (err error) {
			stdout, stderr := filepath.Join(r.Bundle, record.StdoutFile), filepath.Join(r.Bundle, record.StderrFile)
			if raw && a.json {
				return term.JSON(a.Out, map[string]string{"id": r.ID, "stdout": stdout, "stderr": stderr})
			}
			if raw {
				return errors.Join(a.printLog("the delegate's stdout", stdout), a.printLog("the delegate's stderr", stderr))
			}
			log := &eventPrinter{app: a}
			if follow {
				if r, err = a.core.Ledger.Wait(ctx, r.ID, log.print); r.Status.Live() {
					err = nil
				}
			} else {
				err = a.core.Ledger.Events(r.ID, log.print)
			}
			log.endLine()
			for _, c := range r.Checks {
				if err == nil && !a.json {
					err = a.printLog(fmt.Sprintf("%s (exit code %d)", text.Line(c.Command, 200), c.ExitCode), c.Log)
				}
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the run is over")
	cmd.Flags().BoolVar(&raw, "raw", false, "show the delegate's own output instead")
	cmd.MarkFlagsMutuallyExclusive("follow", "raw")
	return cmd
}

// eventPrinter prints events a line each, and lets the pieces of the agent's text run on.
type eventPrinter struct {
	*app
	midLine bool
}

func (p *eventPrinter) print(e record.Event) {
	switch {
	case p.json:
		_ = term.JSON(p.Out, e) // a closed pipe ends the process
	case e.Kind == record.Text && e.Text != "":
		fmt.Fprint(p.Out, text.Inert(e.Text))
		p.midLine = !strings.HasSuffix(e.Text, "\n")
	case e.Kind != record.Thinking && e.Kind != record.Text && e.Activity() != "":
		p.endLine()
		fmt.Fprintln(p.Out, p.style().Dim(e.Time.Local().Format("15:04:05")), p.style().Accent(text.Line(e.Activity(), 400)))
	}
}

func (p *eventPrinter) endLine() {
	if p.midLine {
		fmt.Fprintln(p.Out)
	}
	p.midLine = false
}

func (a *app) printLog(title, path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	out, lines := bufio.NewWriter(a.Out), bufio.NewReader(file)
	fmt.Fprintln(out, a.style().Bold("── "+title))
	for {
		line, err := lines.ReadString('\n')
		if line != "" {
			fmt.Fprintln(out, strings.TrimSuffix(text.Inert(line), "\n"))
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil {
			return err
		}
	}
}
