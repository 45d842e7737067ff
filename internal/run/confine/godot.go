package confine

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// GodotProject returns the Godot project that the site's folder is in.
// Without one, the error is godot.ErrNoProject and the project's root is that folder.
func (s Site) GodotProject() (godot.Project, error) {
	if s.Project.Root == "" || !dirs.Within(s.Project.Root, godot.Root(s.Dir())) {
		return godot.Project{Root: s.Dir()}, godot.ErrNoProject
	}
	return godot.Open(s.Dir())
}

// LocateGodot finds the Godot that may run a game here.
func (s Site) LocateGodot(game godot.Project) (godot.Program, error) {
	program, err := game.Locate(s.Settings.Godot)
	if err == nil && program.Shared && s.Unconfined() {
		return godot.Program{}, fmt.Errorf("%s names %s, and with confinement off a project cannot choose a program: if you trust it, name it with %s",
			godot.SettingsFile, text.Name(program.Path), godot.Variable)
	}
	return program, err
}

// ForGodotVersion is the policy for asking a Godot outside the project for its version, in an empty folder.
func (s Site) ForGodotVersion(program godot.Program) sandbox.Policy {
	return withProgram(s.asCheck(s.base(), PassCaches{}), program)
}

// withGodot settles from the live project which Godot a workspace runs, so that no patch can choose another.
// It also puts locum on PATH, since "locum godot" is how checks and delegates run it.
func (s Site) withGodot(p sandbox.Policy) sandbox.Policy {
	p.Self = true
	game, err := s.GodotProject()
	if errors.Is(err, godot.ErrNoProject) && s.Settings.Godot == "" {
		return p
	}
	program, err := s.LocateGodot(game)
	if err != nil {
		p.Set = map[string]string{godot.ProblemVariable: err.Error()}
		return p
	}
	p.Set = map[string]string{godot.Variable: program.Path}
	return withProgram(p, program)
}

// withProgram lets a Godot run wherever it lies, unless it was only the project that named it.
func withProgram(p sandbox.Policy, program godot.Program) sandbox.Policy {
	if !program.Shared {
		p.Programs = append(p.Programs, program.Path)
	}
	return p
}

// ownGodot returns the path to include for a Godot that the user keeps in the project, where git is likely to ignore it.
func (s Site) ownGodot() []string {
	if s.Settings.Godot == "" {
		return nil
	}
	program, err := godot.Project{}.Locate(s.Settings.Godot)
	if err != nil {
		return nil
	}
	inside, err := filepath.Rel(s.Project.Root, program.Path)
	if err != nil || !filepath.IsLocal(inside) {
		return nil
	}
	return []string{inside}
}
