package toolchain

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// editables serves an environment outside the project, such as conda's or Poetry's, in which the project is installed
// with -e. That install names the live path, and cannot be rewritten, so the workspace's folders are put before it.
func (s *setup) editables() {
	if s.Project == "" || s.Project == s.Root {
		return
	}
	envs := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if poetry := s.env["POETRY_VIRTUALENVS_PATH"]; poetry != "" && s.uses("poetry.lock") {
		for _, name := range matches(poetry, "*") {
			envs = append(envs, filepath.Join(poetry, name))
		}
	}
	paths := filepath.SplitList(s.env["PYTHONPATH"])
	for _, env := range envs {
		if env == "" || dirs.Within(s.Project, env) {
			continue
		}
		for _, name := range matches(env, "lib/*/site-packages/*.pth", "lib/*/site-packages/__editable__*_finder.py") {
			for _, dir := range importFolders(filepath.Join(env, name)) {
				if dir = dirs.Real(dir); dirs.Within(s.Project, dir) && !slices.Contains(paths, dir) {
					paths = append(paths, dir)
					s.env["PYTHONPATH"] = strings.Join(paths, ":") // The box moves the project's path in every variable.
				}
			}
		}
	}
}

// importFolders returns the folders that a .pth file, or setuptools' finder, makes Python import from.
func importFolders(file string) []string {
	data, _ := os.ReadFile(file)
	var folders []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); filepath.IsAbs(line) {
			folders = append(folders, line)
		} else if strings.HasPrefix(line, "MAPPING") {
			for _, match := range regexp.MustCompile(`'\w+': '(/[^']+)'`).FindAllStringSubmatch(line, -1) {
				folders = append(folders, filepath.Dir(match[1]))
			}
		}
	}
	return folders
}
