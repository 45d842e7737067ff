package agy

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// session keeps one process for all its turns, and resumes in another when that one has gone.
type session struct {
	ctx        context.Context // bounds the life of every process
	launcher   launch.Launcher
	command    launch.Command
	options    engine.Options
	quotaCache string

	conversation, model string
	process             *process
}

func (s *session) Turn(ctx context.Context, p engine.Prompt, emit func(record.Event)) engine.Outcome {
	line, err := encodePrompt(s.options.State, p)
	if err != nil {
		return s.failed(fmt.Errorf("hand the prompt to agy: %w", err))
	}
	reused := s.process != nil
	o, heard := s.exchange(ctx, line, emit)
	if reused && !heard && ctx.Err() == nil {
		o, _ = s.exchange(ctx, line, emit) // the process had ended between turns
	}
	switch {
	case o.Failure == nil:
	case o.Failure.Status == record.QuotaExhausted:
		_ = os.Remove(s.quotaCache) // it is out of date, if there is one
	case ctx.Err() != nil || s.ctx.Err() != nil:
		o.Failure = &engine.Failure{Status: record.Cancelled, Message: "agy was stopped before it finished"}
	}
	return o
}

// exchange sends one line and follows agy to its result. heard says whether agy answered at all.
func (s *session) exchange(ctx context.Context, line []byte, emit func(record.Event)) (o engine.Outcome, heard bool) {
	if err := ctx.Err(); err != nil {
		return s.failed(err), false
	}
	if s.process == nil {
		c := s.command
		if s.conversation != "" {
			c.Args = append(slices.Clone(c.Args), "--conversation", s.conversation)
		}
		var err error
		if s.process, err = start(s.ctx, s.launcher, c); err != nil {
			return s.failed(fmt.Errorf("start agy: %w", err)), false
		}
	} else {
		s.process.discard()
	}
	p := s.process
	t := newTurn(s.conversation, s.model, emit)
	p.send(line)
	// agy has no cancel message. What it writes as it dies is still read.
	release := context.AfterFunc(ctx, p.kill)
	for m := range p.messages {
		if t.take(m); t.result != nil {
			break
		}
	}
	var exitCode *int
	if !t.answered() || !release() {
		// The reason is on stderr, which is whole only once the process has ended.
		p.end()
		release()
		s.process, exitCode = nil, &p.exitCode
	}
	o = t.conclude(p.diagnostics.take(), exitCode)
	if o.Failure != nil && exitCode != nil && p.err != nil {
		o.Failure = &engine.Failure{Status: record.Error, Message: "run agy: " + p.err.Error()}
	}
	s.conversation, s.model = o.Conversation, o.Model
	return o, t.heard
}

func (s *session) failed(err error) engine.Outcome {
	return engine.Outcome{Conversation: s.conversation, Failure: &engine.Failure{Status: record.Error, Message: err.Error()}}
}

func (s *session) Close() error {
	if s.process != nil {
		s.process.end()
		s.process = nil
	}
	return nil
}
