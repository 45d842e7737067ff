// Package game runs a Godot project for the user: headless as a check, or as a game that outlives its caller.
package game

import (
	"context"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
)

// Info describes the Godot project that holds dir, if one does, and the Godot that would run it.
func Info(ctx context.Context, core *run.Core, dir string) (godot.Info, error) {
	info, err := describe(dir)
	if err != nil {
		return info, err
	}
	var version godot.Version
	var problem error
	if confine.Inside() {
		info.Godot, version, problem = tryOffered(ctx, info.Project)
	} else {
		site, err := confine.AnySite(core.Paths, info.Root)
		if err != nil {
			return info, err
		}
		info.Godot, version, problem = core.Planner.TryGodot(ctx, site, info.Project)
	}
	info.Version = version.Text
	if problem != nil {
		info.Problem = problem.Error()
	}
	return info, context.Cause(ctx)
}

// describe returns what the project's own files say.
func describe(dir string) (godot.Info, error) {
	project, err := godot.Open(dirs.Real(dir))
	info := godot.Info{Project: project, Exists: !errors.Is(err, godot.ErrNoProject)}
	if !info.Exists {
		return info, nil
	}
	if err != nil {
		return info, err
	}
	info.Scenes, info.Scripts, err = project.Count()
	if err != nil {
		return info, fmt.Errorf("count the project's files: %w", err)
	}
	return info, nil
}

// tryOffered asks the Godot that locum has offered to this workspace for its version.
func tryOffered(ctx context.Context, project godot.Project) (string, godot.Version, error) {
	program, err := project.Offered()
	if err != nil {
		return "", godot.Version{}, err
	}
	version, err := project.Version(ctx, sandbox.Nested(project.Root), program.Path)
	return program.Path, version, err
}
