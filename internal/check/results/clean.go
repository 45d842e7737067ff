package results

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// These bound the bytes of one name or path, and the bytes and lines of one cause.
const (
	maxNameBytes  = 1000
	maxCauseBytes = 1500
	maxCauseLines = 20
)

// changingParts are the parts of a name that differ from run to run. Each has a quick test that spares most names
// the cost of its pattern.
var changingParts = []struct {
	possible    func(name string) bool
	pattern     func() *regexp.Regexp
	replacement string
}{
	{containing("0x", 1), text.Pattern(`0x[0-9a-fA-F]{9,16}`), "<address>"},
	{containing("-", 4), text.Pattern(`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`), "<uuid>"},
	{hasClock, text.Pattern(`(\d{4}-\d\d-\d\d[T _])?\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?([ _][+-]\d{4}[ _]\w+[ _]m=[+-][\d.]+)?`), "<time>"},
	{hasTenDigits, text.Pattern(`(^|\D)(1[7-9]|2[01])\d{8}(\d{3}){0,3}(\.\d+)?\b`), "${1}<time>"},
	{containing("(line ", 1), text.Pattern(` ?\(line \d+\)`), ""},
}

func containing(part string, times int) func(string) bool {
	return func(name string) bool { return strings.Count(name, part) >= times }
}

func hasClock(name string) bool {
	for i := 0; i+3 < len(name); i++ {
		if name[i] == ':' && name[i+3] == ':' && isDigit(name[i+1]) {
			return true
		}
	}
	return false
}

func hasTenDigits(name string) bool {
	digits := 0
	for i := 0; i < len(name) && digits < 10; i++ {
		digits++
		if !isDigit(name[i]) {
			digits = 0
		}
	}
	return digits == 10
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// cleaner makes a runner's text independent of where and when the check ran.
// What it returns shares no memory with what it was given, which may be part of something large.
type cleaner struct {
	// roots are the spellings of the project's root.
	roots []string
	// temp is the check's folder for temporary files, and tempEntry matches it with the random name of one of them.
	temp      string
	tempEntry func() *regexp.Regexp
	// suites and files let the tests of one suite or file share its string.
	suites, files map[string]string
}

func newCleaner(root, tree, temp string) *cleaner {
	roots := slices.DeleteFunc(slices.Compact([]string{tree, root}), func(path string) bool { return path == "" })
	return &cleaner{
		roots:     roots,
		temp:      temp,
		tempEntry: text.Pattern(regexp.QuoteMeta(temp) + `\b(/[\w.-]+)?`),
		suites:    map[string]string{},
		files:     map[string]string{},
	}
}

// relative makes every path in s that lies in the project relative to its root.
func (c *cleaner) relative(s string) string {
	for _, root := range c.roots {
		if strings.Contains(s, root) {
			s = strings.ReplaceAll(s, "file://"+root+"/", root+"/")
			// MovePath knows where a path starts and ends. The NUL marks those places for the next two steps.
			s = text.MovePath(s, root, "\x00")
			s = strings.ReplaceAll(s, "\x00/", "")
			s = strings.ReplaceAll(s, "\x00", ".")
		}
	}
	return s
}

func (c *cleaner) name(name string) string {
	name = c.relative(name)
	for _, root := range c.roots {
		// A name can run a path into other words, as in TestRead/_path/to/file.
		if strings.Contains(name, root) {
			name = strings.ReplaceAll(name, root+"/", "")
		}
	}
	if c.temp != "" && strings.Contains(name, c.temp) {
		name = c.tempEntry().ReplaceAllString(name, "<tmp>")
	}
	for _, part := range changingParts {
		if part.possible(name) {
			name = part.pattern().ReplaceAllString(name, part.replacement)
		}
	}
	return bounded(name, maxNameBytes)
}

// suite is name for a suite. The project's root itself is the empty suite.
func (c *cleaner) suite(raw string) string {
	suite, known := c.suites[raw]
	if !known {
		suite = c.name(raw)
		if suite == "." {
			suite = ""
		}
		c.suites[strings.Clone(raw)] = suite
	}
	return suite
}

// file returns a path relative to the project's root, or nothing if it lies outside.
func (c *cleaner) file(raw string) string {
	file, known := c.files[raw]
	if !known {
		file = bounded(filepath.Clean(c.relative(raw)), maxNameBytes)
		if file == "." || !filepath.IsLocal(file) {
			file = ""
		}
		c.files[strings.Clone(raw)] = file
	}
	return file
}

func (c *cleaner) cause(raw record.Cause) record.Cause {
	var lines []string
	for line := range strings.Lines(text.Clip(raw.Message, 8*maxCauseBytes)) {
		line = strings.TrimRight(text.StripEscapes(line), " \t\r\n")
		if line != "" {
			lines = append(lines, c.relative(line))
		}
	}
	if len(lines) > maxCauseLines {
		lines = slices.Replace(lines, maxCauseLines-5, len(lines)-4, "…")
	}
	return record.Cause{
		Message: bounded(strings.Join(lines, "\n"), maxCauseBytes),
		Place:   bounded(strings.TrimPrefix(c.relative(raw.Place), "./"), maxNameBytes),
	}
}

// bounded returns a short copy of s that is valid UTF-8, so that it stays the same when it is stored as JSON.
func bounded(s string, limit int) string {
	return strings.Clone(text.Clip(strings.ToValidUTF8(s, "\uFFFD"), limit))
}
