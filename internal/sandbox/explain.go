package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Bounds on the work that one output can cause.
const (
	maxHints      = 5
	maxLineLength = 2000
	maxSuspects   = 500
)

// How programs put each kind of failure, in lower case.
const (
	refusedSigns = "read-only file system|erofs|permission denied|eacces|operation not permitted|eperm|not writable|unable to open database|readonly database"
	missingSigns = "no such file|enoent|not found|cannot find|can't find|cannot open|can't open|could not open|does not exist|directory nonexistent|cannot connect|can't connect|connection refused"
	networkSigns = "network is unreachable|enetunreach|could not resolve|couldn't resolve|name resolution|eai_again| enotfound|no such host|" +
		"connection refused|econnrefused|failed to connect|couldn't connect|dns error|offline mode|--offline|network was disabled|network connectivity is disabled"
	unsetSigns = "not set|unset|unbound|undefined|not defined|missing|required|must be|keyerror|empty|not found|notpresent|not present|environment"
)

// Explain returns, for each line of output that looks like this policy's denial, the narrow flag or setting that allows it.
func (b *Box) Explain(output string) []string {
	var hints []string
	suspects := 0
	for line := range strings.Lines(output) {
		line = line[:min(len(line), maxLineLength)]
		found, suspect := b.explainLine(line)
		found = append(found, b.explainLogin(line)...)
		found = append(found, b.explainSetting(line)...)
		for _, hint := range found {
			if hint != "" && len(hints) < maxHints && !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
		if suspect {
			if suspects++; suspects == maxSuspects {
				break
			}
		}
	}
	return hints
}

// explainLine also reports whether it had to look at the file system.
func (b *Box) explainLine(line string) (hints []string, looked bool) {
	if hint := b.explainSystem(line); hint != "" {
		return []string{hint}, false
	}
	if refused := shows(line, refusedSigns); b.enforcer != Off && (refused || shows(line, missingSigns)) {
		for _, path := range append(pathsIn(line), b.neighboursIn(line)...) {
			hints, looked = append(hints, b.explainPath(path, refused, shows(line, "read-only file system|erofs|create|writ|mkdir|touch"))), true
		}
	}
	if b.private() && shows(line, networkSigns) {
		hints = append(hints, b.explainNetwork(line))
	}
	if shows(line, unsetSigns) {
		for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if _, passed := b.env[name]; !passed && len(name) > 2 && name == strings.ToUpper(name) && os.Getenv(name) != "" {
				hints = append(hints, fmt.Sprintf("%s is not passed on: allow it with --env %[1]s", name))
			}
		}
	}
	return hints, looked
}

// explainPath returns the hint for a path that a program was refused or could not find, if the policy is why.
func (b *Box) explainPath(path string, refused, writing bool) string {
	path = dirs.Real(path)
	for _, root := range []string{b.root, b.policy.Project} {
		if dirs.Within(root, path) {
			return b.explainProject(root, path, refused)
		}
	}
	rule := b.rules.At(path)
	if rule.Access == view.Write && rule.Source == "" {
		return ""
	}
	info, err := os.Stat(path)
	// A hidden folder looks as if it were not there, so a write into it fails for that reason.
	if rule.Access == view.Hidden && writing && exists(filepath.Dir(path)) {
		refused = true
	}
	switch {
	case err == nil && info.Mode()&(os.ModeSocket|os.ModeDevice) != 0:
		return hint(path, "is out of reach", "--allow-write", path)
	case err == nil && (rule.Access == view.Hidden || rule.Source != "") && !writing:
		return hint(path, "is hidden", "--allow-read", path)
	case !refused || rule.Source != "":
		return ""
	case err != nil && exists(filepath.Dir(path)) && !b.isCommon(filepath.Dir(path)):
		return hint(path, "is read-only", "--allow-write", filepath.Dir(path))
	case err != nil:
		return hint(path, "cannot be made there, so make it first", "--allow-write", path)
	}
	return hint(path, "is read-only", "--allow-write", path)
}

// isCommon reports whether a folder holds many programs' files, and so is too wide to recommend.
func (b *Box) isCommon(dir string) bool { return dir == "/" || b.rules.homes.IsCommon(dir) }

// neighboursIn returns the hidden paths that a message names from the working directory, with .. or through a link.
func (b *Box) neighboursIn(line string) []string {
	var paths []string
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		if b.policy.Project == "" || word[0] == '/' || !strings.Contains(word, "/") {
			continue
		}
		path := dirs.Real(filepath.Join(b.policy.Project, b.policy.Sub, word))
		if !dirs.Within(b.policy.Project, path) && b.rules.At(path).Access == view.Hidden && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// explainProject covers paths that no flag opens, but that --include may bring into the workspace.
func (b *Box) explainProject(root, path string, refused bool) string {
	p := b.policy
	name := strings.TrimPrefix(path[len(root):], "/")
	switch {
	case p.Project == "" || name == "":
	case exists(filepath.Join(p.Project, name)) && !exists(filepath.Join(p.Workspace, name)):
		return hint(name, "is in the project but not in the workspace", "--include", filepath.Join(p.Project, name))
	case refused && root != b.root:
		return text.Inert(path) + " is in the live project, which no flag opens: use a path relative to the project"
	}
	return ""
}

func hint(subject, problem, flag, value string) string {
	return text.Inert(fmt.Sprintf("%s %s: allow it with %s %s", subject, problem, flag, text.ShellWord(value)))
}

// pathsIn returns the absolute paths that a message complains about. A quoted one may hold spaces.
func pathsIn(line string) []string {
	var paths []string
	for i := 0; i < len(line); i++ {
		if line[i] != '/' || !text.StartsPath(line[:i]) {
			continue
		}
		rest := line[i:]
		ends := isSeparator
		if before := line[:i]; strings.TrimRight(before, "'\"`‘“") != before {
			ends = func(r rune) bool { return strings.ContainsRune("'\"`’”\n", r) }
		}
		end := strings.IndexFunc(rest+"\n", ends)
		// A line often starts with the program or script that is complaining, and then names another path or a line.
		speaker := i == 0 && (strings.Contains(rest[end:], "/") || strings.Count(rest[end:], ":") > 1)
		address := strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "///")
		if path := strings.TrimRight(rest[:end], "."); !speaker && !address && len(path) > 1 {
			paths = append(paths, path)
		}
		i += end
	}
	return paths
}
