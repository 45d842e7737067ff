package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// godotProject returns the Godot project that the site's folder is in. Without one, its root is that folder.
func (s site) godotProject() (godot.Project, error) {
	dir := filepath.Join(s.project.Root, s.project.Sub)
	if s.project.Root == "" || !dirs.Within(s.project.Root, godot.Root(dir)) {
		return godot.Project{Root: dir}, godot.ErrNoProject
	}
	return godot.Open(dir)
}

func (s site) locateGodot(game godot.Project) (godot.Program, error) {
	program, err := game.Locate(s.settings.Godot)
	if err == nil && program.Shared && s.enforcer == sandbox.Off {
		return godot.Program{}, fmt.Errorf("%s names %s, and with confinement off a project cannot choose a program: if you trust it, name it with %s",
			godot.SettingsFile, text.Name(program.Path), godot.Variable)
	}
	return program, err
}

// offerGodot settles from the live project which Godot a workspace runs, so that no patch can choose another.
// It also puts locum on PATH, since "locum godot" is how checks and delegates run it.
func (s site) offerGodot(p *sandbox.Policy) {
	p.Self = true
	game, err := s.godotProject()
	if errors.Is(err, godot.ErrNoProject) && s.settings.Godot == "" {
		return
	}
	program, err := s.locateGodot(game)
	if err != nil {
		p.Set = map[string]string{godot.ProblemVariable: err.Error()}
		return
	}
	if p.Set = map[string]string{godot.Variable: program.Path}; !program.Shared {
		p.Programs = append(p.Programs, program.Path)
	}
}

// ownGodot returns the path to include for a Godot that the user keeps in the project, where git is likely to ignore it.
func (s site) ownGodot() []string {
	if s.settings.Godot == "" {
		return nil
	}
	program, err := godot.Project{}.Locate(s.settings.Godot)
	if rel, _ := filepath.Rel(s.project.Root, program.Path); err == nil && filepath.IsLocal(rel) {
		return []string{rel}
	}
	return nil
}

// tryGodot finds the game's Godot, and asks it for its version, confined.
func (c *Core) tryGodot(ctx context.Context, s site, game godot.Project) (path string, v godot.Version, err error) {
	program, err := s.locateGodot(game)
	if err != nil {
		return "", v, err
	}
	ask := func(box *sandbox.Box) (err error) {
		v, err = game.Version(ctx, box.AsIs(), program.Path)
		return err
	}
	// Only a Godot that lies in the project needs a copy of it.
	if dirs.Within(s.project.Root, program.Path) {
		err = c.inCopy(ctx, ExecRequest{Request: record.Request{Dir: s.project.Root}, AsCheck: true}, ask)
		return program.Path, v, err
	}
	policy := forChecks(c.policy(s), s.settings)
	if policy.Cache = ""; !program.Shared {
		policy.Programs = []string{program.Path}
	}
	box, err := sandbox.New(s.enforcer, policy)
	if err == nil {
		err = cmp.Or(ask(box), box.Close())
	}
	return program.Path, v, err
}

// needGodot says why a Godot project cannot be run here. Any other project needs nothing.
func (c *Core) needGodot(ctx context.Context, s site) error {
	game, err := s.godotProject()
	switch {
	case errors.Is(err, godot.ErrNoProject) || s.enforcer == "":
		return nil
	case err == nil:
		_, _, err = c.tryGodot(ctx, s, game)
	}
	return err
}

func (c *Core) diagnoseGodot(ctx context.Context, s site) []Diagnosis {
	if _, err := s.godotProject(); errors.Is(err, godot.ErrNoProject) || s.enforcer == "" {
		return nil
	}
	info, err := c.GodotInfo(ctx, filepath.Join(s.project.Root, s.project.Sub))
	if err != nil {
		info.Problem = err.Error()
	}
	if info.Problem != "" {
		return []Diagnosis{{"godot", Broken, "cannot run this project", info.Problem}}
	}
	return []Diagnosis{{Name: "godot", State: Fine, Detail: info.Version + " at " + info.Godot}}
}

// GodotInfo describes the Godot project that holds dir, if one does, and the Godot that would run it.
func (c *Core) GodotInfo(ctx context.Context, dir string) (info godot.Info, err error) {
	info.Project, err = godot.Open(dirs.Real(dir))
	if info.Exists = !errors.Is(err, godot.ErrNoProject); info.Exists {
		if err == nil {
			info.Scenes, info.Scripts, err = info.Count()
		}
		if err != nil {
			return info, err
		}
	}
	var v godot.Version
	if sandbox.Inside() {
		var program godot.Program
		if program, err = info.Offered(); err == nil {
			info.Godot = program.Path
			v, err = info.Project.Version(ctx, sandbox.Nested(info.Root), program.Path)
		}
	} else {
		s, siteErr := c.anySite(info.Root)
		if siteErr != nil {
			return info, siteErr
		}
		info.Godot, v, err = c.tryGodot(ctx, s, info.Project)
	}
	if info.Version = v.Text; err != nil {
		info.Problem = err.Error()
	}
	return info, context.Cause(ctx)
}
