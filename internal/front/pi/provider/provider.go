// Package provider makes agy a model in Pi. agy only reads the project; it acts through Pi's own tools, over the bridge.
package provider

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/run"
)

// Name is the provider's id in Pi.
const Name = "antigravity"

// limits bound how long agy is waited for, and kept.
type limits struct {
	// silence ends a turn in which agy says nothing. Work that goes on has no limit.
	silence time.Duration
	// idle ends a process between turns, and parked one that waits for a tool. The conversation resumes later.
	idle, parked time.Duration
	// patience is the bridge's.
	patience time.Duration
}

// Provider serves one Pi process. It is safe for concurrent use.
type Provider struct {
	core   *run.Core
	folder string
	limits limits
	// ctx bounds every process.
	ctx     context.Context
	stop    context.CancelFunc
	prune   sync.Once
	decoder decoder

	mu        sync.Mutex
	threads   map[threadKey]*thread
	lastError string
}

// New returns a provider that keeps its conversations in folder, such as "provider" in the store. It starts nothing.
func New(core *run.Core, folder string) *Provider {
	ctx, stop := context.WithCancel(context.Background())
	return &Provider{
		core: core, folder: folder, ctx: ctx, stop: stop, threads: map[threadKey]*thread{},
		limits: limits{silence: 15 * time.Minute, idle: 15 * time.Minute, parked: 30 * time.Minute},
	}
}

// Request is one call of the model.
type Request struct {
	// Dir is Pi's working directory.
	Dir string
	// Body is Pi's request, in the pi-messages format.
	Body json.RawMessage
	// NoBridge keeps Pi's tools from agy, which then has only its own, and can still write nothing.
	NoBridge bool
	// AskPermission keeps agy's own approval rules on.
	AskPermission bool
	// Warn, if set, gets what is worth more than a passing status, such as agy's own warnings.
	Warn func(string)
}

// Stream answers a request. Its events always end with one "done" or "error"; cancelling ctx aborts the turn.
// status gets inert lines about what agy is doing, and "" at the end. Both are called from this goroutine only.
func (p *Provider) Stream(ctx context.Context, req Request, emit func(Event), status func(string)) {
	r := &reply{emit: emit, status: status, warn: req.Warn}
	if r.warn == nil {
		r.warn = status
	}
	emit(Event{Type: "start"})
	last, err := p.answer(ctx, req, r)
	r.endBlock()
	if err != nil {
		last = failed(ctx, err, last)
		if last.Reason == "error" {
			p.mu.Lock()
			p.lastError = err.Error()
			p.mu.Unlock()
		}
	}
	status("")
	// The thread is free by now, so whatever Pi does next finds it so.
	emit(last)
}

func (p *Provider) answer(ctx context.Context, req Request, r *reply) (Event, error) {
	t, err := p.decoder.transcript(req.Body)
	if err != nil {
		return Event{}, fmt.Errorf("read Pi's request: %w", err)
	}
	s, err := p.setupFor(ctx, req, t)
	if err != nil {
		return Event{}, err
	}
	p.prune.Do(func() { prune(p.folder) })
	key := threadKey{req.Dir, t.session}
	if t.oneOff {
		key.session = rand.Text()
	}
	th := p.thread(key, t.oneOff)
	select {
	case th.busy <- struct{}{}:
	case <-ctx.Done():
		return Event{}, ctx.Err()
	}
	defer th.rest()
	if !t.oneOff {
		// A directory keeps one process. Only a turn that is still going has another.
		p.eachFree(func(other *thread) {
			if other.key.dir == req.Dir && other.turn == nil {
				other.detach()
			}
		})
	}
	return th.answer(ctx, s, t, r)
}

func (p *Provider) thread(key threadKey, oneOff bool) *thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.threads[key] == nil {
		p.threads[key] = &thread{provider: p, key: key, oneOff: oneOff, busy: make(chan struct{}, 1)}
	}
	return p.threads[key]
}

func (p *Provider) forget(key threadKey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.threads, key)
}

func (p *Provider) all() []*thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.threads))
}

func (p *Provider) eachFree(do func(*thread)) {
	for _, th := range p.all() {
		th.ifFree(func() { do(th) })
	}
}

// Settled says that Pi's run in a session is over. After an abort during a tool no request follows,
// so this is what ends the parked turn. It never touches a turn that is streaming.
func (p *Provider) Settled(session string) {
	for _, th := range p.all() {
		if th.key.session == session {
			th.ifFree(th.endTurn)
		}
	}
}

// Status is the provider's state, for a doctor's report.
type Status struct {
	Sessions []SessionStatus `json:"sessions"`
	// LastError is why a request last failed.
	LastError string `json:"last_error,omitempty"`
}

// SessionStatus describes one open agy session.
type SessionStatus struct {
	Dir   string `json:"dir"`
	Model string `json:"model"`
	// State is "working", "parked" (waiting for a Pi tool) or "idle".
	State string `json:"state"`
	// Bridge is the bridge's address, without its secret, or empty when there is none. Tools counts Pi's tools on it.
	Bridge string `json:"bridge,omitempty"`
	Tools  int    `json:"tools"`
}

// Status starts nothing and waits for nothing.
func (p *Provider) Status() Status {
	var s Status
	for _, th := range p.all() {
		if shown := th.shown.Load(); shown != nil {
			s.Sessions = append(s.Sessions, *shown)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.LastError = p.lastError
	return s
}

// Close returns once no process, port or staged image is left.
func (p *Provider) Close() error {
	// An idle agy is told to leave before anything is killed, so that it can save its conversation.
	p.eachFree((*thread).detach)
	p.stop()
	var errs []error
	for _, th := range p.all() {
		th.busy <- struct{}{}
		th.detach()
		errs = append(errs, th.closeErr)
		<-th.busy
	}
	return errors.Join(errs...)
}
