package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// binding is a key, and what it does. The same bindings take the keys, fill the last line and make the help,
// so the three cannot disagree.
type binding struct {
	// keys are Bubble Tea's names, with spaces between them. The first is shown, unless there is a label.
	keys  string
	label string
	// short is for the last line, and is empty for a key that only the help shows.
	short string
	help  string
	// usable says whether the key does anything now.
	usable bool
	do     func(key string)
}

func (b binding) shown() string {
	if b.label != "" {
		return b.label
	}
	return strings.Fields(b.keys)[0]
}

// plain adapts a function that does not care which key was pressed.
func plain(do func()) func(string) { return func(string) { do() } }

// bindings returns the keys that do something now, the most useful first.
func (m *model) bindings() []binding {
	stop := binding{keys: "esc", short: "stop", usable: m.busy != nil, do: func(string) { m.busy.stop() }}
	list := m.listKeys()
	views := m.detailKeys()
	all := slices.Concat([]binding{stop}, list[:1], views[:1], m.diffKeys(), m.actionKeys(), views[1:], list[1:])
	return slices.DeleteFunc(all, func(b binding) bool {
		escapeIsTaken := m.busy != nil && b.keys == "esc" && b.short != stop.short
		return !b.usable || escapeIsTaken
	})
}

func (m *model) listKeys() []binding {
	here := m.open == nil
	return []binding{
		{keys: "enter", short: "open", help: "open the run", usable: here && m.list.selected != "", do: func(string) { m.openRun(m.current()) }},
		{keys: "/", short: "filter", help: "filter the runs", usable: here && len(m.list.Runs) > 0, do: plain(m.askFilter)},
		{keys: "esc", short: "clear", help: "clear the filter", usable: here && m.list.filter != "", do: func(string) { m.setFilter("") }},
		{keys: "p", help: "this project, or all", usable: here, do: func(string) {
			m.wanted.All = !m.wanted.All
			m.relist()
		}},
		{keys: "o", short: "older", help: "list the older runs too", usable: here && m.list.Older > 0, do: func(string) {
			m.wanted.Limit = 0
			m.relist()
		}},
	}
}

func (m *model) detailKeys() []binding {
	d := m.open
	here := d != nil
	step := map[string]view{"tab": 1, "shift+tab": -1}
	return []binding{
		{keys: "esc", short: "back", help: "go back to the list", usable: here, do: func(string) { m.open = nil }},
		{keys: "tab shift+tab", short: "view", help: "next view; Shift goes back", usable: here, do: func(key string) { m.switchView(d.view + step[key]) }},
		{keys: "1 2 3 4 5", label: "1-5", help: "show that view", usable: m.current().ID != "", do: func(key string) {
			if !here {
				m.open = &detail{run: m.current()}
			}
			m.switchView(view(key[0] - '1'))
		}},
	}
}

func (m *model) diffKeys() []binding {
	here := m.showsDiff()
	var d *diff
	if here {
		d = m.open.diff
	}
	r := m.current()
	inFile := here && d.here().part.path != ""
	step := map[string]int{"]": 1, "[": -1, "}": 1, "{": -1, "right": 1, "l": 1, "left": -1, "h": -1}
	const sideways = 20
	return []binding{
		{keys: "space", short: "pick", help: "pick the hunk or the file", usable: inFile && canApply(m.outcomeOf(r)), do: func(string) { d.toggle() }},
		{keys: "c", short: "comment", help: "comment on the line", usable: inFile && hasDelegate(r), do: plain(m.askComment)},
		{keys: "] [", label: "] [", help: "next hunk, or the one before", usable: here, do: func(key string) { d.jump(hunkLine, step[key]) }},
		{keys: "} {", label: "} {", help: "next file, or the one before", usable: here, do: func(key string) { d.jump(fileLine, step[key]) }},
		{keys: "left right h l", label: "← →", help: "scroll sideways", usable: here, do: func(key string) { d.left = max(d.left+sideways*step[key], 0) }},
	}
}

func (m *model) actionKeys() []binding {
	r := m.current()
	live := r.Status.Live()
	over := r.ID != "" && !live
	outcome := m.outcomeOf(r)
	// The last line says so when a key would send comments.
	sending := func(verb string) string {
		if n := len(m.comments[r.ID]); n > 0 {
			return "send " + text.Count(n, "comment")
		}
		return verb
	}
	all := []binding{
		{keys: "a", short: "apply", help: "apply it, or what is picked", usable: canApply(outcome), do: plain(m.askApply)},
		{keys: "u", short: "undo", help: "take its last apply back", usable: over && m.canUndo(outcome), do: plain(m.askUndo)},
		{keys: "s", short: sending("steer"), help: "steer it, with your comments", usable: live && hasDelegate(r), do: plain(m.askSteer)},
		{keys: "r", short: sending("continue"), help: "continue, with your comments", usable: over && hasDelegate(r), do: plain(m.askContinue)},
		{keys: "x", short: "cancel", help: "cancel it, and keep its work", usable: live, do: plain(m.askCancel)},
		{keys: "n", short: "new", help: "start a new task", usable: m.open == nil, do: plain(m.askTask)},
		{keys: "b", short: "branch", help: "commit it on a new branch", usable: canApply(outcome), do: plain(m.askBranch)},
		{keys: "d", short: "discard", help: "delete it, with its patch", usable: over, do: plain(m.askDiscard)},
	}
	for i := range all {
		all[i].usable = all[i].usable && m.busy == nil
	}
	return all
}

// canApply reports whether the run has a patch that could land without force. The apply itself has the last word.
func canApply(r record.Result) bool {
	return r.Patch != nil && r.Status.BrokeNothing() && r.Applied.IsZero() && !r.IsProof()
}

func hasDelegate(r record.Result) bool { return r.ID != "" && r.Engine != record.NoEngine }

func (m *model) canUndo(r record.Result) bool {
	return !r.Applied.IsZero() || len(m.core.Ledger.Picked(r)) > 0
}

// press gives a key to whatever has the keys.
func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case m.tooSmall() && m.width > 0:
		// Nothing is agreed to that cannot be read.
		if key == "q" || key == "ctrl+c" {
			return tea.Quit
		}
	case m.prompt != nil:
		m.pressInPrompt(msg)
	case m.dialog != nil:
		return m.pressInDialog(key)
	case key == "q" || key == "ctrl+c":
		return m.quit()
	case key == "?":
		m.showHelp()
	default:
		m.move(key)
		for _, b := range m.bindings() {
			if slices.Contains(strings.Fields(b.keys), key) {
				b.do(key)
				break
			}
		}
	}
	return nil
}

// move moves the cursor or scrolls, if that is what the key is for.
func (m *model) move(key string) {
	switch d := m.open; {
	case d == nil:
		m.list.selectRow(m.list.indexOf(m.list.selected) + m.list.window.distance(key))
	case m.showsDiff():
		d.diff.move(d.diff.window.distance(key))
	default:
		d.window.scroll(d.window.distance(key), len(d.lines))
	}
}

// quit ends the program, but asks first if comments would be lost.
func (m *model) quit() tea.Cmd {
	unsent := 0
	for _, comments := range m.comments {
		unsent += len(comments)
	}
	if unsent == 0 {
		return tea.Quit
	}
	m.dialog = &dialog{
		title: "Quit",
		body: func() []string {
			return m.wrap("Comments reach a delegate only when you continue its run, with r, or steer it, with s.")
		},
		question: "Quit, and lose " + text.Count(unsent, "comment") + "?",
		answer: func(yes bool) tea.Cmd {
			if yes {
				return tea.Quit
			}
			return nil
		},
	}
	return nil
}

// hints is the last line: as many keys as fit, and always those for help and for quitting.
func (m *model) hints() string {
	last := m.hint("?", "keys") + m.hint("q", "quit")
	line := ""
	for _, b := range m.bindings() {
		if hint := m.hint(b.shown(), b.short); b.short != "" && ansi.StringWidth(line+hint+last) <= m.width {
			line += hint
		}
	}
	return line + last
}

func (m *model) askFilter() {
	m.prompt = &prompt{label: "Filter", verb: "keep", typed: m.list.filter, changed: m.setFilter, accept: m.setFilter}
}

func (m *model) setFilter(filter string) {
	m.list.filter = filter
	m.list.sort()
}
