package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// longestLine is the size at which a line of the agent's text is ended, so that each new piece costs little to wrap.
const longestLine = 4 << 10

// noClock is as wide as the time before an event.
const noClock = "         "

// activity is a run's events as lines. It grows with the run's log, of which it reads only what is new.
type activity struct {
	offset int64
	// width is the one that the lines are wrapped to.
	width int
	lines []string
	// unended is the start of a line of the agent's text, whose end has not come yet.
	unended string
}

// readActivity returns the lines of all the open run's events so far.
func (m *model) readActivity() []string {
	a := &m.open.activity
	if a.width != m.width {
		*a = activity{width: m.width}
	}
	offset, err := m.core.Ledger.EventsFrom(m.open.run.ID, a.offset, func(e record.Event) { m.addEvent(a, e) })
	if err != nil {
		m.fail(err)
	}
	a.offset = offset
	return append(a.lines, m.quoteAfter(noClock, a.unended)...)
}

// latestActivity returns about the last lines of a run's events, as many as fit a height.
func (m *model) latestActivity(id string, height int) []string {
	events := m.core.Ledger.LastEvents(id)
	// Text comes in small pieces, and what is further back than this would only be wrapped in vain.
	const eventsPerLine = 20
	var a activity
	for _, e := range events[max(len(events)-height*eventsPerLine, 0):] {
		m.addEvent(&a, e)
	}
	m.endText(&a, len(a.unended))
	return a.lines[max(len(a.lines)-height, 0):]
}

func (m *model) addEvent(a *activity, e record.Event) {
	if e.Kind == record.Text {
		a.unended += e.Text
		end := strings.LastIndexByte(a.unended, '\n') + 1
		if len(a.unended) > longestLine {
			end = len(a.unended)
		}
		m.endText(a, end)
		return
	}
	doing := text.Line(e.Activity(), 400)
	if doing == "" || e.Kind == record.Thinking {
		return
	}
	m.endText(a, len(a.unended))
	clock := m.style.Dim(e.Time.Local().Format("15:04:05 "))
	if e.Stage == record.Steer {
		a.lines = append(a.lines, " "+clock+m.style.Warn("steered:"))
		a.lines = append(a.lines, m.quoteAfter(noClock, e.Text)...)
		return
	}
	if e.FromCore() {
		a.lines = append(a.lines, " "+clock+m.style.Bold(doing))
		return
	}
	// The agent chose the names of its tools and files, so they go behind the bar too.
	lines := m.wrap(noClock + m.style.Dim("│ ") + m.style.Accent(doing))
	lines[0] = " " + clock + ansi.TruncateLeft(lines[0], len(noClock)+1, "")
	a.lines = append(a.lines, lines...)
}

// endText turns the first bytes of the unended text into lines.
func (m *model) endText(a *activity, size int) {
	a.lines = append(a.lines, m.quoteAfter(noClock, a.unended[:size])...)
	a.unended = a.unended[size:]
}
