// Package settings changes one setting in the user's file or the project's, and says what follows from that.
package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/usage"
)

// Scope says whom a setting is for.
type Scope int

// The scopes.
const (
	// Everywhere is the user's own file.
	Everywhere Scope = iota
	// Local is the project's section in the user's own file.
	Local
	// Shared is the project's file.
	Shared
)

// Request names a setting, and where to change it.
type Request struct {
	Dir   string
	Scope Scope
	Key   string
}

// Outcome is what a change did.
type Outcome struct {
	Key string `json:"key"`
	// Value is nil after Unset.
	Value any    `json:"value"`
	File  string `json:"file"`
	// Absent is true if there was nothing to unset.
	Absent bool `json:"absent,omitempty"`
	// Warning says why the new value is not in force here.
	Warning string `json:"warning,omitempty"`
}

// Set saves a setting. Every error is the caller's mistake, or their file's.
func Set(core *run.Core, r Request, values []string) (Outcome, error) {
	target, err := targetOf(core, r)
	if err != nil {
		return Outcome{}, err
	}
	entry, err := config.Preview(r.Key, values...)
	if err != nil {
		return Outcome{}, usage.Wrap(err)
	}
	if err := checkEngine(core, r.Dir, entry); err != nil {
		return Outcome{}, err
	}
	if err := target.Set(r.Key, values...); err != nil {
		return Outcome{}, usage.Wrap(err)
	}
	return Outcome{Key: entry.Key, Value: entry.Value, File: target.File(), Warning: warning(core, r, entry)}, nil
}

// Unset removes a setting, or a group of them.
func Unset(core *run.Core, r Request) (Outcome, error) {
	target, err := targetOf(core, r)
	if err != nil {
		return Outcome{}, err
	}
	removed, err := target.Unset(r.Key)
	if err != nil {
		return Outcome{}, usage.Wrap(err)
	}
	return Outcome{Key: strings.ToLower(r.Key), File: target.File(), Absent: !removed}, nil
}

func targetOf(core *run.Core, r Request) (config.Target, error) {
	target := config.Target{Paths: core.Paths, Shared: r.Scope == Shared}
	if r.Scope == Everywhere {
		return target, nil
	}
	project, err := workspace.Find(r.Dir)
	if err != nil {
		return target, usage.Wrap(err)
	}
	target.Root = project.Root
	return target, nil
}

// checkEngine refuses a setting that names an engine which does not exist, unless the setting defines it.
func checkEngine(core *run.Core, dir string, entry config.Entry) error {
	name := config.EngineIn(entry.Key)
	if entry.Key == "engine" {
		name = strings.ToLower(fmt.Sprint(entry.Value))
	}
	if name == "" || strings.HasSuffix(entry.Key, ".acp") {
		return nil
	}
	// Settings that do not load still give the built-in engines, and this change may be the one that mends them.
	settings, _ := core.Settings(dir)
	settings.Engine = name
	_, err := core.Agents.Choose(settings)
	return err
}

// warning says why a value that was just saved does not count in the user's folder, or returns "".
func warning(core *run.Core, r Request, saved config.Entry) string {
	settings, err := core.Settings(r.Dir)
	if err != nil {
		return "your settings do not load here: " + err.Error()
	}
	isWish := func(w config.Wish) bool { return w.Setting == saved.Key }
	if r.Scope == Shared && settings.Trust.Answer != config.Granted && slices.ContainsFunc(settings.Trust.Wishes, isWish) {
		return "a project can only ask for that: it counts once you agree with \"locum trust\""
	}
	// The key has just been checked.
	entries, _, _ := settings.Get(saved.Key)
	if holds(entries[0].Value, saved.Value) {
		return ""
	}
	return "another source wins here, such as a LOCUM_ variable or the project's settings: see \"locum config get " + saved.Key + "\""
}

// holds reports whether the value in force includes a saved one. Most lists add up across sources.
func holds(inForce, saved any) bool {
	items, isList := saved.([]string)
	if !isList {
		return strings.EqualFold(fmt.Sprint(inForce), fmt.Sprint(saved))
	}
	all, _ := inForce.([]string)
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(all, item) })
}
