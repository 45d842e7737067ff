package run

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
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// site is where, and under what confinement, processes will run.
type site struct {
	project  workspace.Project
	settings config.Settings
	enforcer sandbox.Enforcer
	// include is relative to the project's root.
	include []string
}

// site also makes the request's paths absolute, so that it means the same when it is read back.
func (c *Core) site(req *record.Request) (s site, err error) {
	if s.project, err = workspace.Find(req.Dir); err != nil {
		return s, &UsageError{err}
	}
	req.Dir = filepath.Join(s.project.Root, s.project.Sub)
	if !utf8.ValidString(req.Dir) {
		return s, Usagef("the path %s is not UTF-8, so no record could lead back to it: rename the folder", text.Name(req.Dir))
	}
	req.Scope, req.Include = s.respell(req.Scope), s.respell(req.Include)
	for _, own := range []string{c.Paths.Store, c.Paths.Cache} {
		if dirs.Within(s.project.Root, own) || dirs.Within(own, s.project.Root) {
			return s, Usagef("locum's folder %s and the project %s overlap: set LOCUM_HOME to a folder outside the project", own, s.project.Root)
		}
	}
	if s.settings, err = c.settings(s.project.Root); err != nil {
		return s, err
	}
	if err := s.addExceptions(req); err != nil {
		return s, &UsageError{err}
	}
	s.enforcer, err = pick(s.settings)
	return s, err
}

// respell gives the project's real root to absolute paths that reach it through a symlink, as $PWD often does.
func (s site) respell(paths []string) []string {
	paths = slices.Clone(paths)
	for i, typed := range paths {
		for top := filepath.Clean(typed); filepath.IsAbs(top) && top != "/"; top = filepath.Dir(top) {
			if dirs.Real(top) == s.project.Root {
				paths[i] = s.project.Root + strings.TrimPrefix(filepath.Clean(typed), top)
			}
		}
	}
	return paths
}

func pick(s config.Settings) (sandbox.Enforcer, error) {
	enforcer, err := sandbox.Pick(sandbox.Enforcer(s.Sandbox))
	if err != nil {
		return "", &UsageError{err}
	}
	return enforcer, nil
}

func (s *site) addExceptions(req *record.Request) error {
	for _, paths := range []*[]string{&req.AllowRead, &req.AllowWrite} {
		*paths = anchored(req.Dir, *paths)
		for _, path := range *paths {
			if _, err := os.Stat(path); err != nil {
				return errors.New("cannot allow " + path + ", which does not exist: create it first, or allow its folder")
			}
		}
	}
	for _, typed := range req.AllowWrite {
		if path := dirs.Real(typed); dirs.Within(path, s.project.Root) || dirs.Within(s.project.Root, path) {
			return errors.New("--allow-write " + typed + " would let the run write into your project: allow a folder outside it")
		}
	}
	for _, name := range req.Env {
		if name == "" || strings.ContainsAny(name, "= ") {
			return errors.New("--env takes a variable's name alone: export its value first")
		}
	}
	s.settings.Access = s.settings.Plus(config.Access{Env: req.Env, AllowRead: req.AllowRead, AllowWrite: req.AllowWrite})
	s.include = slices.Concat(s.settings.Include, s.ownGodot())
	for _, typed := range req.Include {
		path := config.Expand(req.Dir, typed)
		if !dirs.Within(s.project.Root, path) {
			return errors.New("--include " + typed + " is outside the project: use --allow-read for such a path")
		}
		if _, err := os.Lstat(path); err != nil && !strings.ContainsAny(typed, "*?[{") {
			return errors.New("cannot include " + typed + ": it does not exist")
		}
		rel, _ := filepath.Rel(s.project.Root, path) // it is within
		s.include = append(s.include, rel)
	}
	return nil
}
