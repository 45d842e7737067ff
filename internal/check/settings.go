package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	sectionLine = text.Pattern(`^\s*\[\[?\s*(["']?[A-Za-z][^\[\]=,]*|target\..*?)\s*\]\]?\s*([#;].*)?$`)
	keyLine     = text.Pattern(`^\s*([\w."'-]+)\s*=(?:[^=]|$)`)
)

// Setting is a key of a TOML or INI file with its value, or the heading of a section.
type Setting struct {
	// Section is the one that it is in or opens. Key is empty for a heading.
	Section, Key string
	// Start and End give its place in the file, in bytes. It reaches up to the next setting.
	Start, End int
}

// Name is the dotted key, section first.
func (s Setting) Name() string { return strings.Trim(s.Section+"."+s.Key, ".") }

// Under reports whether a setting is one of the named ones, or is below one.
func (s Setting) Under(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(s.Name()+".", name+".") })
}

// Settings lists what a TOML or INI file sets. It is for finding and moving settings, so it does not read their values.
// The first has no name, and holds whatever comes before the others.
func Settings(content string) []Setting {
	found := []Setting{{}}
	section := ""
	offset := 0
	inString := false
	for line := range strings.Lines(content) {
		bare := strings.TrimRight(line, "\r\n")
		if match := sectionLine().FindStringSubmatch(bare); match != nil && !inString {
			section = unquoter.Replace(strings.TrimSpace(match[1]))
			found = append(found, Setting{Section: section, Start: offset})
		} else if match := keyLine().FindStringSubmatch(bare); match != nil && !inString {
			found = append(found, Setting{Section: section, Key: unquoter.Replace(match[1]), Start: offset})
		}
		if !strings.HasPrefix(bare, "#") && (strings.Count(bare, `"""`)+strings.Count(bare, "'''"))%2 == 1 {
			inString = !inString
		}
		offset += len(line)
		found[len(found)-1].End = offset
	}
	return found
}

// settings returns the text of the settings whose dotted key is wanted.
func settings(content string, wanted func(key string) bool) string {
	var b strings.Builder
	for _, setting := range Settings(content) {
		if !wanted(setting.Name()) {
			continue
		}
		for line := range strings.Lines(content[setting.Start:setting.End]) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				b.WriteString(setting.Name() + " " + line + "\n")
			}
		}
	}
	return b.String()
}

// under wants the named keys and all below them.
func under(keys ...string) func(string) bool {
	return func(key string) bool { return Setting{Key: key}.Under(keys...) }
}

// only returns the part of a file that settings picks.
func only(wanted func(key string) bool) func(content string) string {
	return func(content string) string { return settings(content, wanted) }
}
