package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// list is the state of the list of runs.
type list struct {
	ledger.Listing
	// reviews gives for each run that has been listed the run that it judges, or "".
	reviews map[string]string
	// groups has the words on each race and team that has been shown since the listing came, by the id of its lead.
	groups map[string]string
	filter string
	// rows are the runs that pass the filter, in the order in which they are shown.
	rows []row
	// selected is the id of one of the rows, if there are any.
	selected string
	// awaited is the id of a run that was just started, and is to be selected once it is listed.
	awaited string
	window  window
	// nameWidth is that of the longest name among the rows.
	nameWidth int
}

func (l *list) set(listing ledger.Listing, reviewed func(record.Result) string) {
	l.Listing = listing
	l.groups = map[string]string{}
	if l.reviews == nil {
		l.reviews = map[string]string{}
	}
	for _, r := range listing.Runs {
		if _, known := l.reviews[r.ID]; !known {
			l.reviews[r.ID] = reviewed(r)
		}
	}
	l.sort()
}

// sort makes the rows. If the selected run is no longer among them, the run that takes its place is selected.
func (l *list) sort() {
	before := l.indexOf(l.selected)
	l.rows = arrange(l.Runs, l.reviews, time.Now())
	if l.filter != "" {
		l.rows = slices.DeleteFunc(l.rows, func(r row) bool { return !matches(r.run, l.filter) })
	}
	l.nameWidth = len("NAME")
	for _, r := range l.rows {
		width := ansi.StringWidth(r.run.Called())
		if r.nested {
			width += 2
		}
		l.nameWidth = max(l.nameWidth, width)
	}
	if l.indexOf(l.awaited) >= 0 {
		l.selected = l.awaited
		l.awaited = ""
	}
	if l.indexOf(l.selected) < 0 {
		l.selectRow(before)
	}
}

func (l *list) indexOf(id string) int {
	return slices.IndexFunc(l.rows, func(r row) bool { return r.run.ID == id })
}

// selectRow selects the row that is nearest to an index.
func (l *list) selectRow(index int) {
	l.selected = ""
	if len(l.rows) > 0 {
		l.selected = l.rows[max(min(index, len(l.rows)-1), 0)].run.ID
	}
}

func (l *list) find(id string) (record.Result, bool) {
	for i := range l.Runs {
		if l.Runs[i].ID == id {
			return l.Runs[i], true
		}
	}
	return record.Result{}, false
}

// drawList draws the title, the rows and, where there is room, the selected run's verdict.
func (m *model) drawList(height int) []string {
	lines := []string{m.listTitle()}
	if len(m.list.rows) == 0 {
		empty := "No runs yet. Press n to start a task."
		if m.list.filter != "" {
			empty = "No run matches the filter. Press esc to clear it."
		}
		return append(lines, m.rule(""), "", " "+empty)
	}

	// A row without a run is the heading of its section.
	var rows []row
	cursor := 0
	for i, r := range m.list.rows {
		if i == 0 || r.section != m.list.rows[i-1].section {
			rows = append(rows, row{section: r.section})
		}
		if r.run.ID == m.list.selected {
			cursor = len(rows)
		}
		rows = append(rows, r)
	}

	const previewFrom = 16
	room := height - 2
	if height >= previewFrom {
		room = min(len(rows), room*3/5)
	}
	lines = append(lines, m.style.Dim("  "+m.columns(cells{"NAME", "PROJECT", "STATE", "TASK", "ENGINE", "TIME", "TOKENS"})))
	from, to := m.list.window.spanAround(cursor, len(rows), room)
	for _, r := range rows[from:to] {
		lines = append(lines, m.drawRow(r))
	}
	if height >= previewFrom {
		r := m.current()
		lines = append(lines, "", m.rule(m.style.Bold(text.Name(r.Called()))))
		lines = append(lines, m.preview(r, height-len(lines))...)
	}
	return lines
}

// preview is a finished run's verdict, or the latest that a live one has done, in a height.
func (m *model) preview(r record.Result, height int) []string {
	if r.Status.Live() {
		task := m.quote(text.Line(r.Title, 200))
		return append(task, m.latestActivity(r.ID, max(height-len(task), 0))...)
	}
	lines := m.summary(r, max(height/2, 6))
	if len(lines) > height && height > 0 {
		lines = append(lines[:height-1], m.style.Dim(" … enter shows the rest"))
	}
	return lines
}

func (m *model) listTitle() string {
	place := text.Name(filepath.Base(m.wanted.Dir))
	if m.wanted.All {
		place = "all projects"
	}
	title := " " + m.style.Bold("locum") + m.style.Dim(" · ") + place
	if m.list.filter != "" {
		title += m.style.Dim(" · filter: ") + m.style.Accent(text.Line(m.list.filter, 30))
	}
	var counts []string
	// A long first section can push the live runs out of sight.
	if live := len(lists.Filter(m.list.rows, func(r row) bool { return r.run.Status.Live() && r.run.Lead == nil })); live > 0 {
		counts = append(counts, fmt.Sprintf("%d working", live))
	}
	if len(m.list.rows) > 0 {
		counts = append(counts, fmt.Sprintf("%d of %d", m.list.indexOf(m.list.selected)+1, len(m.list.rows)))
	}
	if m.list.Older > 0 {
		counts = append(counts, humanize.Comma(int64(m.list.Older))+" older")
	}
	if damaged := len(m.list.Damaged); damaged > 0 {
		counts = append(counts, fmt.Sprintf("%d damaged (see locum list)", damaged))
	}
	return m.spread(title, m.style.Dim(strings.Join(counts, " · ")))
}

// cells are the texts of one line of the table.
type cells struct{ name, project, state, task, engine, time, tokens string }

// columns lays cells out. The task needs a wide window, and the last three columns one that is not narrow.
func (m *model) columns(c cells) string {
	left := term.Fit(c.name, min(m.list.nameWidth+1, 42, m.width*3/10)) + " "
	if m.wanted.All {
		left += term.Fit(c.project, 9) + " "
	}
	right := ""
	if m.width >= 70 {
		right = fmt.Sprintf(" %s %6s %6s", term.Fit(c.engine, 8), c.time, c.tokens)
	}
	room := m.width - 3 - ansi.StringWidth(left+right)
	stateWidth := max(room/2, 34)
	if room < stateWidth+20 {
		return left + term.Fit(c.state, room) + right
	}
	return left + term.Fit(c.state, stateWidth) + " " + term.Fit(c.task, room-stateWidth-1) + right
}

func (m *model) drawRow(row row) string {
	if row.run == nil {
		return m.rule(m.style.Bold(row.section.String()))
	}
	r := *row.run
	c := cells{
		name:    text.Name(r.Called()),
		project: text.Name(filepath.Base(r.Project)),
		state:   m.state(r),
		task:    m.style.Dim(text.Line(r.Title, 200)),
		engine:  text.Name(r.Engine),
		time:    term.Elapsed(max(report.Duration(r), time.Second).Truncate(time.Second)),
	}
	c.time = strings.Replace(c.time, ".0s", "s", 1)
	if r.Lead != nil {
		c = m.leadCells(c, r)
	}
	if row.nested {
		c.name = m.style.Dim("└ ") + c.name
	}
	if tokens := r.Usage.InputTokens + r.Usage.OutputTokens; tokens > 0 {
		c.tokens = strings.ReplaceAll(humanize.SIWithDigits(float64(tokens), 1, ""), " ", "")
	}
	if r.ID == m.list.selected {
		c.name = m.style.Bold(c.name)
		return m.highlight("▸ "+m.columns(c), m.width)
	}
	return "  " + m.columns(c)
}

// state is a finished run's verdict, or what a live one is doing.
func (m *model) state(r record.Result) string {
	switch {
	case r.Status.Live() && r.Phase != "":
		return m.style.Accent("● "+string(r.Phase)) + " " + m.style.Dim(doingIn(r))
	case !r.Applied.IsZero():
		return m.style.Dim("✓ applied")
	default:
		return report.Status(r, m.style)
	}
}

// doingIn returns a live run's activity, without the words that only repeat its phase.
func doingIn(r record.Result) string {
	doing := text.Line(r.Activity, 120)
	if doing == r.Engine+" is "+string(r.Phase) {
		return ""
	}
	return strings.TrimLeft(strings.TrimPrefix(doing, string(r.Phase)), ": ")
}

// summary is a run's task and its verdict, with at most rows in each of the verdict's lists.
func (m *model) summary(r record.Result, rows int) []string {
	// Every place that shows this has the name above it.
	r.Name = ""
	task := m.quote(text.Line(r.Title, 200))
	if r.Lead != nil {
		return append(task, m.wrap(m.groupReport(r))...)
	}
	return append(task, m.wrap(report.Run(r, report.Options{Style: m.style, Rows: rows}))...)
}
