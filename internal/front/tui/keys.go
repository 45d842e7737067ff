package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// binding is a key, and what it does. The same bindings take the keys, fill the last line and make the help,
// so no key is shown that does nothing.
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
	var all []binding
	switch {
	case m.showsDiff():
		views := m.detailKeys()
		all = slices.Concat(views[:1], m.diffKeys(), m.actionKeys(), views[1:])
	case m.open != nil:
		all = slices.Concat(m.detailKeys(), m.actionKeys())
	default:
		list := m.listKeys()
		all = slices.Concat(list[:1], m.actionKeys(), list[1:])
	}
	stop := binding{keys: "esc", short: "stop", help: "stop what is under way", usable: m.busy != nil, do: func(string) { m.busy.stop() }}
	all = slices.Insert(all, 0, stop)
	return slices.DeleteFunc(all, func(b binding) bool {
		escapeIsTaken := m.busy != nil && b.keys == "esc" && b.short != stop.short
		return !b.usable || escapeIsTaken
	})
}

func (m *model) listKeys() []binding {
	return []binding{
		{keys: "enter", short: "open", help: "open the run", usable: m.list.selected != "", do: plain(m.openRun)},
		{keys: "/", short: "filter", help: "filter by name, task, status or engine", usable: len(m.list.Runs) > 0, do: plain(m.askFilter)},
		{keys: "esc", short: "clear", help: "clear the filter", usable: m.list.filter != "", do: func(string) { m.setFilter("") }},
		{keys: "p", help: "switch between this project and all projects", usable: true, do: func(string) {
			m.wanted.All = !m.wanted.All
			m.relist()
		}},
		{keys: "o", short: "older", help: "list the older runs too", usable: m.list.Older > 0, do: func(string) {
			m.wanted.Limit = 0
			m.relist()
		}},
	}
}

func (m *model) detailKeys() []binding {
	d := m.open
	return []binding{
		{keys: "esc", short: "back", help: "go back to the list", usable: true, do: func(string) { m.open = nil }},
		{keys: "tab", short: "view", help: "show the next view", usable: true, do: func(string) { m.switchView(d.view + 1) }},
		{keys: "shift+tab", help: "show the view before", usable: true, do: func(string) { m.switchView(d.view - 1) }},
		{keys: "1 2 3 4 5", label: "1-5", help: "show that view", usable: true, do: func(key string) { m.switchView(view(key[0] - '1')) }},
	}
}

func (m *model) diffKeys() []binding {
	d := m.open.diff
	r := m.open.run
	inFile := d.here().part.path != ""
	step := map[string]int{"]": 1, "[": -1, "}": 1, "{": -1, "right": 1, "l": 1, "left": -1, "h": -1}
	const sideways = 20
	return []binding{
		{keys: "space", short: "pick", help: "pick this hunk or file, to apply only that", usable: inFile && canApply(r), do: plain(d.toggle)},
		{keys: "c", short: "comment", help: "comment on this line, for the next turn", usable: inFile && canContinue(r), do: plain(m.askComment)},
		{keys: "] [", label: "] [", help: "go to the next hunk, or the one before", usable: true, do: func(key string) { d.jump(hunkLine, step[key]) }},
		{keys: "} {", label: "} {", help: "go to the next file, or the one before", usable: true, do: func(key string) { d.jump(fileLine, step[key]) }},
		{keys: "left right h l", label: "← →", help: "scroll sideways", usable: true, do: func(key string) { d.left = max(d.left+sideways*step[key], 0) }},
	}
}

func (m *model) actionKeys() []binding {
	if m.busy != nil {
		return nil
	}
	r := m.current()
	over := r.ID != "" && !r.Status.Live()
	reply := "continue"
	if n := len(m.comments[r.ID]); n > 0 {
		reply = "send " + text.Count(n, "comment")
	}
	return []binding{
		{keys: "a", short: "apply", help: "apply the patch, or what is picked of it", usable: canApply(r), do: plain(m.askApply)},
		{keys: "u", short: "undo", help: "take the run's last apply back", usable: over && m.canUndo(r), do: plain(m.askUndo)},
		{keys: "r", short: reply, help: "continue the conversation, with your comments", usable: canContinue(r), do: plain(m.askContinue)},
		{keys: "x", short: "cancel", help: "cancel the run, and keep its partial patch", usable: r.Status.Live(), do: plain(m.askCancel)},
		{keys: "n", short: "new", help: "start a new task", usable: m.open == nil, do: plain(m.askTask)},
		{keys: "b", short: "branch", help: "commit the patch on a new branch", usable: canApply(r), do: plain(m.askBranch)},
		{keys: "d", short: "discard", help: "delete the run and its patch", usable: over, do: plain(m.askDiscard)},
	}
}

// canApply reports whether the run has a patch that could land without force. The apply itself has the last word.
func canApply(r record.Result) bool {
	return r.Patch != nil && r.Status.BrokeNothing() && r.Applied.IsZero() && !r.IsProof()
}

func canContinue(r record.Result) bool {
	return r.ID != "" && !r.Status.Live() && r.Engine != record.NoEngine
}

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
		title:    "Quit",
		body:     func() []string { return m.wrap("Comments reach a delegate only when you continue its run, with r.") },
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

func (m *model) showHelp() {
	all := append(m.bindings(),
		binding{label: "↑ ↓ j k", help: "move; PgUp and PgDn by a page, g and G to the ends"},
		binding{label: "q", help: "quit, and leave the runs going"},
	)
	var help strings.Builder
	for _, b := range all {
		fmt.Fprintf(&help, "%s %s\n", m.style.Accent(fmt.Sprintf("%-10s", b.shown())), b.help)
	}
	help.WriteString("\n" + m.style.Dim("These are the keys for this run and this view. Others have their own."))
	m.dialog = &dialog{title: "Keys", body: func() []string { return m.wrap(help.String()) }}
}

func (m *model) askFilter() {
	m.prompt = &prompt{label: "Filter", verb: "keep", typed: m.list.filter, changed: m.setFilter, accept: m.setFilter}
}

func (m *model) setFilter(filter string) {
	m.list.filter = filter
	m.list.sort()
}
