package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// These lists tell what a tool wrote from what a delegate did. They apply only to files that no patch holds,
// and a name that they miss costs no more than a line in the report.
var (
	// toolFolders are never a person's.
	toolFolders = []string{
		".angular", ".astro", ".build", ".cache", ".cxx", ".dart_tool", ".docusaurus", ".eggs", ".expo", ".gradle", ".hypothesis",
		".idea", ".mono", ".next", ".nox", ".npm", ".nuxt", ".nyc_output", ".output", ".parcel-cache", ".pnpm-store", ".stack-work",
		".svelte-kit", ".terraform", ".tox", ".turbo", ".vite", ".vs", ".zig-cache", "CMakeFiles", "DerivedData", "Pods", "TestResults",
		"_build", "_site", "bower_components", "dist-newstyle", "htmlcov", "obj", "playwright-report", "test-results", "zig-out",
	}
	// outputFolders are a tool's too, except directly in one of sourceFolders, where they are more likely a package.
	outputFolders = []string{"deps"}
	// mixedFolders are like outputFolders, but people and agents also keep scripts and packages in folders with these names.
	mixedFolders  = []string{"bin", "build", "cache", "coverage", "dist", "log", "logs", "out", "target", "temp", "tmp"}
	sourceFolders = []string{"cmd", "internal", "pkg", "src"}

	toolFiles  = []string{".DS_Store", ".coverage", ".eslintcache", "CMakeCache.txt", "coverage.xml", "junit.xml", "lcov.info"}
	toolSuffix = []string{
		".a", ".beam", ".cache", ".class", ".d", ".dll", ".dylib", ".exe", ".gcda", ".gcno", ".import", ".jar", ".log", ".map",
		".o", ".obj", ".out", ".pdb", ".pid", ".prof", ".profraw", ".pyc", ".pyo", ".so", ".swp", ".tmp", ".tsbuildinfo",
	}
)

// folderUse says who writes in a folder.
type folderUse int

const (
	// usedByPeople is any folder that is not known to be a tool's.
	usedByPeople folderUse = iota
	// usedByBoth may hold build output or source, so each of its files is judged by itself.
	usedByBoth
	// usedByTools holds caches, build output or dependencies.
	usedByTools
)

// useOf judges the folder at name by itself and by those above it. With usedByBoth comes the topmost of the mixedFolders.
func useOf(tree fsys.Dir, name string) (use folderUse, mixed string) {
	parent := ""
	for part := range strings.SplitSeq(name, "/") {
		folder := fsys.Join(parent, part)
		inSource := slices.Contains(sourceFolders, path.Base(parent))
		switch {
		case slices.Contains(toolFolders, part) || isDependency(part, fsys.Folder) || isLitter(parent, part):
			return usedByTools, ""
		case !inSource && slices.Contains(outputFolders, part):
			return usedByTools, ""
		case !inSource && mixed == "" && slices.Contains(mixedFolders, part):
			mixed = folder
		}
		if mixed != "" && hasBuildTraces(tree, folder) {
			return usedByTools, ""
		}
		parent = folder
	}
	if mixed != "" {
		return usedByBoth, mixed
	}
	return usedByPeople, ""
}

// isToolFolder reports whether the folder at name, or one above it, holds only caches, build output or dependencies.
func isToolFolder(tree fsys.Dir, name string) bool {
	use, _ := useOf(tree, name)
	return use == usedByTools
}

// isAuthored reports whether the file at name seems to be the delegate's own work.
func isAuthored(tree fsys.Dir, name string) bool {
	base := path.Base(name)
	if slices.Contains(toolFiles, base) || slices.Contains(toolSuffix, path.Ext(base)) || isDependency(base, fsys.File) {
		return false
	}
	use, mixed := useOf(tree, path.Dir(name))
	if use == usedByTools || isCompiled(tree, name) || isTranspiled(tree, name) {
		return false
	}
	return use == usedByPeople || isPlainlySource(tree, mixed, name)
}

// isTranspiled reports whether a file lies beside the TypeScript that it would be made from.
func isTranspiled(tree fsys.Dir, name string) bool {
	stem, found := strings.CutSuffix(name, ".js")
	if !found {
		stem, found = strings.CutSuffix(name, ".d.ts")
	}
	return found && (isFile(tree, stem+".ts") || isFile(tree, stem+".tsx"))
}

func isFile(tree fsys.Dir, name string) bool {
	var st fsys.Stat
	return tree.Stat(name, &st) == nil && st.Kind() == fsys.File
}
