package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/settings"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Read and change settings",
		Long:  settingsHelp,
		Example: `  locum config get
  locum config set engine claude
  locum config set --local allow_hosts localhost:5432
  locum config set --project checks "make test" "make lint"
  locum config unset engine`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.configGetCommand(), a.configSetCommand(), a.configUnsetCommand())
	return cmd
}

func (a *app) configGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "get [KEY]",
		Short: "Print the value of a setting that is in force here, or all of them",
		Long: `Print the value that is in force in this folder, from all sources together. A list has one item a line,
and a setting without a value prints nothing. With no key, or a group such as checks, each line starts with its key.`,
		Example:           "  locum config get timeout\n  locum config get checks",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeKey,
		RunE: func(_ *cobra.Command, args []string) error {
			inForce, err := a.core.Settings(a.dir)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.printEntries(inForce.Entries())
			}
			entries, isGroup, err := inForce.Get(args[0])
			if err != nil {
				return usage.Wrap(err)
			}
			if isGroup {
				return a.printEntries(entries)
			}
			return a.print(entries[0].Value, text.Inert(joinLines(valueLines(entries[0].Value))))
		},
	}
}

func (a *app) configSetCommand() *cobra.Command {
	var scope scopeFlags
	cmd := &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Save a setting",
		Long: `Save a setting in your own file, for every project. For a list, the values replace those in that file.
The key and the value are checked first. "locum help config" lists the keys. Put -- before a value that starts with a dash.`,
		Example:           "  locum config set timeout 45m\n  locum config set --project checks \"make test\" \"make lint\"",
		Args:              argumentsAre("a key and a value", cobra.MinimumNArgs(2)),
		ValidArgsFunction: completeKey,
		RunE: func(_ *cobra.Command, args []string) error {
			outcome, err := settings.Set(a.core, scope.request(a.dir, args[0]), args[1:])
			if err != nil {
				return err
			}
			if outcome.Warning != "" {
				defer a.note("%s", text.Inert("But "+outcome.Warning+"."))
			}
			value := text.Line(strings.Join(valueLines(outcome.Value), ", "), 200)
			return a.print(outcome, fmt.Sprintf("Set %s to %s in %s.\n", text.Name(outcome.Key), value, text.Name(outcome.File)))
		},
	}
	scope.addTo(cmd)
	return cmd
}

func (a *app) configUnsetCommand() *cobra.Command {
	var scope scopeFlags
	cmd := &cobra.Command{
		Use:               "unset KEY",
		Short:             "Remove a setting, or a group of them",
		Example:           "  locum config unset engine\n  locum config unset --local allow_hosts",
		Args:              argumentsAre("one key", cobra.ExactArgs(1)),
		ValidArgsFunction: completeKey,
		RunE: func(_ *cobra.Command, args []string) error {
			outcome, err := settings.Unset(a.core, scope.request(a.dir, args[0]))
			if err != nil {
				return err
			}
			format := "Removed %s from %s.\n"
			if outcome.Absent {
				format = "%s is not set in %s.\n"
			}
			return a.print(outcome, fmt.Sprintf(format, text.Name(outcome.Key), text.Name(outcome.File)))
		},
	}
	scope.addTo(cmd)
	return cmd
}

// argumentsAre gives a check of the arguments an error that says what they should be.
func argumentsAre(wanted string, check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("%s takes %s", cmd.Name(), wanted)
		}
		return nil
	}
}

// scopeFlags choose where a setting is saved.
type scopeFlags struct{ local, project bool }

func (f *scopeFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.local, "local", false, "for this project alone, in your own file")
	cmd.Flags().BoolVar(&f.project, "project", false, "in the project's .locum/config.yaml, which you share")
	cmd.MarkFlagsMutuallyExclusive("local", "project")
}

func (f *scopeFlags) request(dir, key string) settings.Request {
	request := settings.Request{Dir: dir, Key: key}
	switch {
	case f.local:
		request.Scope = settings.Local
	case f.project:
		request.Scope = settings.Shared
	}
	return request
}

func completeKey(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return config.Keys(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) printEntries(entries []config.Entry) error {
	byKey := map[string]any{}
	var rows [][]string
	for _, entry := range entries {
		byKey[entry.Key] = entry.Value
		for _, line := range valueLines(entry.Value) {
			rows = append(rows, []string{text.Name(entry.Key), text.Line(line, 1000)})
		}
	}
	return a.print(byKey, report.Table(rows))
}

// valueLines returns the items of a list, or any other value as one line.
func valueLines(value any) []string {
	switch value := value.(type) {
	case nil:
		return nil
	case []string:
		return value
	}
	return []string{fmt.Sprint(value)}
}
