package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

func (s *setup) python() {
	s.own("PIP_CACHE_DIR", "pip")
	s.own("UV_CACHE_DIR", "uv")
	s.env["UV_LINK_MODE"] = "copy" // Lent files cannot be hard-linked.
	if s.Offline {
		s.env["UV_OFFLINE"] = "1"
	}
	s.keep("POETRY_VIRTUALENVS_PATH", userCache("pypoetry/virtualenvs"))
	s.editables()
	s.poetryEnvironments()
	s.pipenvEnvironments()
	s.pin("PYTHONUSERBASE", native("Python", home(".local")))
	if !s.uses("pyproject.toml setup.py requirements.txt requirements-dev.txt") {
		return
	}
	s.lend(loan{from: orEnv("PIP_CACHE_DIR", userCache("pip")), to: "pip", all: "http http-v2 wheels"})
	s.lend(loan{
		from: orEnv("UV_CACHE_DIR", xdg("CACHE", ".cache", "uv")), to: "uv",
		all: "archive-v* simple-v* wheels-v*", lockfile: "uv.lock", wanted: s.uvWanted,
	})
}

// poetrySettings gives Poetry a folder of the box's own if the user's holds credentials. It stops at a file that it cannot read.
func (s *setup) poetrySettings() {
	theirs := orEnv("POETRY_CONFIG_DIR", native("Application Support/pypoetry", xdg("CONFIG", ".config", "pypoetry")))
	clean, withheld := s.scrub("python", filepath.Join(theirs, "config.toml"), nil)
	logins := filepath.Join(theirs, "auth.toml")
	if s.allows(logins) || !withheld && !exists(logins) {
		return
	}
	// Without the copy, Poetry uses its defaults.
	own := filepath.Join(s.Temp, "poetry")
	_ = os.Mkdir(own, 0o700)
	_ = os.WriteFile(filepath.Join(own, "config.toml"), []byte(clean), 0o600)
	s.env["POETRY_CONFIG_DIR"] = own
}

// backendDependencies are what the usual build backends depend on. No file of the project's names them.
const backendDependencies = "setuptools setuptools-scm wheel editables packaging pathspec pluggy tomli tomlkit trove-classifiers"

// buildRequirements names the packages that building the project itself needs.
func (s *setup) buildRequirements() []string {
	names := strings.Fields(backendDependencies)
	list, item := regexp.MustCompile(`(?ms)^requires\s*=\s*\[.*?\]\s*$`), regexp.MustCompile(`[\[,]\s*["']([\w-]+)`)
	for _, project := range s.files["pyproject.toml"] {
		for _, match := range item.FindAllSubmatch(list.Find(s.read(project)), -1) {
			names = append(names, strings.ToLower(strings.ReplaceAll(string(match[1]), "_", "-")))
		}
	}
	return names
}

// uvWanted returns the index pages and unpacked wheels of the build backends, and of each locked package that the
// project's environment lacks.
func (s *setup) uvWanted(from string, lock []byte) []string {
	installed := strings.Join(matches(s.Workspace, ".venv/lib/*/site-packages/*.dist-info"), "\n")
	var wheels []string
	for _, name := range s.buildRequirements() {
		wheels = append(wheels, name+"/*")
	}
	for _, locked := range regexp.MustCompile(`(?m)^name = "([\w.-]+)"\r?\nversion = "([\w.+]+)"`).FindAllStringSubmatch(string(lock), -1) {
		if name, version := locked[1], locked[2]; !strings.Contains(installed, "/"+strings.ReplaceAll(name, "-", "_")+"-"+version+".dist-info") {
			wheels = append(wheels, name+"/"+version+"-*")
		}
	}
	var globs []string
	for _, index := range matches(from, "simple-v*/pypi", "simple-v*/index/*") {
		for _, wheel := range wheels {
			globs = append(globs, path.Join(index, path.Dir(wheel)+".rkyv"))
		}
	}
	for _, index := range matches(from, "wheels-v*/pypi", "wheels-v*/index/*") {
		for _, wheel := range wheels {
			for _, name := range matches(from, path.Join(index, wheel)) {
				// Beside each wheel's record is a link to where it is unpacked.
				if unpacked, err := os.Readlink(filepath.Join(from, name)); err == nil {
					name = path.Join(path.Base(path.Dir(unpacked)), path.Base(unpacked))
				}
				globs = append(globs, name)
			}
		}
	}
	return globs
}
