package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// installScripts are those of a package.json that an install runs.
var installScripts = []string{"preinstall", "install", "postinstall", "prepare"}

// packagePatch matches the files with which patch-package, pnpm, Yarn and bun alter a dependency as they install it.
var packagePatch = text.Pattern(`(^|/)patches/(.*/)?[^/]+\.patch$`)

// installInputs finds the Node packages whose node_modules was made from a file that p changes, other than a manifest.
func (pl Plan) installInputs(p *patch.Patch) []installedCopy {
	if pl.top.root == "" {
		return nil
	}
	var found []installedCopy
	reads := map[string]func(string) bool{}
	for _, c := range p.Changes {
		if sampleFolder().MatchString(c.Path) {
			continue
		}
		for f := range pl.top.in(path.Dir(c.Path)).upwards() {
			if reads[f.dir] == nil {
				reads[f.dir] = readByInstall(f)
			}
			if reads[f.dir](c.Path) {
				found = append(found, freshInstall(f, c.Path))
			}
		}
	}
	return found
}

// readByInstall returns a test for the files that an install of the package in f makes something of.
func readByInstall(f folder) func(file string) bool {
	if !f.has("package.json") {
		return func(string) bool { return false }
	}
	scripts := installCode(f)
	declared := f.peek("package.json") + f.peek("pnpm-workspace.yaml")
	return func(file string) bool {
		name := path.Base(file)
		switch {
		case name == "package.json" || isProse(file):
			return false
		case path.Ext(file) == ".patch":
			return strings.Contains(declared, name) || strings.Contains(scripts, "--patch-dir") || (scripts != "" && packagePatch().MatchString(file))
		case path.Ext(file) == ".prisma":
			return strings.Contains(declared, `"@prisma/client"`)
		case stem(file) == "index":
			name = strings.TrimPrefix(file, f.dir+"/")
		}
		return path.Ext(name) != "" && strings.Contains(scripts, name) && regexp.MustCompile(`(^|[^\w.-])`+regexp.QuoteMeta(name)+`\b`).MatchString(scripts)
	}
}

// installCode returns the text of a package's install scripts, and of the scripts and files that they start.
// A prepare script usually builds the package itself, which is no part of node_modules, so it counts only if it patches.
func installCode(f folder) string {
	pkg := f.nodePackage()
	started := newGuards()
	var code strings.Builder
	for _, name := range installScripts {
		if script := pkg.script(name); name != "prepare" || strings.Contains(script, "patch") {
			started.follow(f, script)
			code.WriteString(script + "\n")
		}
	}
	for _, name := range started.scripts[f.name("package.json")] {
		code.WriteString(pkg.script(name) + "\n")
	}
	top := folder{root: f.root, dir: "."}
	for file := range started.files {
		code.WriteString(file + "\n" + top.peek(file) + "\n")
	}
	return strings.TrimSpace(code.String())
}

// freshInstall installs a package's dependencies from nothing. Only npm ci does that by itself: the others would call
// themselves up to date, or apply a new patch on top of the old one.
func freshInstall(f folder, changed string) installedCopy {
	home, command := installNode(f, "")
	if command != "" && !strings.HasPrefix(command, "npm ci") {
		command = "rm -rf node_modules && " + command
	}
	return installedCopy{changed: changed, home: home, command: command}
}

// NotInstalled returns the changed files that the checks see only through an older install, which locum cannot repeat.
func (pl Plan) NotInstalled(p *patch.Patch) []Unchecked {
	if pl.setup != "" || pl.top.root == "" {
		return nil
	}
	var stale []Unchecked
	for _, c := range slices.Concat(pl.copies(p), pl.installInputs(p), pl.pythonRequirements(p)) {
		if c.command == "" {
			cause := "what is installed predates the patch, and locum cannot install it again; use an environment in the project, or set checks.setup"
			stale = append(stale, Unchecked{File: c.changed, Cause: cause})
		}
	}
	return stale
}

// startsPython matches a line that uses the installed Python packages. tox and "uv run" install their own.
var startsPython = text.Pattern(`(^|[\s/])(python[\d.]*|pytest)(\s|$)`)

// pythonRequirements finds the changes to the dependencies of a Python project that one of the checks tests.
func (pl Plan) pythonRequirements(p *patch.Patch) []installedCopy {
	var found []installedCopy
	for _, c := range p.Changes {
		m, ok := manifestAt(c.Path)
		if !ok || m.language != python || c.New == nil || c.Old == nil || !alters(p, c, m.matters) {
			continue
		}
		dir := path.Dir(c.Path)
		if path.Base(dir) == "requirements" {
			dir = path.Dir(dir)
		}
		tests := func(check Check) bool {
			return !check.Gate && check.Dir == dir && startsPython().MatchString(check.Command) && !strings.HasPrefix(check.Command, "uv run")
		}
		if slices.ContainsFunc(pl.Checks, tests) {
			home, command := m.install(pl.top.in(path.Dir(c.Path)), path.Base(c.Path))
			found = append(found, installedCopy{changed: c.Path, home: home, command: command})
		}
	}
	return found
}
