// Package confine builds every sandbox policy. Whoever needs a confined process says what it is for, and gets a box.
package confine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Site is where, and under what confinement, processes will run.
type Site struct {
	Paths   config.Paths
	Project workspace.Project
	// Settings include the exceptions that the request made.
	Settings config.Settings
	Enforcer sandbox.Enforcer
	// Include names the ignored paths to bring into a workspace, relative to the project's root.
	Include []string
	// TestVariables name the user's variables that the checks get because the base's tests read them.
	TestVariables []string
	// Meter, if set, adds up what the site's processes use.
	Meter *limits.Meter
}

// Inside reports whether this process is itself confined by locum.
func Inside() bool { return sandbox.Inside() }

// ProjectSite returns the site of the project that holds dir. Every error is the caller's mistake.
func ProjectSite(paths config.Paths, dir string) (Site, error) {
	project, err := workspace.Find(dir)
	if err != nil {
		return Site{}, usage.Wrap(err)
	}
	s := Site{Paths: paths, Project: project}
	if !utf8.ValidString(s.Dir()) {
		return Site{}, usage.Errorf("the path %s is not UTF-8, so no record could lead back to it: rename the folder", text.Name(s.Dir()))
	}
	for _, own := range []string{paths.Store, paths.Cache} {
		if dirs.Within(project.Root, own) || dirs.Within(own, project.Root) {
			return Site{}, usage.Errorf("locum's folder %s and the project %s overlap: set LOCUM_HOME to a folder outside the project", own, project.Root)
		}
	}
	return s.Configure(config.ProjectFile(project.Root))
}

// AnySite is ProjectSite for work that needs no workspace. A folder that cannot be a project, such as the home folder,
// gives a site without one.
func AnySite(paths config.Paths, dir string) (Site, error) {
	project, _ := workspace.Find(dir)
	return Site{Paths: paths, Project: project}.Configure(config.ProjectFile(project.Root))
}

// Configure returns the site with its settings loaded. Those that the project shares are read from projectFile.
func (s Site) Configure(projectFile string) (Site, error) {
	var err error
	s.Settings, err = config.LoadWith(s.Paths, s.Project.Root, projectFile)
	if err != nil {
		return Site{}, usage.Wrap(err)
	}
	s.Enforcer, err = PickEnforcer(s.Settings)
	if err != nil {
		return Site{}, err
	}
	s.Include = slices.Concat(s.Settings.Include, s.ownGodot())
	return s, nil
}

// PickEnforcer returns the enforcer that the settings name, or else the strongest that works here.
func PickEnforcer(s config.Settings) (sandbox.Enforcer, error) {
	enforcer, err := sandbox.Pick(sandbox.Enforcer(s.Sandbox))
	return enforcer, usage.Wrap(err)
}

// Dir is the real path of the folder that the user works in.
func (s Site) Dir() string { return filepath.Join(s.Project.Root, s.Project.Sub) }

// Unconfined reports whether the user has turned confinement off.
func (s Site) Unconfined() bool { return s.Enforcer == sandbox.Off }

// With returns the site with a request's exceptions. Relative paths start at Dir.
func (s Site) With(e record.Exceptions) (Site, error) {
	access := config.Access{
		Env:        e.Env,
		AllowRead:  config.ExpandAll(s.Dir(), e.AllowRead),
		AllowWrite: config.ExpandAll(s.Dir(), e.AllowWrite),
	}
	if err := s.checkAccess(access); err != nil {
		return Site{}, usage.Wrap(err)
	}
	if slices.ContainsFunc(e.CheckEnv, func(name string) bool { return name == "" || strings.ContainsAny(name, "= ") }) {
		return Site{}, usage.Errorf("--check-env takes a variable's name alone: export its value first")
	}
	s.Settings.CheckEnv = slices.Concat(s.Settings.CheckEnv, e.CheckEnv)
	s.Settings.Access = s.Settings.Plus(access)
	settings, err := withNetworkExceptions(s.Settings, e)
	if err != nil {
		return Site{}, usage.Wrap(err)
	}
	s.Settings = settings
	s.Include = slices.Clone(s.Include)
	for _, typed := range e.Include {
		inside, err := s.includePath(typed)
		if err != nil {
			return Site{}, usage.Wrap(err)
		}
		s.Include = append(s.Include, inside)
	}
	return s, nil
}

func (s Site) checkAccess(a config.Access) error {
	for _, path := range slices.Concat(a.AllowRead, a.AllowWrite) {
		if _, err := os.Stat(path); err != nil {
			return errors.New("cannot allow " + path + ", which does not exist: create it first, or allow its folder")
		}
	}
	for _, typed := range a.AllowWrite {
		path := dirs.Real(typed)
		if dirs.Within(path, s.Project.Root) || dirs.Within(s.Project.Root, path) {
			return errors.New("--allow-write " + typed + " would let the run write into your project: allow a folder outside it")
		}
	}
	for _, name := range a.Env {
		if name == "" || strings.ContainsAny(name, "= ") {
			return errors.New("--env takes a variable's name alone: export its value first")
		}
	}
	return nil
}

// includePath returns a path or glob to include, relative to the project's root.
func (s Site) includePath(typed string) (string, error) {
	path := config.Expand(s.Dir(), typed)
	if !dirs.Within(s.Project.Root, path) {
		return "", errors.New("--include " + typed + " is outside the project: use --allow-read for such a path")
	}
	if _, err := os.Lstat(path); err != nil && !strings.ContainsAny(typed, "*?[{") {
		return "", errors.New("cannot include " + typed + ": it does not exist")
	}
	return filepath.Rel(s.Project.Root, path)
}
