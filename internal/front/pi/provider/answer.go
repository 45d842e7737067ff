package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// straggle is how long a tool call waits for the text before it, which comes by another route.
const straggle = 15 * time.Millisecond

var errAfresh = errors.New("agy lost the conversation")

// answer serves one request and returns its last event.
func (th *thread) answer(ctx context.Context, s setup, t *transcript, r *reply) (Event, error) {
	if err := th.attach(); err != nil {
		return Event{}, fmt.Errorf("make a folder for agy's conversation: %w", err)
	}
	last, err := th.attempt(ctx, s, t, r)
	if errors.Is(err, errAfresh) {
		r.status("agy lost the conversation, so it gets the transcript again")
		th.memory = memory{}
		last, err = th.attempt(ctx, s, t, r)
	}
	return last, err
}

func (th *thread) attempt(ctx context.Context, s setup, t *transcript, r *reply) (Event, error) {
	if !th.memory.continues(t.messages) {
		if err := th.forget(); err != nil {
			return Event{}, err
		}
	} else if !reflect.DeepEqual(s, th.setup) {
		th.closeSession()
	}
	news, m := t.messages[th.memory.From:], &th.memory
	m.Count, m.Hash, m.ReplyID = len(t.messages), hashMessages(t.messages), ""
	m.save(th.folder)

	briefed := m.Briefing
	resumed := th.resume(news)
	if !resumed {
		th.endTurn()
		instructions := briefing(s, t)
		if briefed = hash(instructions); briefed == m.Briefing {
			instructions = ""
		}
		if err := th.send(s, instructions, news, r); err != nil {
			return Event{}, err
		}
	}
	last, worked, err := th.follow(ctx, r)
	switch {
	case err == nil:
		last.Type, last.ResponseID = "done", "agy-"+rand.Text()
		m.From, m.Briefing, m.ReplyID, m.ReplyHash = m.Count+1, briefed, last.ResponseID, hash(r.said.String())
	case worked && !resumed:
		m.From, m.Briefing = m.Count, briefed
	default:
		// The news may not have reached agy, so it is sent again with the next request.
	}
	m.save(th.folder)
	return last, err
}

// send begins a turn with these messages.
func (th *thread) send(s setup, instructions string, messages []message, r *reply) error {
	if err := os.MkdirAll(th.state(), 0o700); err != nil {
		return err
	}
	if th.session == nil {
		r.status("starting agy")
		if err := th.open(s, r); err != nil {
			return err
		}
	}
	prompt, err := newWriter(th.state(), messages).prompt(instructions, messages)
	if err == nil {
		th.begin(prompt)
	}
	return err
}

// resume answers a parked turn's calls. It does nothing unless the news is their results, and what the user typed meanwhile.
func (th *thread) resume(news []message) bool {
	t := th.turn
	if t == nil || len(news) < len(t.waiting) {
		return false
	}
	results, typed := news[:len(t.waiting)], news[len(t.waiting):]
	var answered []answeredCall
	for _, c := range t.waiting {
		i := slices.IndexFunc(results, func(m message) bool { return m.ToolCallID == c.ID })
		if i < 0 {
			return false
		}
		answered = append(answered, answeredCall{c, results[i]})
	}
	if slices.ContainsFunc(typed, func(m message) bool { return m.Role != "user" }) {
		return false
	}
	// agy takes no message in the middle of a turn, so what was typed goes with the last result.
	last := &answered[len(answered)-1].result
	for _, m := range typed {
		last.Content = slices.Concat(last.Content, content{{Type: "text", Text: "\n[While this tool ran, the user wrote:]"}}, m.Content)
	}
	w := newWriter(th.state(), news)
	texts := make([]string, len(answered))
	for i, a := range answered {
		texts[i] = w.content(a.result.Content)
	}
	if len(typed) > 0 && len(texts[len(texts)-1]) > bridge.MaxResult {
		return false // the cut could take the user's words, so they go as a turn of their own
	}
	for i, a := range answered {
		a.call.Answer(bridge.Result{Text: texts[i], IsError: a.result.IsError})
	}
	t.waiting, t.answered = nil, append(t.answered, answered...)
	th.show(true)
	return true
}

// follow relays the turn until it ends or calls a tool. worked says whether agy acted on its prompt.
func (th *thread) follow(ctx context.Context, r *reply) (last Event, worked bool, err error) {
	var earlier record.Usage
	for {
		t := th.turn
		parked, err := th.relay(ctx, r)
		if parked && ctx.Err() == nil {
			for _, c := range t.waiting {
				r.call(c)
			}
			return Event{Reason: "toolUse", Usage: &Usage{}}, true, nil
		}
		th.endTurn()
		o := t.outcome
		o.Usage = o.Usage.Plus(earlier)
		for _, warning := range o.Warnings {
			r.warn(text.Line(warning, 200))
		}
		if !t.spoke && o.Answer != "" && err == nil {
			r.write("text", o.Answer)
		}
		r.endBlock()
		last = Event{Reason: "stop", Usage: usageOf(o)}
		if err == nil && o.Failure != nil {
			err = o.Failure
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return last, o.Worked, err
		}
		// An agy that stopped polling has ended its turn without some results. They go as a turn of their own.
		var late []message
		for _, a := range t.answered {
			if !a.call.Collected() {
				late = append(late, a.result)
			}
		}
		if late == nil {
			return last, true, nil
		}
		if err := th.send(th.setup, "", late, r); err != nil {
			return last, true, err
		}
		earlier = o.Usage
	}
}

// relay passes on the turn's events. It returns when the turn has ended, has calls waiting, or must be stopped.
func (th *thread) relay(ctx context.Context, r *reply) (parked bool, err error) {
	t, limit := th.turn, th.provider.limits.silence
	for {
		it, ok := t.inbox.next()
		switch {
		case ok && it.end:
			return false, nil
		case ok && it.call != nil:
			t.waiting = append(t.waiting, it.call)
		case ok:
			if err := th.hear(it.event, r); err != nil {
				return false, err
			}
		case t.waiting != nil && t.announced:
			t.announced = false
			return true, nil
		default:
			wait := limit
			if t.waiting != nil {
				wait = straggle
			}
			select {
			case <-t.inbox.ready:
			case <-ctx.Done():
				return false, ctx.Err()
			case <-time.After(wait):
				if t.waiting != nil {
					return true, nil
				}
				return false, &engine.Failure{Status: record.Timeout, Message: fmt.Sprintf("agy was stopped after %s of silence", limit)}
			}
		}
	}
}

func (th *thread) hear(e record.Event, r *reply) error {
	if e.Kind == record.Session {
		if known := th.memory.Conversation; known != "" && known != e.Text {
			return errAfresh
		}
		th.memory.Conversation = e.Text
	}
	th.turn.announced = e.Kind == record.Tool && e.Text != bridge.PollTool
	th.turn.spoke = th.turn.spoke || e.Kind == record.Text
	r.show(e)
	return nil
}
