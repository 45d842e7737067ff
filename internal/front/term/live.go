package term

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/locum/locum/internal/util/text"
)

// Live redraws some lines in place on a terminal, until the returned function wipes them.
// It calls lines from another goroutine, with the spinner's current frame.
func Live(w io.Writer, lines func(spinner string) []string) (stop func()) {
	done, wiped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(wiped)
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		wipe := ""
		for n := 0; ; n++ {
			select {
			case <-done:
				fmt.Fprint(w, wipe)
				return
			case <-ticker.C:
			}
			shown := lines(string(frames[n%len(frames)]))
			// With wrapping off, a long line cannot throw out the count of lines to wipe.
			fmt.Fprint(w, wipe+"\x1b[?7l"+strings.Join(shown, "\n")+"\x1b[?7h")
			// Line by line: erasing from the top of the screen would push each frame into tmux's scrollback.
			wipe = "\r\x1b[K" + strings.Repeat("\x1b[A\x1b[K", max(len(shown)-1, 0))
		}
	}()
	return func() {
		close(done)
		<-wiped
	}
}

// Elapsed words a length of time as briefly as a person would.
func Elapsed(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", max(d.Milliseconds(), 0))
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
	return text.Count(int(d.Hours())/24, "day")
}
