package term

import (
	"fmt"
	"io"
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
			// A copy's own counter would fill a log.
			counting := e.Stage == record.Copy && e.Total > 0
			doing := e.Activity()
			if (e.FromCore() || e.Kind == record.Notice) && !counting && doing != last {
				last = doing
				fmt.Fprintln(w, "locum:", text.Line(doing, 200))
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
		if doing := text.Line(e.Activity(), 80); e.FromCore() {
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
