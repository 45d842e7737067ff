package tui

import (
	"slices"

	"github.com/locum/locum/internal/front/term"
)

// helpColumn is the width of one column of the help.
const helpColumn = 39

func (m *model) showHelp() {
	m.dialog = &dialog{title: "Keys", body: m.help}
}

// help lists every key, in two columns where they fit. Those that would do nothing now are dim.
func (m *model) help() []string {
	anywhere := []binding{
		{label: "↑ ↓", help: "move; also j and k", usable: true},
		{label: "PgDn", help: "by a page; also PgUp", usable: true},
		{label: "g G", help: "to the start, or the end", usable: true},
		{label: "q", help: "quit, and leave runs going", usable: true},
	}
	left := slices.Concat(m.helpGroup("Anywhere", anywhere), m.helpGroup("In the list", m.listKeys()), m.helpGroup("In a run", m.detailKeys()))
	right := slices.Concat(m.helpGroup("For the selected run", m.actionKeys()), m.helpGroup("In a diff", m.diffKeys()))
	if m.width < 2*helpColumn {
		return slices.Concat(right, left)
	}
	height := max(len(left), len(right))
	lines := fill(left, height)
	for i, line := range fill(right, height) {
		lines[i] = term.Fit(lines[i], helpColumn) + line
	}
	return lines
}

func (m *model) helpGroup(title string, keys []binding) []string {
	lines := []string{" " + m.style.Bold(title)}
	for _, b := range keys {
		key := term.Fit(b.shown(), 6)
		if b.usable {
			lines = append(lines, "  "+m.style.Accent(key)+" "+b.help)
		} else {
			lines = append(lines, "  "+m.style.Dim(key+" "+b.help))
		}
	}
	return append(lines, "")
}
