package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Poetry and Pipenv keep a project's environment outside it, under a name with a digest of the project's path.
// Where the workspace has a path of its own, a folder of links gives each environment the name that they look for.

func (s *setup) poetryEnvironments() {
	theirs := s.env["POETRY_VIRTUALENVS_PATH"]
	var folders []string
	for _, lock := range s.files["poetry.lock"] {
		folders = append(folders, path.Dir(lock))
	}
	s.renameEnvironments("POETRY_VIRTUALENVS_PATH", theirs, folders)
}

func (s *setup) pipenvEnvironments() {
	if !s.uses("Pipfile") {
		return
	}
	theirs := cmp.Or(fromHome(s.env["WORKON_HOME"]), xdg("DATA", ".local/share", "virtualenvs"))
	s.keep("WORKON_HOME", theirs)
	s.renameEnvironments("WORKON_HOME", theirs, s.files["Pipfile"])
}

// renameEnvironments points a variable at links to the environments in theirs that are named after these paths of the project.
func (s *setup) renameEnvironments(variable, theirs string, paths []string) {
	if s.Project == "" || s.Project == s.Root || len(paths) == 0 || !filepath.IsAbs(theirs) {
		return
	}
	var digests []string
	for _, name := range paths {
		digests = append(digests, pathDigest(filepath.Join(s.Project, name)), pathDigest(filepath.Join(s.Root, name)))
	}
	rename := strings.NewReplacer(digests...).Replace

	// An environment that cannot be linked is one that the tool reports as missing.
	own := filepath.Join(s.Temp, strings.ToLower(variable))
	_ = os.MkdirAll(own, 0o700)
	for _, name := range matches(theirs, "*") {
		if rename(name) != name {
			s.Reads = append(s.Reads, filepath.Join(theirs, name))
			_ = os.Symlink(filepath.Join(theirs, name), filepath.Join(own, rename(name)))
		}
	}
	// Poetry notes here which of a project's environments is in use.
	if chosen := s.readAnywhere(filepath.Join(theirs, "envs.toml")); len(chosen) > 0 {
		_ = os.WriteFile(filepath.Join(own, "envs.toml"), []byte(rename(string(chosen))), 0o600)
	}
	s.env[variable] = own
}

// pathDigest is the part of an environment's name that both tools derive from a path.
func pathDigest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base64.URLEncoding.EncodeToString(sum[:6])
}
