package tools

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/op/game"
	"github.com/locum/locum/internal/util/text"
)

// godotOutput is how much of a game's output a model gets.
const godotOutput = 8 << 10

func (s Set) godotTool() Tool {
	return Tool{
		Name: "godot",
		Description: "Run this Godot project in a confined copy, with no window. headless loads every script and scene, plays some frames " +
			"and gives each error's file and line. start runs the game in the background as the files are now, in place of any that is running; " +
			"debug_output gives its output and errors; stop ends it.",
		Schema: schema(`
			"action": {"type": "string", "enum": ["project_info", "project-info", "headless", "start", "debug_output", "debug-output", "stop"]},
			"scene": {"type": "string", "description": "res:// path; default: the main scene"},
			"args": {"type": "array", "items": {"type": "string"}, "description": "For the game, as --name=value"},
			"frames": {"type": "integer", "description": "For headless; 60 is a second"}`, "action"),
		Call: s.callGodot,
	}
}

func (s Set) callGodot(ctx context.Context, call Call) (Result, error) {
	var args struct {
		Action string   `json:"action"`
		Scene  string   `json:"scene"`
		Args   []string `json:"args"`
		Frames int      `json:"frames"`
	}
	err := Decode(call.Args, &args)
	if err != nil {
		return Result{}, err
	}
	req := godot.Request{Dir: call.Dir, Scene: args.Scene, Args: args.Args, Frames: args.Frames}
	if call.Progress != nil {
		var pulsing sync.WaitGroup
		defer pulsing.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pulsing.Go(func() { pulse(ctx, func() string { return "Godot is at work" }, call.Progress) })
	}
	var r godot.Report
	switch strings.ReplaceAll(strings.ToLower(args.Action), "-", "_") {
	case "project_info":
		info, err := game.Info(ctx, s.Core, call.Dir)
		return Result{Text: info.Text(), Data: info}, err
	case "headless":
		// Short enough for a hang to be reported before a host gives up.
		req.Timeout = s.Patience
		r, err = game.Headless(ctx, s.Core, req)
	case "start":
		patient, cancel := context.WithTimeout(ctx, s.Patience)
		defer cancel()
		r, err = game.Start(patient, req)
	case "debug_output":
		r, err = game.Report(s.Core, call.Dir)
	case "stop":
		r, err = game.Stop(ctx, s.Core, call.Dir)
		r.Output = ""
		return Result{Text: r.Ending(), Data: r}, err
	default:
		return Result{}, fmt.Errorf("there is no action %q: use project_info, headless, start, debug_output or stop", text.Line(args.Action, 40))
	}
	r.Output = text.Clip(text.Inert(r.Output), godotOutput)
	return Result{Text: r.Text(godotOutput), Data: r, IsError: r.State == godot.Failed || r.State == godot.None}, err
}
