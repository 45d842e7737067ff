package desk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The answers to an offer.
const (
	choiceLater    = "Not now"
	choiceDiff     = "View the diff"
	choiceApply    = "Apply"
	choiceContinue = "Continue: tell the agent what to change"
	choiceDiscard  = "Discard"
)

const (
	// offerRows bounds each list in an offer, which has to fit on the screen with its answers.
	offerRows = 6
	// diffLimit bounds a diff in the transcript, in bytes. Pi keeps it in its session file.
	diffLimit = 64 << 10
)

// review offers a patch until the user has settled what becomes of it.
func (d *Desk) review(ctx context.Context, pi wire.Pi, r record.Result) Outcome {
	title := "Apply this patch to " + text.Name(r.Project) + "?"
	task := text.Line(r.Title, 200) + "\n"
	message := task + "\n" + report.Run(r, report.Options{Style: pi.Style(), Rows: offerRows})
	// Pi selects the first, so a stray Enter changes nothing.
	choices := []string{choiceLater, choiceDiff, choiceApply, choiceContinue, choiceDiscard}
	for {
		choice, err := pi.Offer(ctx, title, message, choices)
		if errors.Is(err, wire.ErrTyping) {
			return Outcome{Run: r, Refusal: errors.New("the user was typing, so the offer was put off")}
		}
		if err != nil {
			return Outcome{Run: r, Refusal: errors.New("the user did not answer")}
		}
		switch choice {
		case choiceApply:
			return d.deliver(ctx, pi, r)
		case choiceDiff:
			if err := ShowDiff(pi, r); err != nil {
				pi.Warn(err.Error())
			}
			// A short dialog leaves the screen to the diff.
			message = task + report.Headline(r, pi.Style())
		case choiceContinue:
			if outcome, settled := d.carryOn(ctx, pi, r); settled {
				return outcome
			}
		case choiceDiscard:
			if outcome, settled := d.discard(ctx, pi, r); settled {
				return outcome
			}
		default:
			return Outcome{Run: r, Refusal: errors.New("the user did not agree to it")}
		}
	}
}

// carryOn asks what should change, and continues the run in the background. Nothing is settled if the user writes nothing.
func (d *Desk) carryOn(ctx context.Context, pi wire.Pi, r record.Result) (o Outcome, settled bool) {
	task, err := pi.Edit(ctx, "What should "+r.Engine+" change?")
	if err != nil || strings.TrimSpace(task) == "" {
		return Outcome{}, false
	}
	req := record.Request{Dir: r.Dir, Task: task}
	req.Continue = r.ID
	req.Labels = map[string]string{LabelMode: grammar.AcceptEdits}
	// The model hears of the next run only if it asked for this one.
	if r.Labels[LabelByUser] != "" || !Started(pi, r) {
		req.Labels[LabelByUser] = "true"
	}
	next, err := d.Start(ctx, pi, req)
	if err != nil {
		return Outcome{Run: r, Refusal: fmt.Errorf("continue the run: %w", err)}, true
	}
	d.leave(pi, next)
	reason := fmt.Errorf("the user asked for changes, which run %s is making: %s", next.ID, task)
	return Outcome{Run: r, Refusal: reason, closed: true}, true
}

// discard deletes the run. Nothing is settled unless the user confirms it.
func (d *Desk) discard(ctx context.Context, pi wire.Pi, r record.Result) (o Outcome, settled bool) {
	sure, err := pi.Confirm(ctx, "Discard run "+r.ID+"?", "Its patch is deleted, and cannot be brought back.")
	if err != nil || !sure {
		return Outcome{}, false
	}
	if _, err := d.core.Ledger.Discard(ctx, r.Dir, r.ID); err != nil {
		return Outcome{Run: r, Refusal: fmt.Errorf("discard the run: %w", err)}, true
	}
	// The test edits went with the bundle.
	r.TestDiff = ""
	return Outcome{Run: r, Refusal: errors.New("the user discarded it"), closed: true}, true
}

// ShowDiff puts a run's patch into the transcript, for the user alone. The run must have a patch.
func ShowDiff(pi wire.Pi, r record.Result) error {
	file, err := os.Open(*r.Patch)
	if err != nil {
		return fmt.Errorf("open the patch: %w", err)
	}
	defer file.Close()
	patch, err := io.ReadAll(io.LimitReader(file, diffLimit))
	if err != nil {
		return fmt.Errorf("read the patch: %w", err)
	}
	pi.Show(func(s term.Style) string {
		var out strings.Builder
		out.WriteString(report.Headline(r, s) + "\n")
		// Neither a reader nor a writer of strings can fail.
		_ = report.Diff(&out, strings.NewReader(string(patch)), s)
		if len(patch) == diffLimit {
			out.WriteString(s.Dim("… the rest: ") + s.Accent("!locum diff "+r.ID))
		}
		return out.String()
	}, map[string]any{"id": r.ID})
	return nil
}
