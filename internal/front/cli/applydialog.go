package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// applyDialog shares the terminal between an apply's progress and its questions.
type applyDialog struct {
	app *app
	// readLine returns the user's next line, or "" once the command is interrupted.
	readLine func() string
	// reviewed is true once the user has been shown a run that needs review.
	reviewed bool

	// mu guards the progress line, which is drawn from the first event after a question. stop is nil while there is none.
	mu    sync.Mutex
	watch record.Watcher
	stop  func()
}

func (a *app) newApplyDialog(ctx context.Context) *applyDialog {
	return &applyDialog{app: a, readLine: func() string { return a.readLine(ctx) }}
}

func (d *applyDialog) show(e record.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stop == nil {
		d.watch, d.stop = d.app.progress()
	}
	if d.watch != nil {
		d.watch(e)
	}
}

func (d *applyDialog) stopProgress() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stop != nil {
		d.stop()
		d.stop = nil
	}
}

// ask shows some text and a question, and returns the answer in small letters.
func (d *applyDialog) ask(about, question string) string {
	d.stopProgress()
	fmt.Fprint(d.app.Err, about, term.StyleFor(d.app.Err).Bold(question))
	return strings.ToLower(d.readLine())
}

func isYes(answer string) bool { return answer == "y" || answer == "yes" }

// askReview shows why runs need review, and reports whether the user wants them applied. Anything but a yes is a no.
func (d *applyDialog) askReview(doubted []record.Result) bool {
	d.reviewed = true
	var reports strings.Builder
	for _, r := range doubted {
		reports.WriteString(report.Run(r, report.Options{Style: term.StyleFor(d.app.Err), Rows: 30}) + "\n")
	}
	return isYes(d.ask(reports.String(), "Is this what you want? Apply it [y/N] "))
}

func (d *applyDialog) askSlow(took time.Duration) apply.Choice {
	about := "No check has seen this on your files as they are now, and the checks took " + term.Elapsed(took) + " last time.\n"
	switch answer := d.ask(about, "Check first (y), skip the checks and apply (s), or stop (n)? [Y/s/n] "); {
	case answer == "" || isYes(answer):
		return apply.Wait
	case answer == "s" || answer == "skip":
		return apply.Skip
	default:
		return apply.Stop
	}
}

func (d *applyDialog) askUncommitted(paths []string) bool {
	about := "The branch also holds your uncommitted work in " + text.List(paths, 30) + ".\n"
	return isYes(d.ask(about, "Publish that too? [y/N] "))
}
