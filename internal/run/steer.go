package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/turn"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// SteerLimit is the most bytes that one direction may have.
const SteerLimit = 64 << 10

// Direction is what someone tells a delegate that is at work.
type Direction struct {
	Text string
	// FromModel marks one that a model gave through a tool. It cannot reach a run that has more than a model may ask for.
	FromModel bool
}

// Steer redirects a run's delegate, and does not wait for it. The turn that is going is stopped, and the next one resumes
// its conversation on its files. A delegate that has not begun gets the direction with its task.
func (c *Core) Steer(r record.Result, d Direction) error {
	words := strings.TrimSpace(d.Text)
	switch {
	case words == "":
		return usage.Errorf("there is nothing to tell the delegate: say what it should do differently")
	case len(words) > SteerLimit:
		return usage.Errorf("a direction can have %d KiB: for more, cancel the run and continue it", SteerLimit>>10)
	case r.Lead != nil:
		return usage.Errorf("%s is a %s, and has no delegate of its own: steer one of the runs that \"locum show %[1]s\" lists", r.ID, r.Lead.Kind)
	case r.Engine == record.NoEngine:
		return usage.Errorf("run %s only checks a patch, and has no delegate to steer", r.ID)
	case !r.Status.Live():
		return fmt.Errorf("run %s is over: to say more, use \"locum continue %[1]s\"", r.ID)
	}
	if d.FromModel {
		if err := c.modelMaySteer(r); err != nil {
			return err
		}
	}
	err := c.Ledger.Store.Send(r.ID, words)
	if errors.Is(err, store.ErrInboxClosed) {
		return fmt.Errorf("the delegate of run %s has finished, and was not told: to say more, use \"locum continue %[1]s\"", r.ID)
	}
	if err != nil {
		return fmt.Errorf("steer run %s: %w", r.ID, err)
	}
	return nil
}

// modelMaySteer refuses a run to which the user gave something that a model's own request cannot have.
func (c *Core) modelMaySteer(r record.Result) error {
	asked, err := c.Ledger.Request(r.ID)
	if err != nil {
		return fmt.Errorf("read what run %s was asked: %w", r.ID, err)
	}
	var privilege string
	switch {
	case r.Engine == record.CommandEngine:
		privilege = "runs their own shell line"
	case asked.FromModel:
		return nil
	case asked.Apply:
		privilege = "applies its patch by itself"
	case asked.Consent != record.Consent{}:
		privilege = "has a waiver from them"
	case hasAny(asked.Exceptions):
		privilege = "has exceptions to its confinement"
	default:
		return nil
	}
	return fmt.Errorf("only the user can steer run %s, since it %s: ask them to run \"locum steer %[1]s\"", r.ID, privilege)
}

// hasAny reports whether any exception is made. An empty list makes none.
func hasAny(exceptions record.Exceptions) bool {
	for _, field := range reflect.ValueOf(exceptions).Fields() {
		if field.Len() > 0 && field.String() != "private" {
			return true
		}
	}
	return false
}

// steerable takes one turn, which a direction stops with turn.ErrSteered. The directions so far are added to its brief.
func (j *job) steerable(ctx context.Context, brief prompt.Brief) (turn.Result, error) {
	turnCtx, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if j.supervisor.live.AwaitMessage(turnCtx) {
			stop(turn.ErrSteered)
		}
	}()
	brief.Steers = j.story.steers
	j.tally = tally{before: j.result()}
	result, err := j.delegate.Take(turnCtx, j.copy.Workspace(), brief)
	stop(nil)
	<-watched
	return result, err
}

// takeDirections opens the inbox for a turn, and adds the directions that are waiting there to the story.
func (j *job) takeDirections() error {
	if err := j.supervisor.live.OpenInbox(); err != nil {
		return fmt.Errorf("open the run's inbox: %w", err)
	}
	directions, err := j.supervisor.live.TakeMessages()
	for _, words := range directions {
		j.story.steers = append(j.story.steers, words)
		j.supervisor.emit(record.Event{Kind: record.StageEvent, Stage: record.Steer, Text: words})
	}
	if len(directions) > 0 {
		j.checkpoint()
	}
	return err
}

// owesTurn reports whether a direction calls for another turn, after one that ended with turnErr.
// If none does, no more are accepted.
func (j *job) owesTurn(ctx context.Context, turnErr error) (bool, error) {
	if errors.Is(turnErr, turn.ErrSteered) && ctx.Err() == nil {
		return true, nil
	}
	for {
		closed, err := j.supervisor.live.CloseInbox()
		if closed || err != nil {
			return false, err
		}
		if turnErr == nil && ctx.Err() == nil {
			return true, nil
		}
		missed, err := j.supervisor.live.TakeMessages()
		if err != nil {
			return false, err
		}
		for _, words := range missed {
			j.story.warn("the turn ended before the delegate was told: " + text.Line(words, 400))
		}
	}
}

// readyNextTurn leaves the workspace as the stopped turn left it. Only a worktree has to be put back, since one in
// the agent's temporary folder went with that. places say where kept work is to be found, before and after.
func (j *job) readyNextTurn(ctx context.Context, w *work, places []string) ([]string, error) {
	if !slices.ContainsFunc(w.kept, func(k record.Kept) bool { return k.Kind == record.KeptWorktree }) {
		return places, nil
	}
	if err := j.copy.Reset(ctx, w.patch); err != nil {
		return nil, fmt.Errorf("ready the workspace for the next turn: %w", err)
	}
	return j.restoreKept(ctx, j.core.Ledger.KeptDir(j.story.header.ID))
}
