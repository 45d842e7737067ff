package agents

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/lists"
)

// maxRenewals bounds the renewals of a login in a row after which the agent still gets no work done.
// One is not enough: the newer login that another run left may have expired in its turn.
const maxRenewals = 3

// resumption is the prompt for an agent whose login expired in the middle of its work.
const resumption = "Your login expired, and has been renewed. Nothing else has changed. Go on with the task from where you stopped."

// Open returns a session of the agent, whose processes start through l.
// A turn that fails for a stale login goes on once the agent's own program has refreshed that outside the run.
func (p *Prepared) Open(ctx context.Context, site confine.Site, l launch.Launcher) (engine.Session, error) {
	first, err := p.engine.Open(ctx, l, p.Options)
	if err != nil || p.Needs.Login == nil {
		return first, err
	}
	return &renewingSession{
		expired: p.Needs.Login.Expired,
		renew:   func(ctx context.Context) (bool, error) { return p.renewLogin(ctx, site) },
		open: func(conversation string) (engine.Session, error) {
			options := p.Options
			options.Conversation = conversation
			return p.engine.Open(ctx, l, options)
		},
		conversation: p.Options.Conversation,
		current:      first,
	}, nil
}

// renewLogin reports whether the agent now has a newer login to try.
func (p *Prepared) renewLogin(ctx context.Context, site confine.Site) (bool, error) {
	outside, err := site.OpenForRefresh(p.Agent)
	if err != nil {
		return false, err
	}
	defer outside.Close()
	return p.Needs.Login.Renew(ctx, outside)
}

// askSignedIn puts a question, and puts it again if it failed for a stale login that could be renewed.
func (p *Prepared) askSignedIn(site confine.Site, l launch.Launcher, question Question) error {
	err := question(l, p.Options)
	failure, _ := errors.AsType[*engine.Failure](err)
	if p.Needs.Login == nil || !wantsLogin(failure) {
		return err
	}
	renewed, renewErr := p.renewLogin(context.Background(), site)
	if !renewed {
		return errors.Join(err, renewErr)
	}
	return question(l, p.Options)
}

func wantsLogin(f *engine.Failure) bool { return f != nil && f.Status == record.AuthRequired }

// renewingSession is one conversation, held by a new session after each renewal, since agents read a login at their start.
type renewingSession struct {
	expired func() bool
	renew   func(context.Context) (bool, error)
	open    func(conversation string) (engine.Session, error)
	// conversation is the one that the latest turn ended in.
	conversation string

	// mu guards the rest, because Close may overlap a turn.
	mu      sync.Mutex
	current engine.Session
	closed  bool
}

func (s *renewingSession) Turn(ctx context.Context, prompt engine.Prompt, emit func(record.Event)) engine.Outcome {
	if s.expired() {
		// This may be a login that the turn does not use, so only the turn's own failure is worth a report.
		_, _ = s.restart(ctx)
	}
	latest := s.current.Turn(ctx, prompt, emit)
	whole := latest
	for renewals := 0; s.mayWantLogin(latest.Failure) && ctx.Err() == nil; renewals++ {
		if latest.Worked && latest.Conversation != "" {
			renewals = 0
			s.conversation = latest.Conversation
			prompt = engine.Prompt{Text: resumption, Recap: cmp.Or(prompt.Recap, prompt.Text)}
		}
		if renewals == maxRenewals {
			break
		}
		renewed, err := s.restart(ctx)
		if err != nil && ctx.Err() == nil {
			whole.Warnings = append(whole.Warnings, err.Error())
		}
		if !renewed {
			break
		}
		emit(record.Event{Time: time.Now(), Kind: record.Notice, Text: "the login had expired, and was renewed"})
		latest = s.current.Turn(ctx, prompt, emit)
		whole = joinOutcomes(whole, latest)
	}
	s.conversation = cmp.Or(whole.Conversation, s.conversation)
	return whole
}

// mayWantLogin also takes a plain error while the login is stale, since agents have many words for a refused refresh.
func (s *renewingSession) mayWantLogin(f *engine.Failure) bool {
	return wantsLogin(f) || f != nil && f.Status == record.Error && s.expired()
}

// restart renews the login and replaces the session. It reports whether there is now anything new to try.
func (s *renewingSession) restart(ctx context.Context) (bool, error) {
	renewed, err := s.renew(ctx)
	if !renewed {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false, nil
	}
	if err := s.current.Close(); err != nil {
		return false, err
	}
	next, err := s.open(s.conversation)
	if err != nil {
		return false, err
	}
	s.current = next
	return true, nil
}

func (s *renewingSession) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.current.Close()
}

// joinOutcomes returns the outcome of a turn that was interrupted, and then went on.
func joinOutcomes(before, after engine.Outcome) engine.Outcome {
	after.Conversation = cmp.Or(after.Conversation, before.Conversation)
	after.Model = cmp.Or(after.Model, before.Model)
	after.Usage = after.Usage.Plus(before.Usage)
	after.Afresh = after.Afresh || before.Afresh
	after.Worked = after.Worked || before.Worked
	after.DeniedActions = lists.Union(before.DeniedActions, after.DeniedActions)
	after.Subagents = slices.Concat(before.Subagents, after.Subagents)
	after.Warnings = lists.Union(before.Warnings, after.Warnings)
	return after
}
