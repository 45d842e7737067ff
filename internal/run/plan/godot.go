package plan

import (
	"context"
	"errors"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
)

// TryGodot finds the game's Godot, and asks it for its version, confined.
func (p Planner) TryGodot(ctx context.Context, site confine.Site, game godot.Project) (path string, version godot.Version, err error) {
	program, err := site.LocateGodot(game)
	if err != nil {
		return "", version, err
	}
	ask := func(policy sandbox.Policy) error {
		box, err := site.Open(policy)
		if err != nil {
			return err
		}
		version, err = game.Version(ctx, box.AsIs(), program.Path)
		return errors.Join(err, box.Close())
	}
	// Only a Godot that lies in the project needs a copy of it.
	if dirs.Within(site.Project.Root, program.Path) {
		err = snapshot.UsePass(ctx, p.Ledger, site, nil, func(w confine.Workspace) error { return ask(site.ForCheck(w)) })
	} else {
		err = ask(site.ForGodotVersion(program))
	}
	return program.Path, version, err
}
