package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	sectionLine = text.Pattern(`^\s*\[\[?\s*([A-Za-z][^\[\]=,]*|target\..*?)\s*\]\]?\s*([#;].*)?$`)
	keyLine     = text.Pattern(`^\s*([\w."'-]+)\s*=(?:[^=]|$)`)
)

// settings returns the lines of a TOML or INI file whose dotted key, section first, is wanted.
// It is for telling whether two versions differ there, so values stay as they are written.
func settings(content string, wanted func(key string) bool) string {
	var b strings.Builder
	section, key := "", ""
	for line := range strings.SplitSeq(content, "\n") {
		if m := sectionLine().FindStringSubmatch(line); m != nil {
			section, key = m[1]+".", m[1]
		} else if m := keyLine().FindStringSubmatch(line); m != nil {
			key = section + m[1]
		}
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && wanted(key) {
			b.WriteString(key + " " + line + "\n")
		}
	}
	return b.String()
}

// under wants the named keys and all below them.
func under(keys ...string) func(string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(keys, func(want string) bool { return strings.HasPrefix(key+".", want+".") })
	}
}

// only returns the part of a file that settings picks.
func only(wanted func(key string) bool) func(content string) string {
	return func(content string) string { return settings(content, wanted) }
}
