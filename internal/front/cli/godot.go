package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/op/game"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) godotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "godot ACTION",
		Short: "Check, run and debug a Godot project, confined",
		Long: `Check, run and debug the Godot 3 or 4 project that holds this folder.

Godot runs confined, in a copy of the project as it is now, with user:// data of its own.
It is the one in LOCUM_GODOT or your "godot" setting, else godot_path in .pi/godotmaker.yaml,
else one of the usual names on PATH.`,
		Example: "  locum godot headless\n  locum godot start levels/one.tscn -- --lives=9\n  locum godot debug-output",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usage.Errorf("name an action: project-info, headless, start, debug-output or stop")
		},
	}
	cmd.AddCommand(a.projectInfoCommand(), a.headlessCommand(), a.startGameCommand(), a.debugOutputCommand(), a.stopGameCommand())
	return cmd
}

func (a *app) projectInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "project-info",
		Aliases: []string{"project_info"},
		Short:   "Describe the project, and the Godot that runs it",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info, err := game.Info(cmd.Context(), a.core, a.dir)
			if err != nil {
				return err
			}
			return a.print(info, info.Text())
		},
	}
}

func (a *app) headlessCommand() *cobra.Command {
	var req godot.Request
	cmd := a.sceneCommand(&cobra.Command{
		Use:   "headless [flags] [SCENE] [-- ARG...]",
		Short: "Load every script and scene, play some frames, and exit 1 on any error",
	}, &req, func(ctx context.Context, req godot.Request) (godot.Report, error) {
		return game.Headless(ctx, a.core, req)
	})
	cmd.Flags().IntVar(&req.Frames, "frames", godot.DefaultFrames, "play `N` frames, 60 to a second of game time")
	cmd.Flags().Var((*config.Duration)(&req.Timeout), "timeout", fmt.Sprintf("call it a hang after `D` (default %s)", godot.CheckTime))
	return cmd
}

func (a *app) startGameCommand() *cobra.Command {
	var req godot.Request
	cmd := a.sceneCommand(&cobra.Command{
		Use:   "start [flags] [SCENE] [-- ARG...]",
		Short: "Run the game in the background, in place of any that is running",
	}, &req, game.Start)
	cmd.Flags().Var((*config.Duration)(&req.Timeout), "timeout", fmt.Sprintf("end the game after `D` (default %s)", godot.GameTime))
	return cmd
}

// sceneCommand gives cmd a scene and the game's arguments.
func (a *app) sceneCommand(cmd *cobra.Command, req *godot.Request, do func(context.Context, godot.Request) (godot.Report, error)) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			req.Args = args[dash:]
			args = args[:dash]
		}
		if len(args) > 1 {
			return errors.New("name one scene, and put -- before the game's arguments")
		}
		if len(args) == 1 {
			req.Scene = args[0]
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		req.Dir = a.dir
		r, err := do(cmd.Context(), *req)
		if err != nil {
			return err
		}
		return a.printOutcome(r, r.Text(r.Telling()), r.OK)
	}
	return cmd
}

func (a *app) debugOutputCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "debug-output",
		Aliases: []string{"debug_output"},
		Short:   "Show the game's output and errors, and whether it still runs",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			r, err := game.Report(a.core, a.dir)
			if err != nil {
				return err
			}
			return a.printOutcome(r, r.Text(len(r.Output)), r.OK)
		},
	}
}

func (a *app) stopGameCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End the game; its output stays",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := game.Stop(cmd.Context(), a.core, a.dir)
			if err != nil {
				return err
			}
			return a.print(r, r.Ending())
		},
	}
}

// godotHelpers are the commands that locum starts itself with.
func (a *app) godotHelpers() []*cobra.Command {
	return []*cobra.Command{{
		Use: game.ServeCommand, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return game.Serve(cmd.Context(), a.dir, a.In, a.Out)
		},
	}, {
		Use: game.SuperviseCommand, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error { return game.Supervise(cmd.Context(), a.core) },
	}}
}
