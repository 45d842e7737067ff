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
	"github.com/locum/locum/internal/util/secret"
)

// managerFolders gives, for the variable that moves it, the folder in the home folder where a tool keeps its downloads.
var managerFolders = map[string]string{
	"ASDF_DATA_DIR": ".asdf", "ASDF_CONFIG_FILE": ".asdfrc", "GOENV_ROOT": ".goenv", "JENV_ROOT": ".jenv", "NODENV_ROOT": ".nodenv",
	"NVM_DIR": ".nvm", "OPAMROOT": ".opam", "PROTO_HOME": ".proto", "PUB_CACHE": ".pub-cache", "PYENV_ROOT": ".pyenv",
	"RBENV_ROOT": ".rbenv", "RUSTUP_HOME": ".rustup", "SDKMAN_DIR": ".sdkman", "VOLTA_HOME": ".volta", "CONDA_ENVS_PATH": ".conda/envs",
}

// managers keeps what version managers and environment managers have installed found, and what the user trusts trusted.
func (s *setup) managers() {
	for name, folder := range managerFolders {
		s.pin(name, home(folder))
	}
	s.pin("FNM_DIR", xdg("DATA", ".local/share", "fnm"), home(".fnm"))
	s.pin("UV_PYTHON_INSTALL_DIR", xdg("DATA", ".local/share", "uv/python"))
	// These are the user's choice for every folder, and so also for a project outside the home folder.
	s.offer("", "", home(".tool-versions"))
	s.rustupOverride()
	s.mise()
	s.direnv()
}

// rustupOverride carries over the toolchain that the user has set for the project's path, where the workspace has another.
func (s *setup) rustupOverride() {
	if s.Project == "" || s.Project == s.Root || s.env["RUSTUP_TOOLCHAIN"] != "" || !s.uses("Cargo.toml") {
		return
	}
	var saved struct{ Overrides map[string]string }
	// rustup reports a file that cannot be parsed.
	_ = toml.Unmarshal(s.readAnywhere(filepath.Join(orEnv("RUSTUP_HOME", home(".rustup")), "settings.toml")), &saved)
	for dir := filepath.Join(s.Project, filepath.Dir(s.files["Cargo.toml"][0])); dir != "/"; dir = filepath.Dir(dir) {
		if chosen := saved.Overrides[dir]; chosen != "" {
			s.env["RUSTUP_TOOLCHAIN"] = chosen
			return
		}
		// A nearer file wins over the override of a folder further up.
		if len(s.readAnywhere(dir+"/rust-toolchain.toml"))+len(s.readAnywhere(dir+"/rust-toolchain")) > 0 {
			return
		}
	}
}

// miseFiles are the names of mise's settings in a folder.
const miseFiles = "mise.toml .mise.toml mise.local.toml .mise.local.toml"

// mise carries the user's trust over to the workspace. mise records it by path, in a folder that it also writes to.
func (s *setup) mise() {
	data := orEnv("MISE_DATA_DIR", xdg("DATA", ".local/share", "mise"))
	config := orEnv("MISE_CONFIG_DIR", xdg("CONFIG", ".config", "mise"))
	state := orEnv("MISE_STATE_DIR", xdg("STATE", ".local/state", "mise"))
	// A path in a variable is made readable, and a trusted folder may hold all of the user's projects.
	delete(s.env, "MISE_TRUSTED_CONFIG_PATHS")
	if !exists(data) && !exists(state) && !exists(config) {
		return
	}
	s.pin("MISE_DATA_DIR", data)
	s.pin("MISE_CONFIG_DIR", config)
	for _, name := range matches(config, "conf.d/*.toml") {
		s.offer("", "", filepath.Join(config, name))
	}
	s.env["MISE_STATE_DIR"] = s.scratch("mise")
	s.own("MISE_CACHE_DIR", "xdg/mise")

	var global struct {
		Settings struct {
			Trusted []string `toml:"trusted_config_paths"`
		}
	}
	// mise reports a file that cannot be parsed.
	_ = toml.Unmarshal(s.readAnywhere(orEnv("MISE_GLOBAL_CONFIG_FILE", filepath.Join(config, "config.toml"))), &global)
	trusted := slices.Concat(global.Settings.Trusted, filepath.SplitList(os.Getenv("MISE_TRUSTED_CONFIG_PATHS")))
	var paths []string
	for _, path := range trusted {
		if dirs.Within(dirs.Real(fromHome(path)), s.Project) {
			paths = append(paths, s.Root)
		}
	}
	for _, name := range matches(state, "trusted-configs/*") {
		trusted = append(trusted, filepath.Join(state, name))
	}
	for _, path := range trusted {
		paths = append(paths, s.trustedByMise(dirs.Real(fromHome(path)))...)
	}
	if len(paths) > 0 {
		s.env["MISE_TRUSTED_CONFIG_PATHS"] = strings.Join(paths, ":")
	}
}

// trustedByMise returns what trust in a live path means for the workspace: the same path there, or the settings
// in a folder above the project.
func (s *setup) trustedByMise(live string) []string {
	if path, ok := s.moved(live); ok {
		return []string{path}
	}
	var files []string
	for dir := filepath.Dir(s.Project); dirs.Within(live, dir) && dir != "/"; dir = filepath.Dir(dir) {
		for name := range strings.FieldsSeq(miseFiles) {
			file := filepath.Join(dir, name)
			if content := string(s.readAnywhere(file)); content != "" && !holdsCredentials(content) {
				files = append(files, file)
			}
		}
	}
	return files
}

func holdsCredentials(content string) bool {
	clean, _ := secret.Scrub(content)
	return clean != content
}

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
	copyScript := func(script, name string) {
		if clean, _ := s.scrub("", script); clean != "" {
			_ = os.WriteFile(filepath.Join(own, name), []byte(clean), 0o600)
		}
	}
	copyScript(home(".direnvrc"), "direnvrc")
	for _, name := range matches(theirs, "direnvrc", "lib/*.sh") {
		copyScript(filepath.Join(theirs, name), name)
	}
	s.env["DIRENV_CONFIG"] = own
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
