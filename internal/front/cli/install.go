package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/install"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) installCommand() *cobra.Command {
	return a.hostCommand(&cobra.Command{
		Use:   "install HOST",
		Short: "Let another agent delegate through locum",
		Long: `Give a host locum's tools, and a skill that teaches it when and how to delegate.

HOST is one of ` + strings.Join(install.Names(), ", ") + `. Your other settings stay as they are.
"claude" also gets the plugin agy, and "skill" is any host that reads ~/.agents/skills.
Run it again after you upgrade or move locum, and restart the host.`,
		Example: "  locum install claude",
	}, func(ctx context.Context, h install.Host, job *install.Job) error { return h.Install(ctx, job) })
}

func (a *app) uninstallCommand() *cobra.Command {
	return a.hostCommand(&cobra.Command{
		Use:     "uninstall HOST",
		Short:   "Take locum out of a host; your runs stay",
		Example: "  locum uninstall claude",
	}, func(ctx context.Context, h install.Host, job *install.Job) error { return h.Uninstall(ctx, job) })
}

// hostCommand completes a command that takes one host, and does a step for it.
func (a *app) hostCommand(cmd *cobra.Command, step func(context.Context, install.Host, *install.Job) error) *cobra.Command {
	cmd.ValidArgs = install.Names()
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one host: " + strings.Join(install.Names(), ", "))
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		host, err := install.Find(args[0])
		if err != nil {
			return usage.Wrap(err)
		}
		settings, err := a.core.Settings(a.dir)
		if err != nil {
			return err
		}
		job := &install.Job{Paths: a.core.Paths, Settings: settings, Version: a.Version, Done: []string{}, Warnings: []string{}}
		err = step(cmd.Context(), host, job)
		if err == nil && len(job.Done) == 0 {
			job.Done = append(job.Done, "there was nothing to do")
		}
		// What was done is reported even if a later part failed.
		return errors.Join(err, a.printHostJob(host, job))
	}
	return cmd
}

func (a *app) printHostJob(host install.Host, job *install.Job) error {
	var lines []string
	for _, done := range job.Done {
		lines = append(lines, a.style().Good("✓ ")+text.Name(done))
	}
	lines = append(lines, report.Warnings(job.Warnings, len(job.Warnings), a.style())...)
	return a.print(map[string]any{"host": host.Name, "done": job.Done, "warnings": job.Warnings}, joinLines(lines))
}
