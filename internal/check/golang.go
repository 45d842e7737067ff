package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

func detectGo(f folder) (finding, error) {
	// In a workspace, ./... stops at each module's edge.
	work, err := f.read("go.work")
	if patterns := workspacePatterns(f, work); len(patterns) > 0 {
		return found("go test "+strings.Join(patterns, " "), f.shown("go.work")+" makes this a Go workspace"), nil
	}
	if !f.has("go.mod") {
		return finding{}, err
	}
	module := found("go test ./...", f.shown("go.mod")+" makes this a Go module")
	if home, ok := f.above("go.work"); ok {
		own := text.ShellWord("./" + path.Join(f.from(home), "..."))
		if slices.Contains(workspacePatterns(home, home.peek("go.work")), own) {
			module.coveredBy = home.dir
		}
	}
	return module, nil
}

// workspacePatterns returns a package pattern for each module in the project that a go.work uses.
func workspacePatterns(f folder, work string) []string {
	var patterns []string
	inBlock := false
	for line := range strings.Lines(goDirectives(work)) {
		dir, isUse := strings.CutPrefix(strings.TrimSpace(line), "use")
		if inBlock {
			dir = line
		} else if !isUse {
			continue
		}
		inBlock = (inBlock || strings.Contains(dir, "(")) && !strings.Contains(dir, ")")
		if dir = strings.Trim(dir, "() \n\"`"); dir != "" && !filepath.IsAbs(dir) && f.in(dir).has("go.mod") {
			patterns = append(patterns, text.ShellWord("./"+path.Join(dir, "...")))
		}
	}
	return slices.Compact(patterns)
}

// goDirectives returns a go.mod or go.work without its comments and layout.
func goDirectives(content string) string {
	var b strings.Builder
	for line := range strings.Lines(content) {
		line, _, _ = strings.Cut(line, "//")
		if fields := strings.Fields(line); len(fields) > 0 {
			b.WriteString(strings.Join(fields, " ") + "\n")
		}
	}
	return b.String()
}
