package workspace

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// largestSource is the size past which a file among build output is not taken for handwritten.
const largestSource = 256 << 10

var (
	// sourceSuffixes leave out what builds usually write, such as JavaScript, HTML, JSON and the PHP of compiled templates.
	sourceSuffixes = []string{
		".bash", ".bat", ".c", ".cc", ".cmake", ".cpp", ".cs", ".dart", ".ex", ".exs", ".gd", ".go", ".h", ".hpp", ".java", ".kt",
		".lua", ".mk", ".pl", ".ps1", ".py", ".rb", ".rs", ".scala", ".sh", ".swift", ".ts", ".tsx", ".zig", ".zsh",
		".config.js", ".config.cjs", ".config.mjs", "Dockerfile", "Makefile",
	}
	// buildTraces are what CMake, Ninja, autoconf, Gradle, Maven, sbt and cargo leave in a folder where they also generate source.
	buildTraces = []string{
		"CMakeCache.txt", "build.ninja", "config.status", "generated/source", "generated/sources", "generated-sources", "maven-status",
		"streams/compile", ".rustc_info.json",
	}

	generatedMark = regexp.MustCompile(`(?im)^\W*(code generated|(auto-?|automatically )?generated (by|from|file)|@generated|do not edit)|^//# sourceMappingURL=`)
)

// hasBuildTraces reports whether a build tool has taken the folder for its own, so that even the source in it is output.
func hasBuildTraces(tree fsys.Dir, folder string) bool {
	has := func(name string) bool {
		var st fsys.Stat
		return tree.Stat(path.Join(folder, name), &st) == nil && st.Kind() != fsys.Missing
	}
	if slices.ContainsFunc(buildTraces, has) {
		return true
	}
	// setuptools copies the project's packages to build/lib, or to a folder such as build/lib.linux-x86_64.
	isLib := strings.HasPrefix(path.Base(folder)+".", "lib.") && path.Base(path.Dir(folder)) == "build"
	return isLib && (has("../../setup.py") || has("../../pyproject.toml"))
}

// isPlainlySource reports whether the file at name, which lies below the folder mixed, is handwritten code.
func isPlainlySource(tree fsys.Dir, mixed, name string) bool {
	content, ok := readSmallText(tree, name)
	if !ok || generatedMark.Match(content) {
		return false
	}
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	namedAsSource := slices.ContainsFunc(sourceSuffixes, hasSuffix) && !hasSuffix(".d.ts")
	// A compiler carries the #! line of a Node program over into dist.
	isBuiltProgram := path.Base(mixed) == "dist" && slices.Contains([]string{".js", ".cjs", ".mjs"}, path.Ext(name))
	isScript := bytes.HasPrefix(content, []byte("#!")) && !isBuiltProgram
	if !namedAsSource && !isScript {
		return false
	}
	return !isCopied(tree, mixed, name, content)
}

// isCopied reports whether a file with that content has the same path beside the folder mixed, or in a source folder there.
func isCopied(tree fsys.Dir, mixed, name string, content []byte) bool {
	inside := strings.TrimPrefix(name, mixed+"/")
	for _, folder := range append([]string{""}, sourceFolders...) {
		original, ok := readSmallText(tree, path.Join(path.Dir(mixed), folder, inside))
		if ok && bytes.Equal(original, content) {
			return true
		}
	}
	return false
}

// readSmallText returns a file's content, unless it is missing, unreadable, binary or larger than largestSource.
func readSmallText(tree fsys.Dir, name string) (content []byte, ok bool) {
	if !isFile(tree, name) {
		return nil, false
	}
	file, err := tree.Read(name)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if file.Stat.Size > largestSource {
		return nil, false
	}
	content, err = io.ReadAll(file)
	return content, err == nil && bytes.IndexByte(content, 0) < 0
}
