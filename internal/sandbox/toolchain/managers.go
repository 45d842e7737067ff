package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/util/dirs"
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
	file := orEnv("MISE_GLOBAL_CONFIG_FILE", filepath.Join(config, "config.toml"))
	if s.offerFile("", "MISE_GLOBAL_CONFIG_FILE", file, s.keepVariables) {
		// mise would also find the original in a folder above the workspace, and stop at it.
		s.env["MISE_IGNORED_CONFIG_PATHS"] = strings.TrimSuffix(file+":"+s.env["MISE_IGNORED_CONFIG_PATHS"], ":")
	}
	if !exists(data) && !exists(state) && !exists(config) {
		return
	}
	s.pin("MISE_DATA_DIR", data)
	s.pin("MISE_CONFIG_DIR", config)
	for _, name := range matches(config, "conf.d/*.toml") {
		s.offerInPlace("", filepath.Join(config, name), s.keepVariables)
	}
	for _, above := range s.miseFilesAbove("/") {
		s.offerInPlace("", above, s.keepVariables)
	}
	s.env["MISE_STATE_DIR"] = s.scratch("mise")
	s.own("MISE_CACHE_DIR", "xdg/mise")

	var global struct {
		Settings struct {
			Trusted []string `toml:"trusted_config_paths"`
		}
	}
	// mise reports a file that cannot be parsed.
	_ = toml.Unmarshal(s.readAnywhere(file), &global)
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
	return s.miseFilesAbove(live)
}

// miseFilesAbove lists mise's settings in the folders above the project, up to top.
func (s *setup) miseFilesAbove(top string) []string {
	var files []string
	for dir := filepath.Dir(s.Project); dirs.Within(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		for name := range strings.FieldsSeq(miseFiles) {
			if file := filepath.Join(dir, name); isFile(file) {
				files = append(files, file)
			}
		}
	}
	return files
}
