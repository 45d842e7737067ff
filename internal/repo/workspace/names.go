package workspace

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

const gitName = ".git"

// isGit also matches the spellings that mean .git on a file system that ignores case.
func isGit(name string) bool { return len(name) == len(gitName) && strings.EqualFold(name, gitName) }

// isDependency reports whether an ignored file of this name is needed to build and test.
func isDependency(name string, kind fsys.Kind) bool {
	switch name {
	case "node_modules", ".venv", "venv", "vendor", ".godot", ".import", ".yarn":
		return kind != fsys.File
	case ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json":
		return true
	}
	return strings.HasSuffix(name, ".egg-info")
}

// isInstalled reports whether a folder is a package manager's work, whether or not the project ignores it.
func isInstalled(parent fsys.Dir, name string) bool {
	var s fsys.Stat
	return path.Base(name) == "node_modules" || parent.Stat(name+"/pyvenv.cfg", &s) == nil && s.Kind() == fsys.File
}

// isTaggedCache reports whether a folder calls itself a cache, as cargo's target does, whether or not the project ignores it.
func isTaggedCache(parent fsys.Dir, name string) bool {
	var s fsys.Stat
	return (parent.Stat(name+"/CACHEDIR.TAG", &s) == nil && s.Kind() == fsys.File) || isBuildOutput(parent, name)
}

// isBuildOutput reports whether a folder is where Maven, Gradle or dotnet has built. They leave no tag, but they leave traces.
func isBuildOutput(parent fsys.Dir, name string) bool {
	has := func(elem ...string) bool {
		var s fsys.Stat
		return parent.Stat(path.Join(append([]string{name}, elem...)...), &s) == nil && s.Kind() != fsys.Missing
	}
	switch path.Base(name) {
	case "target":
		return has("maven-status") && has("..", "pom.xml")
	case "build":
		return has("tmp") && (has("..", "build.gradle") || has("..", "build.gradle.kts"))
	case "obj":
		return has("project.assets.json")
	case "bin":
		return has("Debug") && has("..", "obj", "project.assets.json")
	}
	return false
}

// bytecodeFolder holds what Python has compiled. It trusts a file there while the source keeps its size and its mtime.
const bytecodeFolder = "__pycache__"

// isInPythonPackages reports whether a folder is, or lies in, the one where a virtual environment has its packages.
func isInPythonPackages(folder string) bool { return strings.Contains(folder+"/", "/site-packages/") }

// isLitter reports whether an untracked folder is a tool's cache or state, or locum's own output. It is neither
// copied nor captured, whatever the rules say: a stale cache can make a broken change pass.
func isLitter(parent, name string) bool {
	switch name {
	case bytecodeFolder, ".pytest_cache", ".mypy_cache", ".ruff_cache", ".locum-build", ".tox", ".gradle", ".phpunit.cache":
		return true
	case ".jj", ".hg", ".sl", ".svn", ".bzr", ".pijul":
		return true
	case "worktrees":
		return path.Base(parent) == ".claude"
	case ".cache", ".vite":
		return path.Base(parent) == "node_modules"
	case "runs":
		return strings.HasSuffix("/"+parent, "/.claude/agy")
	}
	return false
}
