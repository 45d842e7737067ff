package term

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// mostRows keeps the rows on one screen, since lines that have scrolled away cannot be redrawn.
const mostRows = 15

// Rows is a live line for each of several runs. The zero value has none, and it is safe for concurrent use.
type Rows struct {
	mu   sync.Mutex
	runs []*record.Result
}

// Add gives a run a row, which shows the events that watch hears until remove is called.
func (rows *Rows) Add(r record.Result) (watch record.Watcher, remove func()) {
	rows.mu.Lock()
	defer rows.mu.Unlock()
	rows.runs = append(rows.runs, &r)
	watch = func(e record.Event) {
		rows.mu.Lock()
		defer rows.mu.Unlock()
		if doing := e.Activity(); doing != "" {
			r.Activity = doing
		}
	}
	remove = func() {
		rows.mu.Lock()
		defer rows.mu.Unlock()
		rows.runs = slices.DeleteFunc(rows.runs, func(other *record.Result) bool { return other == &r })
	}
	return watch, remove
}

// Show draws the rows on w until hide is called. It draws nothing where output is to be plain.
func (rows *Rows) Show(w io.Writer) (hide func()) {
	style := StyleFor(w)
	if !style.on {
		return func() {}
	}
	return Live(w, func(spinner string) []string {
		rows.mu.Lock()
		defer rows.mu.Unlock()
		shown := rows.runs[:min(len(rows.runs), mostRows)]
		width := 0
		for _, r := range shown {
			width = max(width, ansi.StringWidth(r.Called()))
		}
		var lines []string
		for _, r := range shown {
			took := fmt.Sprintf("%6s", Elapsed(time.Since(r.Started)))
			lines = append(lines, style.Accent(spinner)+" "+Fit(text.Name(r.Called()), width)+" "+style.Dim(took)+"  "+text.Line(r.Activity, 120))
		}
		if rest := len(rows.runs) - len(shown); rest > 0 {
			lines = append(lines, style.Dim(fmt.Sprintf("  and %d more", rest)))
		}
		return lines
	})
}

// Fit cuts or pads text, which may be coloured, to exactly that many columns.
func Fit(line string, columns int) string {
	line = ansi.Truncate(line, columns, "…")
	return line + fmt.Sprintf("%*s", max(columns-ansi.StringWidth(line), 0), "")
}
