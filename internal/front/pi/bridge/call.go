package bridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// PollTool collects the result of a call that outlasted the bridge's patience.
	PollTool = "bridge_poll_result"
	// pollFactor makes a poll wait longer than the call did, since each costs a model call. agy gives up near 180 s.
	pollFactor = 6
	maxCalls   = 64
)

// Call is a tool call that waits for the host.
type Call struct {
	ID, Name string
	// Arguments is a JSON object.
	Arguments json.RawMessage

	once      sync.Once
	answered  chan struct{}
	result    Result
	collected atomic.Bool
}

// Answer gives the call its result, which is kept until the agent collects it. Only the first answer counts.
func (c *Call) Answer(r Result) {
	c.once.Do(func() {
		c.result = r
		close(c.answered)
	})
}

// Collected reports whether the agent has been given the result.
func (c *Call) Collected() bool { return c.collected.Load() }

func (b *Bridge) call(ctx context.Context, t Tool, arguments json.RawMessage) Result {
	if arguments = bytes.TrimSpace(arguments); len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' {
		return Failed("The arguments must be a JSON object.")
	}
	if t.Run != nil {
		return t.Run(ctx, arguments)
	}
	c := &Call{ID: "call_" + rand.Text(), Name: t.Name, Arguments: arguments, answered: make(chan struct{})}
	b.mu.Lock()
	taken := len(b.calls) < maxCalls && b.options.Park(c)
	if taken {
		b.calls[c.ID] = c
	}
	b.mu.Unlock()
	if !taken {
		return Failed("%s was not run: the host is taking no more calls now.", t.Name)
	}
	return b.await(ctx, c, b.options.Patience)
}

func (b *Bridge) await(ctx context.Context, c *Call, patience time.Duration) Result {
	select {
	case <-c.answered:
		c.collected.Store(true)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.calls, c.ID)
		return c.result
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return Result{Text: fmt.Sprintf(`STILL RUNNING: %s has not finished. Do not call it again. To wait for it, call %s with {"id":%q}`, c.Name, PollTool, c.ID)}
}

func (b *Bridge) pollTool() Tool {
	return Tool{
		Name:        PollTool,
		Description: "Wait for the result of a tool call that answered STILL RUNNING. Repeat until it gives the result.",
		Schema:      json.RawMessage(`{"properties":{"id":{"type":"string"}},"required":["id"]}`),
		Run: func(ctx context.Context, arguments json.RawMessage) Result {
			var poll struct{ ID string }
			_ = json.Unmarshal(arguments, &poll) // a bad id is an unknown one
			b.mu.Lock()
			c := b.calls[poll.ID]
			b.mu.Unlock()
			if c == nil {
				return Failed("No call with the id %.80q is waiting.", poll.ID)
			}
			return b.await(ctx, c, pollFactor*b.options.Patience)
		},
	}
}

// Release answers every waiting call with an error, and forgets them all.
func (b *Bridge) Release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.calls {
		c.Answer(Failed("The turn ended before %s gave a result.", c.Name))
	}
	clear(b.calls)
}
