package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/ci"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// This file picks, from what a project's CI runs, the few lines that are recognised as tests or gates.

// gateTools are the type checkers, linters and format checks, each spelled so that it changes no file.
var gateTools = []struct {
	language language
	pattern  func() matcher
}{
	{javaScript, startsWith(`(vue-)?tsc|svelte-check|eslint|oxlint|stylelint|biome (ci|check|lint)|prettier( .*)? (--check|-c)|deno (lint|check|fmt( .*)? --check)`)},
	{golang, startsWith(`go vet|staticcheck|golangci-lint run`)},
	// Tests behind a feature are not among those of a plain cargo test, but they may need more than this machine has.
	{rust, startsWith(`cargo (clippy|check|fmt( .*)? --check|test( .*)? --all-features)`)},
	{python, startsWith(`mypy|pyright|ty check|flake8|pylint|ruff check|(ruff format|black|isort)( .*)? --check(-only)?`)},
	{jvm, startsWith(`(mvnw?|gradlew?)( -\S+)*( (spotless:check|checkstyle:check|spotlessCheck|ktlintCheck|detekt|checkstyleMain))+( -\S+)*$`)},
	{cFamily, startsWith(`clang-format( .*)? --dry-run`)},
	{ruby, startsWith(`rubocop|standardrb`)},
	{php, startsWith(`phpstan|psalm|phpcs|php-cs-fixer( .*)? --dry-run`)},
	{dotNet, startsWith(`dotnet format( .*)? --verify-no-changes`)},
	{anyLanguage, startsWith(`shellcheck`)},
}

type matcher interface{ MatchString(string) bool }

func startsWith(pattern string) func() matcher {
	compiled := text.Pattern(`^(` + pattern + `)( |$)`)
	return func() matcher { return compiled() }
}

var (
	// gateTask and testTask match the names of scripts, targets and recipes.
	gateTask   = text.Pattern(`^(test[:_-])?(lint|eslint|vet|clippy|mypy|tsc|types?|typing|type-?check|check|format|fmt|prettier|style|phpstan|analy[sz]e)([:_-][\w:-]+)?$`)
	testTask   = text.Pattern(`^(tests?|check|unit|unit[:_-]?tests?|tests?[:_-](unit|ci|all|run))$`)
	formatTask = text.Pattern(`format|fmt|prettier`)
	onlyChecks = text.Pattern(`check|--dry-run|--list-different|--diff|\s-[lcd]\b`)
	testScript = text.Pattern(`^((ba)?sh )?(\./)?([\w.-]+/)*(run[_-]?)?tests?(\.sh)?$`)
	// changesThings matches a line that delivers something, reaches another machine, rewrites files or never ends.
	changesThings = text.Pattern(`(?i)(^|[^-\w/.])(deploy|publish|release|upload|push|twine|docker|kubectl|ssh|scp|sudo|curl|wget)\b|` +
		`/(deploy|publish|release|upload)[\w-]*(\.\w+)?(\s|$)|(--|:)(fix|write|apply|watch|auto-?correct)\b|(fmt|imports|prettier)( \S+)* -w\b|rubocop.* -a\b`)
)

// ciRuns reports whether the CI starts one of the programs, anywhere.
func (f folder) ciRuns(programs string) bool {
	names := strings.Fields(programs)
	return slices.ContainsFunc(f.ci, func(c ci.Command) bool { return slices.Contains(names, path.Base(c.Words[0])) })
}

// ciPrefers reports whether the CI starts one of some programs, and none of the others.
func (f folder) ciPrefers(programs, others string) bool {
	return f.ciRuns(programs) && !f.ciRuns(others)
}

// usableCI returns the commands that decide the CI's jobs in f, and that could be run there as they are spelled.
func (f folder) usableCI() []ci.Command {
	var usable []ci.Command
	for _, c := range f.ci {
		if c.Dir == f.dir && c.Decisive && !slices.Contains(c.Words, ci.Unknown) && !changesThings().MatchString(c.Line) {
			usable = append(usable, f.withOwnManager(c))
		}
	}
	return usable
}

// withOwnManager spells a script that the CI starts with nr or node --run for the project's package manager.
// The CI installs nr for itself, and only a recent Node has that flag.
func (f folder) withOwnManager(c ci.Command) ci.Command {
	for _, starter := range []string{"nr ", "node --run "} {
		script, ok := strings.CutPrefix(c.Line, starter)
		if !ok {
			continue
		}
		_, manager, _ := nodeProject(f)
		c.Line = manager + " run " + script
		c.Words = slices.Concat([]string{manager, "run"}, c.Words[strings.Count(starter, " "):])
	}
	return c
}

// detectFromCI takes the CI's own test task or test script, for a project whose manifest names no tests.
func detectFromCI(f folder) (finding, error) {
	for _, c := range f.usableCI() {
		reason := text.Name(c.File) + " runs it"
		if t, ok := taskOf(f, c.Words); ok && testTask().MatchString(t.name) && !t.isGate() && t.harmless(f, c.Line) {
			result := found(c.Line, reason)
			if t.language == javaScript {
				result.lacks = nodeLacks(f)
			}
			return result, nil
		}
		file := c.Words[len(c.Words)-1]
		if testScript().MatchString(c.Line) && f.has(file) && !changesThings().MatchString(f.peek(file)) && !delivers(f, c.Line) {
			return finding{command: c.Line, reason: reason}, nil
		}
	}
	return finding{}, nil
}

// detectGates adds the gates that the CI runs in the project's folder.
func (p *Project) detectGates(f folder) {
	for _, c := range f.usableCI() {
		gate, ok := gateOf(f, c)
		if !ok || slices.ContainsFunc(p.Checks, gate.same) {
			continue
		}
		if program := missingProgram(f, gate.Command); program != "" {
			p.Notes = append(p.Notes, fmt.Sprintf("%s runs %s, but %s is not installed, so that gate is left out", text.Name(c.File), gate.Label(), program))
			continue
		}
		p.Checks = append(p.Checks, gate)
	}
	if i := slices.IndexFunc(f.ci, listsUnformattedGo); i >= 0 && f.ci[i].Dir == f.dir && f.installed("gofmt") {
		p.Checks = append(p.Checks, newGate(f.ci[i], "! "+f.ci[i].Line+" | grep .", golang))
	}
}

// listsUnformattedGo recognises gofmt, which ends with 0 whatever it finds, so that every CI wraps it in a test of its own.
func listsUnformattedGo(c ci.Command) bool {
	lists := slices.Contains(c.Words, "-l") || slices.Contains(c.Words, "-d")
	return c.Words[0] == "gofmt" && lists && !slices.Contains(c.Words, "-w") && !slices.Contains(c.Words, ci.Unknown) && strings.HasSuffix(c.Line, " .")
}

func newGate(c ci.Command, line string, l language) Check {
	return Check{Command: line, Reason: text.Name(c.File) + " runs it", ChosenBy: record.ByDetection, Dir: c.Dir, Gate: true, language: l}
}

func gateOf(f folder, c ci.Command) (Check, bool) {
	if t, ok := taskOf(f, c.Words); ok {
		return newGate(c, c.Line, t.language), t.isGate() && t.harmless(f, c.Line)
	}
	words := toolWords(c.Words)
	if len(words) == 0 {
		return Check{}, false
	}
	bare := strings.Join(append([]string{path.Base(words[0])}, words[1:]...), " ")
	for _, tool := range gateTools {
		if !tool.pattern().MatchString(bare) {
			continue
		}
		// The CI installs Python's tools on its PATH, where the user has them in a virtual environment.
		if venv := virtualenv(f); venv != "" && f.has(venv+"/bin/"+c.Words[0]) {
			return newGate(c, venv+"/bin/"+c.Line, tool.language), true
		}
		return newGate(c, c.Line, tool.language), true
	}
	return Check{}, false
}

// toolWords returns a command without what only starts it, such as npx, yarn or python -m.
func toolWords(words []string) []string {
	words = withoutLaunchers(words)
	switch {
	case len(words) > 2 && strings.HasPrefix(words[0], "python") && words[1] == "-m":
		return words[2:]
	case len(words) > 1 && slices.Contains([]string{"yarn", "pnpm", "php"}, words[0]):
		return words[1:]
	}
	return words
}

// missingProgram returns the program that a line starts, if it is not installed. npx would try to download its tool.
func missingProgram(f folder, line string) string {
	words := strings.Fields(line)
	if tool := toolWords(words); len(tool) > 0 && (words[0] == "npx" || words[0] == "bunx") {
		if _, installed := nearest(f, "node_modules/.bin/"+tool[0]); !installed {
			return tool[0]
		}
	}
	if f.has(words[0]) || (!strings.Contains(words[0], "/") && f.installed(words[0])) {
		return ""
	}
	return words[0]
}
