package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// Paths are the folders that locum keeps its own files in.
type Paths struct {
	// Config holds the user's config.yaml.
	Config string
	// Store holds the runs. Nothing can rebuild it.
	Store string
	// Cache holds workspaces and toolchain caches.
	Cache string
}

// FindPaths follows LOCUM_HOME, or else the XDG variables. It creates nothing.
func FindPaths() (Paths, error) {
	if root := os.Getenv("LOCUM_HOME"); root != "" {
		root, err := filepath.Abs(root)
		if err != nil {
			return Paths{}, err
		}
		root = dirs.Real(root)
		return Paths{Config: root, Store: filepath.Join(root, "store"), Cache: filepath.Join(root, "cache")}, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, fmt.Errorf("find a place for locum's files: %w; set HOME or LOCUM_HOME", err)
	}
	xdg := func(variable, usual string) string {
		return dirs.Real(filepath.Join(resolve(home, cmp.Or(os.Getenv(variable), usual)), "locum"))
	}
	return Paths{
		Config: xdg("XDG_CONFIG_HOME", ".config"),
		Store:  xdg("XDG_STATE_HOME", ".local/state"),
		Cache:  xdg("XDG_CACHE_HOME", ".cache"),
	}, nil
}

// UserFile is the path of the user's settings.
func (p Paths) UserFile() string { return filepath.Join(p.Config, "config.yaml") }

// ProjectFile is the path of the settings that the project at root shares.
func ProjectFile(root string) string { return filepath.Join(root, ".locum", "config.yaml") }

// Expand makes a path that a person typed absolute: ~ is their home, and a relative one starts at dir.
func Expand(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return resolve(dir, path)
}

// ExpandAll is Expand for a list, which it leaves as it is.
func ExpandAll(dir string, paths []string) []string {
	var expanded []string
	for _, path := range paths {
		expanded = append(expanded, Expand(dir, path))
	}
	return expanded
}

// FromHome makes a path in the user's settings absolute. A relative one starts at their home.
func FromHome(path string) string { return Expand(Expand("/", "~"), path) }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
