package edits

import (
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// testCase is a test, a group of tests or a table's row, as a source file spells it.
type testCase struct {
	file string
	// label is its own name, and parents holds the labels of the groups around it.
	label, parents string
	// lines are those of its body that say something, without white space and without the label.
	lines []string
	isRow bool
}

const quotedLabel = `(?:"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|` + "`([^`]+)`)"

var (
	// caseStart matches the line that opens a test or a group. Its one matching group is the label.
	caseStart = text.Pattern(`^(?:(?:(?:pub|public|private|internal|static|async|final|suspend|@Test|#\[test\])\s+)*` +
		`(?:func(?:\s*\([^)]*\))?|def|fn|fun|void|class|mod|function)\s+(?:(\w+)|` + "`([^`]+)`" + `)|` +
		`(?:TEST|TEST_F|TEST_P)\(\w+,\s*(\w+)|(test_\w+)\s*\(\)\s*\{|` +
		// A C program often holds several tests, and is told by an argument which to run.
		`(?:\}\s*else\s+)?if\s*\(\s*!?\s*strcmp\(\w+\[\d\],\s*"([^"]+)"|` +
		`(?:await\s+)?(?:\w+\.)?(?:it|test|describe|context|suite|specify|Run|@test|TEST_CASE|SECTION)(?:\.\w+)*[\s(]+` + quotedLabel + `)`)
	// tableRow matches a row that starts with its label, or has it in a field of the usual name. CMake lists tests in such rows.
	tableRow = text.Pattern(`^(?:[\[{]\s*)?` + quotedLabel + `\s*[,:]|^add_test\(\s*(?:NAME\s+)?([\w.-]+)|(?i:\b(?:name|desc|description|title|label|id)\s*[:=]\s*)` + quotedLabel)
)

const (
	// maxNesting bounds the groups around a case, and so how often a line is read.
	maxNesting = 8
	// maxRowLines bounds how far a row's other fields are looked for, on each side of its label.
	maxRowLines = 40
)

// casesIn finds the cases in a source file. It goes by indentation, which serves every language alike.
func casesIn(file, content string) []testCase {
	type group struct {
		label string
		end   int
	}
	lines := strings.Split(plain(content), "\n")
	var cases []testCase
	var open []group
	for i, line := range lines {
		for len(open) > 0 && open[len(open)-1].end <= i {
			open = open[:len(open)-1]
		}
		line = strings.TrimSpace(line)
		label, found := firstGroup(caseStart().FindStringSubmatchIndex(line))
		isRow := !found
		if isRow && (strings.ContainsAny(line, "\"'`") || strings.HasPrefix(line, "add_test")) {
			label, found = firstGroup(tableRow().FindStringSubmatchIndex(line))
		}
		if !found || len(open) >= maxNesting {
			continue
		}

		c := testCase{file: file, label: label.of(line), isRow: isRow}
		for _, parent := range open {
			c.parents += parent.label + "\x00"
		}
		end := blockEnd(lines, i)
		rest := line[:label.start] + line[label.end:]
		if isRow {
			c.lines = tellingLines(append([]string{rest}, rowLines(lines, i, end)...))
		} else {
			c.lines = tellingLines(append([]string{inlineBody(line[label.end:])}, lines[i+1:end]...))
			open = append(open, group{c.label, end})
		}
		cases = append(cases, c)
	}
	return cases
}

// firstGroup returns the place of the first group that took part in a match.
func firstGroup(match []int) (span, bool) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{match[i], match[i+1]}, true
		}
	}
	return span{}, false
}

// blockEnd returns the index of the first line after lines[start] that is not part of its block.
func blockEnd(lines []string, start int) int {
	indent := indentOf(lines[start])
	for i := start + 1; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		// A lone brace opens the body, and a parenthesis may close a long list of parameters.
		continues := line == "" || line == "{" && i == start+1 || line[0] == ')' && strings.ContainsAny(line, ":{")
		if !continues && indentOf(lines[i]) <= indent {
			return i
		}
	}
	return len(lines)
}

// rowLines returns the other lines of the row whose label is on lines[at], and whose own block ends at end.
func rowLines(lines []string, at, end int) []string {
	line := strings.TrimSpace(lines[at])
	if end > at+1 || strings.ContainsAny(line, "{[(") {
		return lines[at+1 : min(end, at+maxRowLines)]
	}
	// The label is one field among others that are indented alike.
	var fields []string
	for _, step := range []int{-1, 1} {
		for i := at + step; i >= 0 && i < len(lines) && (i-at)*step < maxRowLines; i += step {
			if strings.TrimSpace(lines[i]) != "" && indentOf(lines[i]) < indentOf(lines[at]) {
				break
			}
			fields = append(fields, lines[i])
		}
	}
	return fields
}

// inlineBody returns the statements that follow a case's label and parameters on the same line.
func inlineBody(rest string) string {
	for _, opener := range []string{"=>", "{", "):"} {
		if _, body, found := strings.Cut(rest, opener); found {
			return body
		}
	}
	return ""
}

// tellingLines drops the comments and the lines without a word, and takes the white space out of the others.
func tellingLines(lines []string) []string {
	var telling []string
	for _, line := range lines {
		line = withoutSpace(line)
		isComment := strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#")
		if !isComment && line != "end" && len(wordSpans(line)) > 0 {
			telling = append(telling, line)
		}
	}
	return telling
}
