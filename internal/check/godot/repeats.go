package godot

import (
	"slices"
	"strings"
)

// entryFilter takes whole errors and warnings out of Godot's output, which it is given a line at a time.
type entryFilter struct {
	// dropping is true within an entry that is left out.
	dropping bool
}

// drops reports whether a line belongs to an entry whose message is unwanted.
func (f *entryFilter) drops(line string, unwanted func(message string) bool) bool {
	if strings.Contains(line, "ERROR:") || strings.Contains(line, "WARNING:") {
		match := header().FindStringSubmatch(line)
		f.dropping = match != nil && unwanted(match[2])
	} else if f.dropping {
		f.dropping = oldPlace().MatchString(line) || newPlace().MatchString(line) || strings.Contains(line, " backtrace (")
	}
	return f.dropping
}

// heardBefore reports whether a message has come already. It remembers only as many as a report can list.
func (l *Log) heardBefore(message string) bool {
	if slices.Contains(l.heard, message) {
		return true
	}
	if len(l.heard) < issueLimit {
		l.heard = append(l.heard, message)
	}
	return false
}

// outputWithoutRepeats leaves out the issues that came more than once, which the report gives with their counts.
func (r Report) outputWithoutRepeats() string {
	issues := slices.Concat(r.Errors, r.Warnings)
	counted := func(message string) bool {
		return slices.ContainsFunc(issues, func(i Issue) bool { return i.Count > 1 && strings.HasSuffix(message, i.Message) })
	}
	var filter entryFilter
	var kept strings.Builder
	for line := range strings.Lines(r.Output) {
		if !filter.drops(strings.TrimSuffix(line, "\n"), counted) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
