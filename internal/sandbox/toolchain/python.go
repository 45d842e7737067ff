package toolchain

import (
	"path/filepath"
	"regexp"
)

func (s *setup) python() {
	s.own("PIP_CACHE_DIR", "pip")
	s.own("UV_CACHE_DIR", "uv")
	s.env["UV_LINK_MODE"] = "copy" // Lent files cannot be hard-linked.
	if s.Offline {
		s.env["UV_OFFLINE"] = "1"
	}
	s.keep("POETRY_VIRTUALENVS_PATH", userCache("pypoetry/virtualenvs"))
	s.pin("PYTHONUSERBASE", native("Python", home(".local")))
	s.pin("PYENV_ROOT", home(".pyenv"))
	s.pin("UV_PYTHON_INSTALL_DIR", xdg("DATA", ".local/share", "uv/python"))
	s.pin("PIP_CONFIG_FILE", xdg("CONFIG", ".config", "pip/pip.conf"), home(".pip/pip.conf"))
	if !s.uses("pyproject.toml setup.py requirements.txt requirements-dev.txt") {
		return
	}
	s.lend(loan{from: orEnv("PIP_CACHE_DIR", userCache("pip")), to: "pip", all: "http http-v2 wheels"})
	s.lend(loan{
		from: orEnv("UV_CACHE_DIR", xdg("CACHE", ".cache", "uv")), to: "uv",
		all: "archive-v*/* simple-v* wheels-v*", units: "archive-v", lockfile: "uv.lock", wanted: uvWanted,
	})
}

// uvWanted returns the index pages and wheels of the locked packages and of the usual build backends.
func uvWanted(from string, lock []byte) []string {
	names := []string{"setuptools", "wheel", "hatchling", "editables", "packaging", "pathspec", "pluggy", "trove-classifiers", "flit-core"}
	for _, match := range regexp.MustCompile(`(?m)^name = "([\w.-]+)"`).FindAllSubmatch(lock, -1) {
		names = append(names, string(match[1]))
	}
	globs := []string{"archive-v*/*"}
	for _, index := range matches(from, "simple-v*/pypi", "simple-v*/index/*") {
		for _, name := range names {
			globs = append(globs, filepath.Join(index, name+".rkyv"))
		}
	}
	for _, index := range matches(from, "wheels-v*/pypi", "wheels-v*/index/*") {
		for _, name := range names {
			globs = append(globs, filepath.Join(index, name))
		}
	}
	return globs
}
