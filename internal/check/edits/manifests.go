package edits

import (
	"regexp"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/util/text"
)

// settingsParser returns a parser for a TOML or INI file. A section that serves tests is one part with all its keys.
func settingsParser(servesTests func(check.Setting) bool) parser {
	return func(content string) *layout {
		l := newLayout(content)
		l.homes["section "] = 0
		inTestSection := false
		for _, setting := range check.Settings(content) {
			isHeading := setting.Key == ""
			if isHeading {
				inTestSection = servesTests(setting)
			}
			place := span{setting.Start, setting.End}
			switch {
			case isHeading && inTestSection:
				l.add(part{span: place, key: setting.Name()})
			case isHeading:
				l.homes["section "+setting.Section] = setting.End
			case inTestSection:
				l.parts[len(l.parts)-1].end = setting.End
			case servesTests(setting):
				l.add(part{span: place, key: setting.Name(), home: "section " + setting.Section})
			}
		}
		return l
	}
}

func isPythonTestSetting(s check.Setting) bool {
	return s.Under("tool.pytest", "tool:pytest", "pytest", "tool.coverage", "tool.tox", "tox:tox", "testenv", "nosetests") ||
		strings.HasPrefix(s.Section, "coverage:")
}

// cargoTestKey matches the settings with which Cargo leaves tests out.
var cargoTestKey = text.Pattern(`^(lib|bin|example|bench|package)\.(test|doctest|autotests|harness)$|^workspace\.(default-members|exclude)$`)

func isCargoTestSetting(s check.Setting) bool {
	return s.Under("test", "profile.test") || cargoTestKey().MatchString(s.Name())
}

func isNpmTestSetting(s check.Setting) bool {
	return s.Under("script-shell", "node-options", "if-present", "ignore-scripts")
}

var (
	pomComment = text.Pattern(`(?s)<!--.*?-->`)
	// pomElement matches a plugin, a setting that may concern tests, or the end of an element that holds those.
	pomElement = text.Pattern(`(?s)<plugin>.*?</plugin>|</(?:plugins|properties|build)>|` +
		`<(skip(?:Tests|ITs)|maven\.test\.[\w.]+|(?:surefire|failsafe)\.[a-zA-Z]*(?:[sS]kip|cludes|rerun|fail)[\w.]*|test|groups|excludedGroups|testSourceDirectory)>[^<]*</[^>]*>`)
	pomTestPlugin = text.Pattern(`maven-(surefire|failsafe)-plugin`)
)

// parsePOM finds the test plugins of a Maven project, and the properties that steer them.
func parsePOM(content string) *layout {
	l := newLayout(content)
	masked := pomComment().ReplaceAllStringFunc(content, func(comment string) string { return strings.Repeat(" ", len(comment)) })
	for _, match := range pomElement().FindAllStringSubmatchIndex(masked, -1) {
		place := span{match[0], match[1]}
		element := place.of(masked)
		setting, isSetting := firstGroup(match)
		switch {
		case strings.HasPrefix(element, "</"):
			if _, found := l.homes[element]; !found {
				l.homes[element] = lineStartBefore(content, place.start)
			}
		case isSetting && setting.of(masked) == "testSourceDirectory":
			l.add(part{span: place, key: setting.of(masked), home: "</build>"})
		case isSetting:
			l.add(part{span: place, key: setting.of(masked), home: "</properties>"})
		case pomTestPlugin().MatchString(element):
			l.add(part{span: place, key: pomTestPlugin().FindString(element), home: "</plugins>"})
		}
	}
	return l
}

var (
	// gradleTestStatement matches the start of a statement that configures a test task.
	gradleTestStatement = text.Pattern(`(?m)^[ \t]*((?:tasks\.)?(?:test|testing|check)\s*[{.]|` +
		`tasks\s*[.\[]\s*(?:(?:named|withType|getByName|register|create)\s*)?(?:<Test>|\(?\s*["']?(?:[tT]est|check)\b)|gradle\.startParameter\.excludedTaskNames)`)
	inSourceTests = text.Pattern(`(?m)^[ \t]*(if\s*\([^()\n]*import\.meta\.vitest\b)`)
	viteTestField = text.Pattern(`(?m)(?:^|[{,])[ \t]*(test\s*:\s*\{)`)
	viteConfig    = text.Pattern(`(?:defineConfig\(|export\s+default|module\.exports\s*=)\s*\{[ \t]*\n?`)
)

func parseGradle(content string) *layout {
	return parseStatements(content, jvm, gradleTestStatement())
}

// parseInSourceTests finds the tests that vitest lets a source file hold.
func parseInSourceTests(content string) *layout {
	if !strings.Contains(content, "import.meta.vitest") {
		return newLayout(content)
	}
	return parseStatements(content, javascript, inSourceTests())
}

// parseStatements makes a part of each statement whose start is the first group of a pattern.
// A statement ends with the line on which its brackets are closed.
func parseStatements(content string, lang language, start *regexp.Regexp) *layout {
	l := newLayout(content)
	masked := mask(content, lang)
	end := 0
	for _, match := range start.FindAllStringSubmatchIndex(content, -1) {
		opening := span{match[2], match[3]}
		if opening.start < end || masked[opening.start] == ' ' {
			continue
		}
		for end = opening.start; end < len(masked) && masked[end] != '\n' && masked[end] != '}'; {
			if strings.IndexByte("([{", masked[end]) >= 0 {
				end = afterBracket(masked, end)
			} else {
				end++
			}
		}
		l.add(part{span: span{opening.start, end}, key: withoutSpace(opening.of(content))})
	}
	return l
}

// parseViteConfig finds vitest's field in the settings that it shares with vite.
func parseViteConfig(content string) *layout {
	l := newLayout(content)
	masked := mask(content, javascript)
	if match := viteConfig().FindStringIndex(masked); match != nil {
		l.homes["config"] = match[1]
	}
	if match := viteTestField().FindStringSubmatchIndex(masked); match != nil {
		end := afterBracket(masked, match[3]-1)
		// The part always ends with a comma, so that it fits anywhere among the other fields.
		if !strings.HasPrefix(masked[end:], ",") {
			l.text = content[:end] + "," + content[end:]
			l.homes[""]++
		}
		l.add(part{span: span{match[2], end + 1}, key: "test", home: "config"})
	}
	return l
}
