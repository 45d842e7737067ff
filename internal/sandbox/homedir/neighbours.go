package homedir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// These bound the work that a project's files can cause.
const (
	maxNeighbours = 64
	maxEntries    = 4096
	maxManifest   = 256 << 10
)

// manifests are the files in which a project names the folders that it is built from.
var manifests = strings.Fields(`
	go.mod go.work Cargo.toml package.json pnpm-workspace.yaml tsconfig.json deno.json pyproject.toml setup.cfg tox.ini pytest.ini
	Pipfile Gemfile composer.json pom.xml settings.gradle settings.gradle.kts build.gradle build.gradle.kts build.sbt deps.edn
	CMakeLists.txt Makefile makefile GNUmakefile justfile meson.build MODULE.bazel pubspec.yaml mix.exs Package.swift build.zig.zon
	cabal.project stack.yaml`)

// inherited are the starts of the names that tools look for in every folder above the one that they work in.
var inherited = strings.Fields(`
	.tool-versions .python-version .ruby-version .node-version .nvmrc .java-version .go-version .sdkmanrc mise.toml .mise.toml
	rust-toolchain rustfmt.toml .rustfmt.toml clippy.toml .clippy.toml Cargo.toml Cargo.lock go.work go.mod package.json node_modules
	tsconfig.json pnpm-workspace.yaml pyproject.toml uv.toml setup.cfg tox.ini pytest.ini ruff.toml .ruff.toml .editorconfig
	.prettierrc .eslintrc .babelrc .browserslistrc .clang-format .clang-tidy .golangci. .rubocop.yml .rspec .ignore .gitignore
	.npmrc .yarnrc .bunfig.toml global.json Directory.Build. AGENTS.md CLAUDE.md GEMINI.md`)

func isManifest(name string) bool {
	isRequirements := strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
	return isRequirements || strings.HasSuffix(name, ".csproj") || slices.Contains(manifests, name)
}

// Inherited lists the settings without credentials that tools find in the folders above dir.
// Many tools stop at such a file if they can see it but not read it.
func (h Homes) Inherited(dir string) []string {
	var paths []string
	for dir != "/" && h.Hold(filepath.Dir(dir)) {
		dir = filepath.Dir(dir)
		for _, entry := range list(dir, maxEntries) {
			name := entry.Name()
			if name == ".cargo" {
				name = ".cargo/config.toml"
			} else if !slices.ContainsFunc(inherited, func(start string) bool { return strings.HasPrefix(name, start) }) {
				continue
			}
			if path := filepath.Join(dir, name); isManifest(name) || !hasCredentials(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Neighbours lists what the project's manifests, links and virtual environments name outside it.
// files and links are paths in the project. It reads the live project, so a delegate's edits open nothing.
func (h Homes) Neighbours(project string, files, links []string) []string {
	n := &neighbours{homes: h, project: project}
	for _, name := range files {
		path := filepath.Join(project, name)
		switch base := filepath.Base(name); {
		case base == "pyvenv.cfg":
			n.environment(filepath.Dir(path))
		case base == "package.json":
			n.linkedPackages(filepath.Join(filepath.Dir(path), "node_modules"))
			n.manifest(path)
		case isManifest(base):
			n.manifest(path)
		}
	}
	for _, name := range links {
		n.add(filepath.Join(project, name))
	}
	for _, env := range []string{filepath.Join(project, ".venv"), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		n.environment(env)
	}
	for dir := filepath.Dir(project); dir != "/" && h.Hold(dir); dir = filepath.Dir(dir) {
		n.manifest(filepath.Join(dir, "go.work"))
	}
	return n.found
}

// neighbours is one call of Neighbours.
type neighbours struct {
	homes   Homes
	project string
	// found holds paths as they were named, and seen the real paths of the neighbours among them.
	found, seen []string
}

func (n *neighbours) manifest(path string) {
	for _, word := range words(head(path, maxManifest)) {
		word = expand(word)
		up := strings.Index(word, "../")
		switch {
		case n.homes.Hold(word):
			n.add(word)
		case strings.HasPrefix(word, "./") && !dirs.Within(n.project, path):
			n.add(filepath.Join(filepath.Dir(path), word))
		case up >= 0:
			n.add(filepath.Join(filepath.Dir(path), word[up:]))
		}
	}
}

// linkedPackages follows what npm link and its like have put into a node_modules.
func (n *neighbours) linkedPackages(dir string) {
	for _, entry := range list(dir, maxEntries) {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && entry.Name()[0] == '@' {
			n.linkedPackages(path)
		}
		if entry.Type() != os.ModeSymlink {
			continue
		}
		if target, _ := os.Readlink(path); !strings.Contains(target, ".pnpm/") {
			n.add(path)
		}
	}
}

// environment adds a Python environment's interpreter, and the folders that are installed in it with -e.
func (n *neighbours) environment(root string) {
	if !filepath.IsAbs(root) {
		return
	}
	n.found = append(n.found, n.homes.basePython(root, n.project)...)
	for _, version := range list(filepath.Join(root, "lib"), maxEntries) {
		if !strings.HasPrefix(version.Name(), "python") {
			continue
		}
		packages := filepath.Join(root, "lib", version.Name(), "site-packages")
		for _, entry := range list(packages, maxEntries) {
			if name := entry.Name(); strings.HasSuffix(name, ".pth") || strings.HasPrefix(name, "__editable__") {
				n.manifest(filepath.Join(packages, name))
			}
		}
	}
}

// add takes a path that the project names, if it may, and then what that folder's own manifests name.
func (n *neighbours) add(path string) {
	resolved := dirs.Real(path)
	if dirs.Within(n.project, resolved) || len(n.seen) == maxNeighbours || slices.Contains(n.seen, resolved) {
		return
	}
	if _, err := os.Stat(resolved); err != nil || !n.mayName(resolved) {
		return
	}
	n.seen = append(n.seen, resolved)
	n.found = append(n.found, path)
	n.found = append(n.found, n.homes.Inherited(resolved)...)
	for _, entry := range list(resolved, maxEntries) {
		if isManifest(entry.Name()) {
			n.manifest(filepath.Join(resolved, entry.Name()))
		}
	}
}

// mayName says what a project may have without trust: a freshly cloned one can name any path.
// It gets other code, but no hidden file, no folder around itself, and nothing that lies among the user's own files.
func (n *neighbours) mayName(path string) bool {
	if !n.homes.Hold(path) {
		return !slices.ContainsFunc(n.homes, func(home string) bool { return dirs.Within(path, home) }) && !IsSystem(path)
	}
	shared := path
	for !dirs.Within(shared, n.project) && !n.homes.IsCommon(shared) {
		shared = filepath.Dir(shared)
	}
	if shared == path || strings.Contains(path[len(shared):], "/.") {
		return false
	}
	if !n.homes.IsCommon(shared) {
		return true
	}
	if slices.Contains(n.homes, shared) {
		return isDir(path)
	}
	return slices.ContainsFunc(list(path, maxEntries), func(entry os.DirEntry) bool { return isManifest(entry.Name()) })
}
