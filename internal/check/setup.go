package check

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// installer returns the command that installs what a manifest in f asks for, and where it runs. It may have none.
type installer func(f folder, file string) (home folder, command string)

// manifest says what a kind of file means for dependencies.
type manifest struct {
	// matters picks the part of the file that does. Nil means all of it.
	matters func(content string) string
	install installer
	// language is set for Python, where an install is not always possible.
	language language
}

var (
	requirementsFile = text.Pattern(`(^|/)([^/]*requirements[^/]*|requirements/[^/]+)\.txt$`)
	// sampleFolder holds manifests that are data, or someone else's.
	sampleFolder = text.Pattern(`(^|/)(testdata|_*fixtures?_*|node_modules|vendor|third_party)/`)
)

func manifestAt(name string) (manifest, bool) {
	switch file := path.Base(name); file {
	case "package.json":
		fields := []string{
			"dependencies", "devDependencies", "optionalDependencies", "peerDependencies",
			"overrides", "resolutions", "workspaces", "pnpm", "packageManager", "patchedDependencies",
		}
		return manifest{matters: packagePart(fields, installScripts), install: installNode}, true
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb":
		return manifest{install: installNode}, true
	case "go.mod", "go.sum", "go.work", "go.work.sum":
		return manifest{matters: goDirectives, install: installGo}, true
	case "Cargo.toml":
		matters := only(func(key string) bool {
			return strings.Contains(key, "dependencies") || under("patch", "replace", "features", "workspace.members")(key)
		})
		return manifest{matters: matters, install: installCargo}, true
	case "Cargo.lock":
		return manifest{install: installCargo}, true
	case "pyproject.toml":
		return pythonManifest(only(func(key string) bool {
			return strings.Contains(key, "dependenc") || under("tool.uv", "build-system", "project.scripts", "project.entry-points")(key)
		})), true
	case "setup.cfg":
		return pythonManifest(only(under("options.install_requires", "options.extras_require", "options.entry_points"))), true
	case "setup.py", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock":
		return pythonManifest(nil), true
	case "composer.json":
		return manifest{matters: packagePart([]string{"require", "require-dev", "autoload", "autoload-dev"}, nil), install: installComposer}, true
	case "composer.lock":
		return manifest{install: installComposer}, true
	case "Gemfile", "Gemfile.lock", "mix.lock", "pubspec.lock":
		// These tools refuse to run on an install that does not fit. The files count for a configured setup command.
		return manifest{}, true
	}
	return pythonManifest(only(func(string) bool { return true })), requirementsFile().MatchString(name)
}

func pythonManifest(matters func(string) string) manifest {
	return manifest{matters: matters, install: installPython, language: python}
}

// In returns the plan for another copy of the project, whose files it then reads.
func (pl Plan) In(tree string) Plan {
	if pl.top.root != "" {
		pl.top.root = tree
	}
	return pl
}

// Setup returns the commands that install dependencies for p, and the changed files that make them needed:
// manifests, lockfiles, what an install's scripts read, and sources that are installed as a copy.
// The commands depend on the lockfiles in the tree that the plan was made from, which by now should be base + p.
func (pl Plan) Setup(p *patch.Patch) (commands []Check, manifests []string) {
	add := func(install Check) {
		same := func(other Check) bool { return other.Command == install.Command && other.Dir == install.Dir }
		if install.Command != "" && !slices.ContainsFunc(commands, same) {
			commands = append(commands, install)
		}
	}
	for _, c := range p.Changes {
		m, ok := manifestAt(c.Path)
		if !ok || c.New == nil || sampleFolder().MatchString(c.Path) || !alters(p, c, m.matters) {
			continue
		}
		manifests = append(manifests, c.Path)
		install := Check{Command: pl.setup, Reason: "the patch changes " + text.Name(c.Path), Dir: "."}
		if pl.setup == "" && m.install != nil && pl.top.root != "" {
			var home folder
			home, install.Command = m.install(pl.top.in(path.Dir(c.Path)), path.Base(c.Path))
			install.Dir = home.dir
		}
		add(install)
	}
	addFor := func(installed []installedCopy, why string) {
		for _, c := range installed {
			if !slices.Contains(manifests, c.changed) {
				manifests = append(manifests, c.changed)
			}
			install := Check{Command: pl.setup, Reason: "the patch changes " + text.Name(c.changed) + why, Dir: "."}
			if pl.setup == "" {
				install.Command = c.command
				install.Dir = c.home.dir
			}
			add(install)
		}
	}
	addFor(pl.installInputs(p), ", which an install uses")
	addFor(pl.copies(p), ", which is installed as a copy")
	return commands, manifests
}

func installGo(f folder, _ string) (folder, string) {
	if !f.installed("go") || f.has("vendor/modules.txt") {
		return f, ""
	}
	return f, "go mod download"
}

func installCargo(f folder, _ string) (folder, string) {
	if !f.installed("cargo") {
		return f, ""
	}
	if home, locked := nearest(f, "Cargo.lock"); locked && (home.dir == f.dir || settings(home.peek("Cargo.toml"), under("workspace")) != "") {
		return home, "cargo fetch --locked"
	}
	return f, "cargo fetch"
}

func installComposer(f folder, _ string) (folder, string) {
	if !f.installed("composer") || !f.hasFolder("vendor") {
		return f, ""
	}
	return f, "composer install --no-interaction"
}
