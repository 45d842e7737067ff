package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

// maxIncludes bounds the files read for one Makefile.
const maxIncludes = 64

// recipe is a target of make or just.
type recipe struct {
	needs          []string
	lines          []string
	wantsArguments bool
}

func justfiles(f folder) []string {
	return f.list(func(name string) bool { return strings.EqualFold(strings.TrimPrefix(name, "."), "justfile") })
}

var (
	justHeader = text.Pattern(`^@?([A-Za-z_][\w-]*)((?:\s+(?:"[^"]*"|'[^']*'|[^\s:"'])+)*)\s*:([^=].*|)$`)
	justAlias  = text.Pattern(`^alias\s+([\w-]+)\s*:=\s*([\w-]+)`)
)

func justRecipes(content string) map[string]*recipe {
	recipes := map[string]*recipe{}
	current := &recipe{}
	for line := range strings.SplitSeq(content, "\n") {
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
			current.lines = append(current.lines, line)
		} else if m := justAlias().FindStringSubmatch(line); m != nil {
			recipes[m[1]] = &recipe{needs: m[2:]}
		} else if m := justHeader().FindStringSubmatch(line); m != nil {
			current = &recipe{needs: slices.Concat(commands(m[3])...)}
			current.wantsArguments = slices.ContainsFunc(slices.Concat(commands(m[2])...), func(parameter string) bool {
				return parameter[0] != '*' && !strings.Contains(parameter, "=")
			})
			recipes[m[1]] = current
		}
	}
	return recipes
}

// makeRules returns the targets of a Makefile and of the files that it includes by name, and the names of all those files.
// The rule named "" needs the first target.
func makeRules(f folder, file string) (rules map[string]*recipe, files []string, err error) {
	rules, files = map[string]*recipe{}, []string{file}
	for i := 0; i < len(files) && i < maxIncludes; i++ {
		content, err := f.read(files[i])
		if err != nil {
			return rules, files, err
		}
		var current []*recipe
		for line := range strings.SplitSeq(strings.ReplaceAll(content, "\\\n", " "), "\n") {
			if strings.HasPrefix(line, "\t") {
				for _, r := range current {
					r.lines = append(r.lines, line)
				}
			} else if included := includedFiles(line); included != nil {
				files = append(files, included...)
			} else if targets, rest, isRule := cutRule(line); isRule {
				current = addRule(rules, strings.Fields(targets), rest)
			}
		}
	}
	return rules, files, nil
}

// includedFiles returns the files that a line of a Makefile includes, or nil.
func includedFiles(line string) []string {
	if !strings.Contains(line, "include") {
		return nil
	}
	words := strings.Fields(line)
	if len(words) < 2 || strings.TrimLeft(words[0], "-s") != "include" {
		return nil
	}
	return words[1:]
}

// cutRule cuts a rule's first line at its one or two colons. It reports false for any other line, such as an assignment with :=.
func cutRule(line string) (targets, rest string, isRule bool) {
	at := strings.IndexAny(line, "#=:")
	if at <= 0 || line[at] != ':' {
		return "", "", false
	}
	rest = strings.TrimPrefix(line[at+1:], ":")
	return line[:at], rest, !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ":")
}

func addRule(rules map[string]*recipe, targets []string, rest string) (added []*recipe) {
	needs, inline, _ := strings.Cut(rest, ";")
	for _, target := range targets {
		if rules[target] == nil {
			rules[target] = &recipe{}
		}
		r := rules[target]
		if rules[""] == nil && target[0] != '.' {
			rules[""] = &recipe{needs: []string{target}}
		}
		r.needs = append(r.needs, strings.Fields(needs)...)
		r.lines = append(r.lines, inline)
		added = append(added, r)
	}
	return added
}

// reachedTargets returns the targets that make considers when it is asked for goals.
// Besides the goals, a target is listed only if it is named like a check, since the rest build the code.
func reachedTargets(rules map[string]*recipe, goals []string) []string {
	if slices.Equal(goals, []string{""}) && rules[""] != nil {
		goals = rules[""].needs
	}
	var reached []string
	seen := map[string]bool{}
	for queue := slices.Clone(goals); len(queue) > 0; queue = queue[1:] {
		target := queue[0]
		if seen[target] || rules[target] == nil {
			continue
		}
		seen[target] = true
		queue = append(queue, rules[target].needs...)
		if slices.Contains(goals, target) || checkTarget().MatchString(target) {
			reached = append(reached, target)
		}
	}
	return reached
}

var checkTarget = text.Pattern(`(?i)(^|[^a-z])((unit)?tests?|specs?|checks?|lint|vet|verify|unit|integration|e2e|smoke|ci)($|[^a-z])`)
