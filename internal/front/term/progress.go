package term

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Progress shows a run's events on w: as one live line on a terminal, and elsewhere as a plain line for each step.
func Progress(w io.Writer) (watch func(record.Event), stop func()) {
	style := StyleFor(w)
	if !style.on {
		var last string
		return func(e record.Event) {
			// A step's own counter would fill a log.
			if step, _, _ := strings.Cut(e.Text, " ("); (e.Kind == record.Step || e.Kind == record.Notice) && step != last {
				last = step
				fmt.Fprintln(w, "locum:", text.Line(e.Text, 200))
			}
		}, func() {}
	}
	var (
		mu             sync.Mutex
		began          time.Time
		step, activity string
		touched        = map[string]bool{}
	)
	watch = func(e record.Event) {
		mu.Lock()
		defer mu.Unlock()
		if began.IsZero() {
			began = e.Time
		}
		if e.Kind == record.Edit {
			touched[e.Path] = true
		}
		if doing := text.Line(e.Activity(), 80); e.Kind == record.Step {
			step, activity = doing, ""
		} else if doing != "" {
			activity = doing
		}
	}
	return watch, Live(w, func(spinner string) []string {
		mu.Lock()
		defer mu.Unlock()
		if began.IsZero() {
			return nil
		}
		line := style.Accent(spinner) + " " + style.Dim(Elapsed(time.Since(began).Round(100*time.Millisecond))) + "  " + step
		if len(touched) > 0 {
			line += style.Dim(" · " + text.Count(len(touched), "file") + " touched")
		}
		if activity != "" {
			line += style.Dim(" · " + activity)
		}
		return []string{line}
	})
}
