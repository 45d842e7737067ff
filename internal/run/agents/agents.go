// Package agents chooses an engine, and readies its agent for a turn or a question.
package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store/cache"
	"github.com/locum/locum/internal/util/usage"
)

// Registry knows the engines. It is safe for concurrent use.
type Registry struct {
	Paths config.Paths
	Cache cache.Cache
	// Engines returns the engines that exist under some settings, in the order in which they are tried by default.
	Engines func(config.Settings) []engine.Engine
}

// Choose returns the engine that the settings name, or else the first that is installed and ready.
// If none is ready, it returns the first that is installed, whose run then says what it lacks.
func (r Registry) Choose(s config.Settings) (engine.Engine, error) {
	if s.Engine != "" {
		return r.named(s)
	}
	var missing []string
	var unready []engine.Engine
	for _, e := range r.candidates(s) {
		_, err := e.Locate(r.Options(s, e))
		switch {
		case err != nil:
			missing = append(missing, e.Name())
		case checkAuth(e) != nil:
			unready = append(unready, e)
		default:
			return e, nil
		}
	}
	if len(unready) > 0 {
		return unready[0], nil
	}
	return nil, usage.Errorf("no coding agent is installed (looked for %s): \"locum doctor\" says how to get one, or give a shell line with --command",
		strings.Join(missing, ", "))
}

// Ready returns the engines that pass CheckReady, in the order in which they are tried by default.
// It ignores which engine the settings name, and leaves out the command engine.
func (r Registry) Ready(s config.Settings) []engine.Engine {
	return slices.DeleteFunc(r.candidates(s), func(e engine.Engine) bool { return r.CheckReady(s, e) != nil })
}

// CheckReady returns nil if e's agent is installed and seems to have a way to sign in, and otherwise the remedy.
// A missing sign-in is an *engine.Failure. It starts no process, so it cannot tell whether a credential still works.
func (r Registry) CheckReady(s config.Settings, e engine.Engine) error {
	if _, err := e.Locate(r.Options(s, e)); err != nil {
		return err
	}
	return checkAuth(e)
}

func checkAuth(e engine.Engine) error {
	if checker, ok := e.(engine.AuthChecker); ok {
		return checker.CheckAuth()
	}
	return nil
}

// candidates returns the engines that drive a coding agent.
func (r Registry) candidates(s config.Settings) []engine.Engine {
	all := slices.Clone(r.Engines(s))
	return slices.DeleteFunc(all, func(e engine.Engine) bool { return e.Name() == record.CommandEngine })
}

func (r Registry) named(s config.Settings) (engine.Engine, error) {
	all := r.Engines(s)
	var names []string
	for _, e := range all {
		names = append(names, e.Name())
	}
	i := slices.Index(names, s.Engine)
	if i < 0 {
		return nil, usage.Errorf("there is no engine %q: choose one of %s", s.Engine, strings.Join(names, ", "))
	}
	return all[i], nil
}

// Options returns what the settings say about e. They name no conversation.
func (r Registry) Options(s config.Settings, e engine.Engine) engine.Options {
	own := s.Engines[e.Name()]
	program := own.Program
	if strings.Contains(program, "/") {
		program = config.FromHome(program)
	}
	return engine.Options{
		Program: program,
		Model:   cmp.Or(s.Model, own.Model),
		Effort:  s.Effort,
		Cache:   filepath.Join(r.Paths.Cache, "engines", e.Name()),
	}
}
