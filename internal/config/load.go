// Package config finds locum's folders and reads its settings.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/yamlfile"
)

func defaults() Settings {
	return Settings{
		Shared: Shared{
			Timeout: Duration(2 * time.Hour),
			Silence: Duration(30 * time.Minute),
			Repair:  new(0),
			Checks:  Checks{Timeout: Duration(30 * time.Minute)},
		},
		Personal: Personal{MaxRuns: 8, DiskLimit: 20e9, Engines: map[string]Engine{}},
	}
}

// Load returns the settings for the project at root, or with "" for no project.
// The environment wins over the project's file, and that over the user's.
// What a project asks for beyond the shared settings counts only once the user has agreed to it.
func Load(paths Paths, root string) (Settings, error) {
	return LoadWith(paths, root, ProjectFile(root))
}

// LoadWith is Load with another file in place of the one that the project shares.
func LoadWith(paths Paths, root, projectFile string) (Settings, error) {
	s := defaults()
	if err := s.readUser(paths.UserFile(), root); err != nil {
		return s, err
	}
	if root != "" {
		if err := s.readProject(paths, root, projectFile); err != nil {
			return s, err
		}
	}
	s.Checks.Network = cmp.Or(s.Checks.Network, "private")
	return s, s.readEnvironment()
}

// userFile is what the user's own file holds.
type userFile struct {
	Settings `yaml:",inline"`
	Projects map[string]Settings `yaml:"projects"`
}

func (s *Settings) readUser(file, root string) error {
	var user userFile
	if err := read(file, &user); err != nil {
		return err
	}
	if err := s.overlay(user.Settings, file); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(user.Projects)) {
		if dirs.Real(Expand(Expand("/", "~"), path)) == root {
			if err := s.overlay(user.Projects[path], file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Settings) readProject(paths Paths, root, file string) error {
	var project Settings
	if err := read(file, &project); err != nil {
		return err
	}
	if err := project.validate(); err != nil {
		return fmt.Errorf("%s: %w", ProjectFile(""), err)
	}
	wanted, wishes := takeWishes(&project, *s)
	if key := firstKey(reflect.ValueOf(project.Personal)); key != "" {
		return fmt.Errorf("%s: a project cannot set %q, since its file is shared: move it to your own config.yaml, under projects", file, key)
	}
	s.Trust = readTrust(paths, root, append(wishes, fileWishes(root)...))
	if s.Trust.Answer == Granted {
		if err := s.overlay(wanted, ProjectFile("")); err != nil {
			return err
		}
	}
	return s.overlay(project, ProjectFile(""))
}

// firstKey returns the YAML key of the first field of a struct that is set.
func firstKey(v reflect.Value) string {
	for field, value := range v.Fields() {
		switch {
		case value.IsZero():
		case field.Anonymous:
			return firstKey(value)
		default:
			return field.Tag.Get("yaml")
		}
	}
	return ""
}

func read(file string, v any) error {
	err := yamlfile.Read(file, v)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return fmt.Errorf("%w (\"locum help config\" lists the settings)", err)
}

func (s *Settings) readEnvironment() error {
	var env Settings
	env.Engine, env.Model, env.Effort = os.Getenv("LOCUM_ENGINE"), os.Getenv("LOCUM_MODEL"), os.Getenv("LOCUM_EFFORT")
	env.Sandbox, env.Agy.Auth = os.Getenv("LOCUM_SANDBOX"), os.Getenv("LOCUM_AGY_AUTH")
	// Unlike a path in a file, one in a variable starts at the current folder.
	if env.Godot = os.Getenv("LOCUM_GODOT"); strings.Contains(env.Godot, "/") {
		cwd, _ := os.Getwd() // only a relative path needs it
		env.Godot = Expand(cwd, env.Godot)
	}
	for name, set := range map[string]func(string) error{
		"LOCUM_TIMEOUT":    env.Timeout.Set,
		"LOCUM_SILENCE":    env.Silence.Set,
		"LOCUM_DISK_LIMIT": func(v string) error { return env.DiskLimit.UnmarshalText([]byte(v)) },
		"LOCUM_CHECK":      func(v string) error { env.Checks.Commands = []string{v}; return nil },
		"LOCUM_MAX_RUNS": func(v string) (err error) {
			if env.MaxRuns, err = strconv.Atoi(v); err != nil || env.MaxRuns < 1 {
				return fmt.Errorf("%q is not a number of runs: use 1 or more", v)
			}
			return nil
		},
	} {
		if value := os.Getenv(name); value != "" {
			if err := set(value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return s.overlay(env, "a LOCUM_ variable")
}
