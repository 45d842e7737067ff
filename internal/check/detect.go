package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/util/text"
)

// rank says how a detector stands beside others that match in the same folder.
type rank int

const (
	// whole is a project's own line for everything. It runs alone.
	whole rank = iota
	// language checks one language, so all that match run.
	language
	// fallback runs when nothing else matched.
	fallback
)

// finding is a detector's answer. Without a command, it found nothing.
type finding struct {
	command, reason string
	needs           string // a program that must be on PATH
}

// detectors are tried in order, which is also that of their ranks.
var detectors = []struct {
	rank   rank
	detect func(folder) (finding, error)
}{
	{whole, detectJust},
	{whole, func(f folder) (finding, error) { return detectScript(f, "ci") }},
	{language, func(f folder) (finding, error) { return detectScript(f, "test") }},
	{language, detectGo},
	{language, detectCargo},
	{language, detectPytest},
	{language, detectGodot},
	{fallback, detectMake},
	{fallback, detectLoosePytest},
}

func detectJust(f folder) (finding, error) {
	for _, file := range justfiles(f) {
		content, err := f.read(file)
		if r, ok := justRecipes(content)["ci"]; err != nil || (ok && !r.wantsArguments) {
			return finding{"just ci", f.shown(file) + " has a ci recipe", "just"}, err
		}
	}
	return finding{}, nil
}

func detectMake(f folder) (finding, error) {
	file := f.first(makefiles...)
	rules, _, err := makeRules(f, file)
	if _, ok := rules["test"]; !ok {
		return finding{}, err
	}
	return finding{"make test", f.shown(file) + " has a test target", "make"}, nil
}

func detectGo(f folder) (finding, error) {
	// In a workspace, ./... stops at each module's edge.
	work, err := f.read("go.work")
	if patterns := workspacePatterns(f, work); len(patterns) > 0 {
		return finding{"go test " + strings.Join(patterns, " "), f.shown("go.work") + " makes this a Go workspace", "go"}, nil
	}
	if !f.has("go.mod") {
		return finding{}, err
	}
	return finding{"go test ./...", f.shown("go.mod") + " makes this a Go module", "go"}, nil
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

func detectCargo(f folder) (finding, error) {
	manifest, err := f.read("Cargo.toml")
	if manifest == "" {
		return finding{}, err
	}
	if settings(manifest, under("workspace")) != "" {
		return finding{"cargo test --workspace", f.shown("Cargo.toml") + " makes this a Cargo workspace", "cargo"}, nil
	}
	return finding{"cargo test", f.shown("Cargo.toml") + " makes this a Cargo package", "cargo"}, nil
}

// detectGodot names no program that it needs, so that a missing Godot fails the check instead of leaving it out.
func detectGodot(f folder) (finding, error) {
	if !f.has(godot.ProjectFile) {
		return finding{}, nil
	}
	return finding{command: "locum godot headless", reason: f.shown(godot.ProjectFile) + " makes this a Godot project"}, nil
}
