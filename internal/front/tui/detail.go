package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// view is one of the ways to look at a run.
type view int

const (
	verdictView view = iota
	activityView
	answerView
	testsView
	diffView
	viewCount
)

func (v view) String() string {
	return [...]string{"Verdict", "Activity", "Answer", "Tests", "Diff"}[v]
}

const (
	// manyRows bounds the lists in a view that scrolls.
	manyRows = 3000
	// logBytes bounds what is shown of one check's output.
	logBytes = 256 << 10
	// barWidth is that of the margin and the bar before quoted text.
	barWidth = 3
)

// detail is the state of the views of one run.
type detail struct {
	run  record.Result
	view view
	// lines are what any view but the diff shows, wrapped to the screen.
	lines    []string
	window   window
	activity activity
	// diff is nil until its view has been shown, and if there is none. It is final once it is that of a finished run.
	diff        *diff
	diffIsFinal bool
	// peeking is true while a live run's work so far is being read. It is not read again before nextPeek.
	peeking  bool
	nextPeek time.Time
}

// openRun shows a run: its activity while it is going, and afterwards its result.
func (m *model) openRun(r record.Result) {
	m.open = &detail{run: r}
	switch {
	case r.Status.Live():
		m.switchView(activityView)
	case r.Status == record.Success && r.Verdict == "" && r.Lead == nil:
		m.switchView(answerView)
	default:
		m.switchView(verdictView)
	}
}

func (m *model) switchView(v view) {
	m.open.view = (v + viewCount) % viewCount
	m.open.window.top = 0
	m.loadView()
	if m.open.view == activityView {
		m.open.window.top = far
	}
}

// refresh takes the open run as it stands now.
func (m *model) refresh(r record.Result) {
	old := m.open.run
	m.open.run = r
	if old.Status.Live() && !r.Status.Live() && m.open.view != diffView {
		// The work so far must not be taken for the patch.
		m.open.diff = nil
	}
	if old.Status.Live() || !old.Applied.Equal(r.Applied) {
		m.loadView()
	}
}

// loadView reads what the open view shows, and wraps it.
func (m *model) loadView() {
	d := m.open
	if d == nil || m.tooSmall() {
		return
	}
	switch d.view {
	case verdictView:
		d.lines = m.summary(d.run, manyRows)
	case activityView:
		atEnd := d.window.top >= len(d.lines)-d.window.height
		d.lines = m.readActivity()
		if atEnd {
			d.window.top = far
		}
	case answerView:
		d.lines = m.orElse(m.quote(strings.TrimSpace(m.outcomeOf(d.run).Answer)), "The delegate gave no answer.")
	case testsView:
		d.lines = m.orElse(m.tests(m.outcomeOf(d.run)), "No check ran.")
	default:
		m.loadDiff()
		d.lines = m.note(d.whyNoDiff())
	}
}

// orElse returns the lines of a view, or if there are none a note that says why.
func (m *model) orElse(lines []string, why string) []string {
	if len(lines) > 0 {
		return lines
	}
	if m.open.run.Status.Live() {
		why = "This comes when the run is over."
	}
	return m.note(why)
}

func (m *model) note(words string) []string { return []string{"", " " + m.style.Dim(words)} }

// tests is what the patch did to the tests, each check, and the output of those that failed with it.
func (m *model) tests(r record.Result) []string {
	o := report.Options{Style: m.style, Rows: manyRows}
	lines := report.Tests(r, o)
	// The output follows in full, so the checks need not quote it.
	o.Rows = 0
	lines = append(lines, report.Checks(r, o)...)
	lines = m.wrap(strings.Join(lines, "\n"))
	shown := map[string]bool{}
	for _, c := range slices.Concat(r.Checks, r.Passes) {
		if c.Passed || c.Pass == record.BasePass || c.Pass == record.NewTestsPass {
			continue
		}
		// A check that was repeated to see whether it is flaky has little new to say.
		which := string(c.Pass) + " " + c.Command
		if shown[which] {
			continue
		}
		shown[which] = true
		title := "Output of " + text.Line(c.Command, 40)
		if c.Pass == record.OriginalPass {
			title += ", on your own tests"
		}
		lines = append(lines, "", m.rule(m.style.Bold(title)))
		lines = append(lines, m.checkOutput(c)...)
	}
	return lines
}

func (m *model) checkOutput(c record.Check) []string {
	log, err := os.ReadFile(c.Log)
	if err != nil {
		return m.wrap(m.style.Warn("It cannot be read: " + text.Line(err.Error(), 300)))
	}
	var lines []string
	for line := range strings.Lines(text.Clip(string(log), logBytes)) {
		lines = append(lines, m.quote(fitBanner(text.StripEscapes(line), m.width-barWidth))...)
	}
	return lines
}

// fitBanner shortens the filler of a line such as "==== FAILURES ====", so that it fits a width.
// Test runners draw those for 80 columns, and the bar before them takes a few.
func fitBanner(line string, width int) string {
	banner := strings.TrimRight(line, "\r\n")
	for _, filler := range []string{"===", "___", "---"} {
		for ansi.StringWidth(banner) > width && len(banner) < 2*width && strings.HasPrefix(banner, filler) && strings.HasSuffix(banner, filler) {
			banner = banner[1 : len(banner)-1]
			line = banner + "\n"
		}
	}
	return line
}

// showsDiff reports whether the keys move in a diff.
func (m *model) showsDiff() bool {
	return m.open != nil && m.open.view == diffView && m.open.diff != nil
}

func (m *model) drawDetail(height int) []string {
	d := m.open
	room := max(height-3, 1)
	var body []string
	var position string
	if m.showsDiff() {
		body = m.drawDiff(room)
		position = fmt.Sprintf("%d/%d", d.diff.cursor+1, len(d.diff.lines))
		if !d.diffIsFinal {
			position = "so far · " + position
		}
	} else {
		from, to := d.window.span(len(d.lines), room)
		body = d.lines[from:to]
		if len(d.lines) > room {
			position = fmt.Sprintf("%d/%d", to, len(d.lines))
		}
	}

	about := cells{name: text.Name(d.run.Called()), state: m.state(d.run), engine: text.Name(d.run.Engine)}
	if d.run.Lead != nil {
		about = m.leadCells(about, d.run)
	}
	title := " " + m.style.Bold(about.name) + "  " + about.state
	tabs := ""
	for v := range viewCount {
		tab := fmt.Sprintf("%d %s", v+1, v)
		switch {
		case v != d.view:
			tabs += " " + m.style.Dim(tab) + " "
		case m.style.On():
			tabs += m.highlight(" "+m.style.Bold(tab), len(tab)+2)
		default:
			tabs += "[" + tab + "]"
		}
	}
	head := []string{
		m.spread(title, m.style.Dim(d.run.ID+" · "+about.engine)),
		m.spread(tabs, m.style.Dim(position)),
		m.rule(m.diffPlace()),
	}
	return append(head, body...)
}
