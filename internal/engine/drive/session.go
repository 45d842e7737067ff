// Package drive holds what the engines that start one process a turn have in common.
package drive

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// Play fills in one turn. An error becomes its failure: a *engine.Failure as it is, any other with the status error.
type Play func(context.Context, *Turn) error

// Open returns a session that has play fill in each turn. A turn resumes the conversation of the one before.
func Open(ctx context.Context, l launch.Launcher, o engine.Options, play Play) engine.Session {
	ctx, cancel := context.WithCancel(ctx)
	return &session{ctx: ctx, cancel: cancel, launcher: l, options: o, play: play}
}

type session struct {
	ctx      context.Context
	cancel   context.CancelFunc
	launcher launch.Launcher
	options  engine.Options
	play     Play
	busy     sync.Mutex
}

func (s *session) Turn(ctx context.Context, p engine.Prompt, emit func(record.Event)) engine.Outcome {
	s.busy.Lock()
	defer s.busy.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()

	asked := s.options.Conversation
	t := s.attempt(ctx, p, emit, asked)
	if t.Lost && asked != "" && !t.Worked && ctx.Err() == nil {
		p.Text = cmp.Or(p.Recap, p.Text)
		t = s.attempt(ctx, p, emit, "")
	}
	switch {
	case t.Failure != nil && ctx.Err() != nil:
		t.Failure = &engine.Failure{Status: record.Cancelled, Message: "the turn was stopped"}
	case t.Failure == nil && t.Answer == "" && !t.MayBeSilent && (s.options.ReadOnly || !t.Worked):
		t.Failure = &engine.Failure{
			Status:  record.NoOutput,
			Message: "the agent ended without an answer; continue the run, or try another model",
		}
	}
	if t.Conversation == "" {
		t.Conversation = asked
	}
	t.Afresh = asked != "" && t.Conversation != asked
	s.options.Conversation = t.Conversation
	return t.Outcome
}

func (s *session) attempt(ctx context.Context, p engine.Prompt, emit func(record.Event), conversation string) *Turn {
	t := &Turn{Launcher: s.launcher, Options: s.options, Prompt: p, emit: emit}
	t.Options.Conversation = conversation
	if err := s.play(ctx, t); err != nil && !errors.As(err, &t.Failure) {
		t.Failure = &engine.Failure{Status: record.Error, Message: err.Error()}
	}
	if t.Answer == "" {
		t.Answer = t.message.String()
	}
	t.Answer = strings.TrimSpace(t.Answer)
	return t
}

func (s *session) Close() error {
	s.cancel()
	s.busy.Lock()
	defer s.busy.Unlock()
	return nil
}
