package toolchain

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// direnvSettings is the part of direnv.toml that processes get.
type direnvSettings struct {
	Global    map[string]any `toml:"global,omitempty"`
	Whitelist struct {
		Prefix []string `toml:"prefix,omitempty"`
		Exact  []string `toml:"exact,omitempty"`
	} `toml:"whitelist"`
}

// direnv gives direnv settings of the box's own, which allow the workspace's copy of each file that the user has allowed.
// Its own records are bound to the live path and to HOME.
func (s *setup) direnv() {
	if !s.uses(".envrc .env") {
		return
	}
	theirs := orEnv("DIRENV_CONFIG", xdg("CONFIG", ".config", "direnv"))
	var config direnvSettings
	for _, name := range []string{"config.toml", "direnv.toml"} {
		// A file that cannot be parsed allows nothing.
		_ = toml.Unmarshal(s.readAnywhere(filepath.Join(theirs, name)), &config)
	}
	config.Whitelist.Prefix = s.allowedInWorkspace(config.Whitelist.Prefix, true)
	config.Whitelist.Exact = s.allowedInWorkspace(slices.Concat(config.Whitelist.Exact, allowedByDirenv(s.Project)), false)
	content, err := toml.Marshal(config)
	if err != nil || len(config.Whitelist.Prefix)+len(config.Whitelist.Exact) == 0 {
		return
	}

	// Whatever cannot be written here, direnv reports as blocked or missing.
	own := filepath.Join(s.Temp, "direnv")
	_ = os.MkdirAll(filepath.Join(own, "lib"), 0o700)
	_ = os.WriteFile(filepath.Join(own, "direnv.toml"), content, 0o600)
	s.direnvScripts(theirs, own)
	s.env["DIRENV_CONFIG"] = own
}

// direnvScripts copies the user's library into own, with only the definitions that the project's own files use.
// Those are read in the live project, so that a delegate's edit brings no more.
func (s *setup) direnvScripts(theirs, own string) {
	copies := map[string]string{home(".direnvrc"): "direnvrc"}
	for _, name := range matches(theirs, "direnvrc", "lib/*.sh") {
		copies[filepath.Join(theirs, name)] = name
	}
	if isFile(filepath.Join(theirs, "direnvrc")) {
		delete(copies, home(".direnvrc"))
	}

	// direnv itself calls the function that says where environments are kept.
	library := newLibrary(s.inherits, "direnv_layout_dir")
	for _, name := range s.Files {
		if strings.HasPrefix(filepath.Base(name), ".envrc") {
			content, _ := text.ReadFile(filepath.Join(s.Project, name), maxSettings) // A file that cannot be read uses nothing.
			library.use(content)
		}
	}
	for script := range copies {
		library.add(string(s.readAnywhere(script)))
	}
	for script, name := range copies {
		if clean, _ := s.scrub("", script, library.keepUsed); clean != "" {
			// Whatever cannot be written here, direnv reports as missing.
			_ = os.WriteFile(filepath.Join(own, name), []byte(clean), 0o600)
		}
	}
}

// allowedInWorkspace returns the workspace's paths for those of the live project. With prefixes, a folder around the
// project stands for the whole workspace.
func (s *setup) allowedInWorkspace(live []string, prefixes bool) []string {
	var paths []string
	for _, path := range live {
		path = dirs.Real(fromHome(path))
		if prefixes && dirs.Within(path, s.Project) {
			path = s.Project
		}
		if path, ok := s.moved(path); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// allowedByDirenv returns the project's files that the user has allowed as they are now.
// direnv names each record by a digest of the file's path and content, and writes the path into it.
func allowedByDirenv(project string) []string {
	records := xdg("DATA", ".local/share", "direnv/allow")
	var files []string
	for _, name := range matches(records, "*") {
		record, _ := os.ReadFile(filepath.Join(records, name)) // What cannot be read allows nothing.
		file := strings.TrimSuffix(string(record), "\n")
		if !dirs.Within(project, dirs.Real(file)) || !isFile(file) {
			continue
		}
		content, _ := os.ReadFile(file)
		if name == fmt.Sprintf("%x", sha256.Sum256(append([]byte(file+"\n"), content...))) {
			files = append(files, file)
		}
	}
	return files
}
