package edits

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

var (
	makeAssignment = text.Pattern(`^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(?::{0,3}|[+?!])=`)
	makeRule       = text.Pattern(`^([^\t#=:][^#=:]*):`)
	makeReference  = text.Pattern(`\$[({]([\w.-]+)`)
	makeCondition  = text.Pattern(`^\s*(ifn?eq|ifn?def|else|endif)\b`)
	compilerCall   = text.Pattern(`^[\s@-]*(\$[({](CC|CXX|LD|LINK\.\w+)[)}]|cc|gcc|g\+\+|c\+\+|clang(\+\+)?)\s`)
	// testWord matches a name, or a list of them, that speaks of tests.
	testWord = text.Pattern(`(?i)(^|[^a-z])(unit|c)?test(s|ing)?($|[^a-z])|[a-z](?-i:Tests?)($|[^a-z])`)

	// makeControls are the variables and special targets that decide whether a recipe runs, and whether its failure counts.
	makeControls = []string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"}
)

// makeStatement is a rule with its recipe, or an assignment.
type makeStatement struct {
	span

	// names are the rule's targets, or the one variable.
	names  []string
	isRule bool
}

func makeStatements(content string) []makeStatement {
	var statements []makeStatement
	joined := strings.ReplaceAll(content, "\\\n", "  ")
	offset := 0
	inRule := false
	for line := range strings.Lines(joined) {
		place := span{offset, offset + len(line)}
		offset = place.end
		if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' {
			continue
		}
		if inRule && line[0] == '\t' {
			statements[len(statements)-1].end = place.end
			continue
		}
		inRule = false
		if match := makeAssignment().FindStringSubmatch(line); match != nil {
			statements = append(statements, makeStatement{span: place, names: match[1:]})
		} else if match := makeRule().FindStringSubmatch(line); match != nil && !makeCondition().MatchString(line) {
			statements = append(statements, makeStatement{span: place, names: strings.Fields(match[1]), isRule: true})
			inRule = true
		}
	}
	return statements
}

// makefileParser returns a parser that finds the rules that the checks run, and the variables that steer them.
// It returns nil for a Makefile that no check reads.
func (s *separator) makefileParser(c patch.Change) parser {
	targets := s.Plan.Targets(c.Path)
	if s.Plan.UseOf(c.Path) == check.Unused {
		// The patch may have made a Makefile include a new file, or the checks may reach one in ways that were not followed.
		targets = s.Plan.Targets(path.Join(path.Dir(c.Path), "Makefile"))
		if len(targets) == 0 && !certainFolder().MatchString(c.Path) {
			return nil
		}
	}
	isTestName := func(name string) bool {
		return slices.Contains(targets, name) || slices.Contains(makeControls, name) || testWord().MatchString(name)
	}
	steering := variablesInRecipes(plain(s.tree.text(c.Old)), isTestName)

	return func(content string) *layout {
		l := newLayout(content)
		for _, statement := range makeStatements(content) {
			names := statement.names
			if slices.Equal(names, []string{".PHONY"}) {
				names = strings.Fields(strings.ReplaceAll(statement.of(content), ":", " "))
			}
			if slices.ContainsFunc(names, isTestName) || !statement.isRule && steering[names[0]] {
				l.add(part{span: statement.span, key: strings.Join(statement.names, " ")})
			}
		}
		return l
	}
}

// variablesInRecipes returns the variables with which the wanted rules do anything but compile.
func variablesInRecipes(content string, wanted func(target string) bool) map[string]bool {
	variables := map[string]bool{}
	for _, statement := range makeStatements(content) {
		if !statement.isRule || !slices.ContainsFunc(statement.names, wanted) {
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(statement.of(content), "\\\n", " ")) {
			if line[0] != '\t' || compilerCall().MatchString(line) {
				continue
			}
			for _, match := range makeReference().FindAllStringSubmatch(line, -1) {
				variables[match[1]] = true
			}
		}
	}
	return variables
}
