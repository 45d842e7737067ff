package homedir

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/util/text"
)

// maxIgnored bounds the paths that are hidden in one repository, since each costs every process a rule.
const maxIgnored = 256

// These tell, by its name, what a build needs among the files and folders that git ignores.
var (
	builtFolder = text.Pattern(`^(node_modules|\.?venv|vendor|\.yarn|deps|target|out|output|libs?|bin|obj|include|pkg|esm?|cjs|types|` +
		`gen|_*generated_*|[._]?build(dir)?|dist|(build|dist|cmake-build|bazel|zig)[-_].*|\.dart_tool|__pycache__|.*\.(egg|dist)-info)$`)
	builtFile = text.Pattern(`\.(a|o|l[ao]|so(\.\d+)*|dylib|dll|node|wasm|jar|class|py[cdi]?|[cm]?[jt]sx?|map|css|go|rs|rb|java|kt|cs|dart|` +
		`[ch](pp)?|cc|pc|cmake|lock|tsbuildinfo|DS_Store)$|^(Makefile|package-lock\.json|\.pnp\..*)$`)
	// personalCode is ignored because it holds somebody's settings, and not because it was generated. A config.h is generated.
	personalCode = text.Pattern(`(?i)local\b|secret|setting|credential|private|\bkeys?\b|\benv\b|config.*\.[^h]+$`)
)

// Repository returns the top of the git repository that holds a real path in the home folder, or "" if there is none.
// A repository of dotfiles, which ignores nearly all of the home folder, does not count.
func (h Homes) Repository(path string) string {
	for ; h.Hold(path) && !h.IsCommon(path); path = filepath.Dir(path) {
		if holdsAny(path, ".git") {
			return path
		}
	}
	return ""
}

// Ignored lists what a repository ignores, uppermost first, but for dependencies and build output.
// That is where a project keeps its secrets, whatever their names.
func Ignored(repository string) []string {
	command := git.Command{Dir: repository, Args: strings.Fields("ls-files -z --others --ignored --exclude-standard --directory")}
	// Where git cannot answer, credentials are still known by their names.
	output, _ := command.Output(context.Background())
	names := strings.Split(string(output), "\x00")
	var paths []string
	for i, name := range names[:len(names)-1] {
		// git also lists a folder that only happens to hold nothing else, right before what is ignored in it.
		isParent := strings.HasSuffix(name, "/") && strings.HasPrefix(names[i+1], name)
		path := filepath.Join(repository, name)
		if !isParent && !isBuilt(name) && !isProgram(path) {
			paths = append(paths, path)
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return paths[:min(len(paths), maxIgnored)]
}

// isBuilt takes a path as git lists it, with a final slash for a folder.
func isBuilt(name string) bool {
	base := filepath.Base(name)
	if strings.HasSuffix(name, "/") {
		return builtFolder().MatchString(base)
	}
	return builtFile().MatchString(base) && !personalCode().MatchString(base)
}
