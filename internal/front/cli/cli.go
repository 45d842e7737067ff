// Package cli is the command line. It turns arguments into requests for the core, and results into text.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Program is what main wires together.
type Program struct {
	Version string
	Engines func(config.Settings) []engine.Engine
	Streams term.Streams
}

// app is what every command works with. Its core and dir are set before a command runs.
type app struct {
	Program
	term.Streams
	core *run.Core
	// dir is absolute.
	dir   string
	json  bool
	quiet bool
	// parsed is false while an error can only be about the arguments.
	parsed bool
	// printed is true once a result is on stdout.
	printed bool
}

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// The exit codes, beside 0.
const (
	exitFailed     exitCode = 1
	exitUsage      exitCode = 2
	exitStillGoing exitCode = 3
)

// Main runs one command line and returns its exit code.
func (p Program) Main(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup, a hangup stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// A second signal kills at once. The keeper then ends the delegate, and the run is recovered later.
	context.AfterFunc(ctx, stop)

	a := &app{Program: p, Streams: p.Streams}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	return int(a.fail(cmd, args, err))
}

// fail tells of the error that ended a command, and returns its exit code.
func (a *app) fail(cmd *cobra.Command, args []string, err error) exitCode {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	code := exitFailed
	if !a.parsed || usage.Is(err) {
		code = exitUsage
	}
	fmt.Fprintln(a.Err, term.StyleFor(a.Err).Bad("locum:"), text.Inert(err.Error()))
	if !a.parsed {
		fmt.Fprintf(a.Err, "See \"%s --help\".\n", cmd.CommandPath())
	}
	wantsJSON := a.json || !a.parsed && asksForJSON(cmd, args)
	if wantsJSON && !a.printed {
		// The reason is on stderr already, should stdout be closed.
		_ = term.JSON(a.Out, map[string]any{"error": err.Error(), "exit_code": int(code)})
	}
	return code
}

// asksForJSON finds --json among arguments that could not be parsed to their end.
func asksForJSON(cmd *cobra.Command, args []string) bool {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if args[i] == "--json" || args[i] == "--json=true" {
			return true
		}
		name, isLong := strings.CutPrefix(args[i], "--")
		if flag := cmd.Flag(name); isLong && flag != nil && flag.NoOptDefVal == "" {
			// The next argument is this flag's value.
			i++
		}
	}
	return false
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "locum",
		Short: "Hand a task to another coding agent; get back a patch you can trust",
		Long: `Hand a task to another coding agent; get back a patch you can trust.

The delegate works in a confined copy of your project as it is now. locum runs the
project's checks on the result itself, and nothing reaches your files until you apply it.

An ID is a run's name, its id, a unique prefix of that, or "last" for this project's newest run.
For diff, check, apply and --on, "last" is the newest run that has a patch.`,
		Example: `  locum run "fix the failing test"
  locum diff last
  locum apply last`,
		Version:           a.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.prepare,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetUsageFunc(plainUsage(root.UsageFunc()))
	root.SetVersionTemplate("locum {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print results as JSON")
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "show no progress")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Delegate:",
		a.runCommand(),
		a.continueCommand(),
		a.raceCommand(),
		a.teamCommand(),
		a.steerCommand(),
		a.waitCommand(),
		a.cancelCommand(),
	)
	group("Review and land:",
		a.uiCommand(),
		a.listCommand(),
		a.showCommand(),
		a.diffCommand(),
		a.logsCommand(),
		a.checkCommand(),
		a.proveCommand(),
		a.applyCommand(),
		a.undoCommand(),
		a.discardCommand(),
	)
	group("Agents and hosts:",
		a.modelsCommand(),
		a.agentsCommand(),
		a.quotaCommand(),
		a.statsCommand(),
		a.installCommand(),
		a.uninstallCommand(),
		a.publishCommand(),
		a.mcpCommand(),
	)
	group("Tools:",
		a.demoCommand(),
		a.initCommand(),
		a.doctorCommand(),
		a.configCommand(),
		a.trustCommand(),
		a.execCommand(),
		a.auditCommand(),
		a.agyDelegateCommand(),
		a.gcCommand(),
		a.godotCommand(),
	)
	root.AddCommand(a.superviseCommand(), a.superviseRaceCommand(), a.superviseTeamCommand(), a.piCommand())
	root.AddCommand(a.godotHelpers()...)
	root.AddCommand(helpTopics()...)
	return root
}

// prepare comes before every command. No command that a person gives sees a project with an apply half done.
func (a *app) prepare(cmd *cobra.Command, _ []string) error {
	// Cobra would check this only after the arguments count as parsed, and so not as bad usage.
	if err := cmd.ValidateFlagGroups(); err != nil {
		return fmt.Errorf("some of these flags cannot go together: %w", err)
	}
	if err := a.open(); err != nil {
		return err
	}
	if !cmd.Hidden {
		a.recoverApply(cmd.Context(), a.dir)
	}
	return nil
}

// open readies the folder and the core, once the arguments have been parsed.
func (a *app) open() error {
	a.parsed = true
	if os.Getenv("LOCUM_DEBUG") == "1" {
		slog.SetDefault(slog.New(slog.NewTextHandler(a.Err, &slog.HandlerOptions{Level: slog.LevelDebug})))
	}
	// A host's settings hold -C ~/src with no shell to expand it.
	dir, err := filepath.Abs(config.Expand(".", a.dir))
	if err != nil {
		return usage.Errorf("find the current folder: %w", err)
	}
	a.dir = dir
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return usage.Errorf("%s is not a folder: give -C one that exists", a.dir)
	}
	paths, err := config.FindPaths()
	if err != nil {
		return usage.Wrap(err)
	}
	a.core = run.New(paths, a.Engines)
	return nil
}

// plainUsage blanks the "[=true|false]" that the flag library puts after every switch.
func plainUsage(usage func(*cobra.Command) error) func(*cobra.Command) error {
	return func(cmd *cobra.Command) error {
		const noise = "[=true|false]"
		var written strings.Builder
		out := cmd.OutOrStderr()
		cmd.SetOut(&written)
		err := usage(cmd)
		cmd.SetOut(out)
		fmt.Fprint(out, strings.ReplaceAll(written.String(), noise, strings.Repeat(" ", len(noise))))
		return err
	}
}
