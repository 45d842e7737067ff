package edits

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var cmakeCall = text.Pattern(`(\w+)[ \t]*\(`)

// cmakeCommand is one call in a CMake file.
type cmakeCommand struct {
	span

	name      string
	arguments []string
}

func (c cmakeCommand) first() string {
	if len(c.arguments) == 0 {
		return ""
	}
	return c.arguments[0]
}

func cmakeCommands(content string) []cmakeCommand {
	var commands []cmakeCommand
	masked := mask(content, shell)
	end := 0
	for _, match := range cmakeCall().FindAllStringSubmatchIndex(masked, -1) {
		if match[0] < end {
			continue
		}
		end = afterBracket(masked, match[1]-1)
		commands = append(commands, cmakeCommand{
			span:      span{match[0], end},
			name:      strings.ToLower(content[match[2]:match[3]]),
			arguments: strings.Fields(strings.TrimSuffix(content[match[1]:end], ")")),
		})
	}
	return commands
}

// cmakeParser returns a parser that finds the commands that build and declare tests. In a folder of tests, that is all of them.
func cmakeParser(inTestFolder bool) parser {
	return func(content string) *layout {
		l := newLayout(content)
		commands := cmakeCommands(content)
		testTargets := map[string]bool{}
		for _, c := range commands {
			if c.name == "add_executable" && slices.ContainsFunc(c.arguments, testWord().MatchString) {
				testTargets[c.first()] = true
			}
		}
		servesTests := func(c cmakeCommand) bool { return inTestFolder || testTargets[c.first()] || isCMakeTestCommand(c) }
		ends := cmakeBlockEnds(commands)
		for i, c := range commands {
			// A block goes as a whole if it is about tests alone, so that its condition or its list goes with them.
			block := commands[i:max(ends[i], i+1)]
			if len(block) > 1 && slices.ContainsFunc(block, servesTests) && !slices.ContainsFunc(block, func(c cmakeCommand) bool { return buildsProduct(c) && !servesTests(c) }) {
				l.add(part{span: span{c.start, block[len(block)-1].end}, key: c.name + " " + c.first()})
			} else if len(block) == 1 && servesTests(c) && !strings.HasPrefix(c.name, "end") && !strings.HasPrefix(c.name, "else") {
				onlyLinks := c.name == "target_link_libraries" || c.name == "target_include_directories"
				l.add(part{span: c.span, key: c.name + " " + c.first(), onlyLinks: onlyLinks})
			}
		}
		return l
	}
}

// ctestSetting matches CTest's own variables, and the file from which it reads them.
var ctestSetting = text.Pattern(`CTEST_|CTestCustom`)

func isCMakeTestCommand(c cmakeCommand) bool {
	if slices.ContainsFunc(c.arguments, ctestSetting().MatchString) {
		return true
	}
	switch c.name {
	case "include", "add_subdirectory", "set", "option", "set_property":
		return testWord().MatchString(c.first())
	case "list", "file":
		return len(c.arguments) > 1 && testWord().MatchString(c.arguments[1])
	}
	return testWord().MatchString(c.name)
}

func buildsProduct(c cmakeCommand) bool {
	return slices.Contains([]string{"add_library", "add_executable", "add_subdirectory", "target_sources", "install", "project"}, c.name)
}

// maxCMakeNesting bounds the blocks that are looked at as a whole, and so how often a command is.
const maxCMakeNesting = 8

// cmakeBlockEnds maps the index of each command that opens a block to the index after the one that closes it.
func cmakeBlockEnds(commands []cmakeCommand) map[int]int {
	ends := map[int]int{}
	var open []int
	for i, c := range commands {
		if slices.Contains([]string{"if", "foreach", "while", "function", "macro"}, c.name) {
			open = append(open, i)
		} else if last := len(open) - 1; last >= 0 && c.name == "end"+commands[open[last]].name {
			if last < maxCMakeNesting {
				ends[open[last]] = i + 1
			}
			open = open[:last]
		}
	}
	return ends
}
