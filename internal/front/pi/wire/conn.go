// Package wire speaks JSON lines with the Pi extension, whose end is integrations/pi/link.ts.
//
//	from Pi:  {id, method, pi} TAB params   {cancel: id}   {reply: call, result or error}
//	to Pi:    {id, event}   {id, result or error}   {name, args, call if it wants a reply}   {withdraw: call}
//
// The params stand apart so that a long transcript is decoded only once.
package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/locum/locum/internal/util/text"
)

// Version changes when an extension of the earlier version would no longer work.
const Version = "2"

var errAborted = errors.New("aborted")

// Aborted reports whether the user stopped ctx's request. A context that ends because Pi has gone is not aborted.
func Aborted(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errAborted) }

type incoming struct {
	ID, Cancel, Reply int
	Method            string
	Params, Result    json.RawMessage
	Error             string
	Pi                State
}

type outgoing struct {
	ID       int    `json:"id,omitempty"`
	Event    any    `json:"event,omitempty"`
	Result   any    `json:"result,omitempty"`
	Error    string `json:"error,omitempty"`
	Call     int    `json:"call,omitempty"`
	Name     string `json:"name,omitempty"`
	Args     any    `json:"args,omitempty"`
	Withdraw int    `json:"withdraw,omitempty"`
}

// Request is one thing that Pi asks.
type Request struct {
	Pi     Pi
	Method string
	Params json.RawMessage
	id     int
}

// Emit sends an event ahead of the answer.
func (r Request) Emit(event any) { r.Pi.conn.send(outgoing{ID: r.id, Event: event}) }

// Handler answers a request. Calls overlap. Pi waits for the answer even after it has aborted.
type Handler func(context.Context, Request) (any, error)

type conn struct {
	writing sync.Mutex
	out     *json.Encoder

	mu       sync.Mutex
	serial   int
	requests map[int]context.CancelCauseFunc
	replies  map[int]chan incoming
}

// Serve answers requests until in or ctx ends, and returns when every handler has.
func Serve(ctx context.Context, in io.Reader, out io.Writer, handle Handler) error {
	c := &conn{out: json.NewEncoder(out), requests: map[int]context.CancelCauseFunc{}, replies: map[int]chan incoming{}}
	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	messages, ended := make(chan incoming), make(chan error, 1)
	go func() { ended <- read(ctx, in, messages) }()
	for {
		select {
		case m := <-messages:
			c.dispatch(ctx, m, handle, &handlers)
		case err := <-ended:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func read(ctx context.Context, in io.Reader, messages chan<- incoming) error {
	for lines := bufio.NewReaderSize(in, 1<<16); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		head, params, _ := bytes.Cut(line, []byte("\t"))
		m := incoming{Params: params}
		if err := cmp.Or(err, json.Unmarshal(head, &m)); err != nil {
			return fmt.Errorf("read from Pi: %w", err)
		}
		select {
		case messages <- m:
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *conn) dispatch(ctx context.Context, m incoming, handle Handler, handlers *sync.WaitGroup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.requests[m.Cancel] != nil:
		c.requests[m.Cancel](errAborted)
	case c.replies[m.Reply] != nil:
		c.replies[m.Reply] <- m
		delete(c.replies, m.Reply)
	case m.Method != "":
		ctx, cancel := context.WithCancelCause(ctx)
		c.requests[m.ID] = cancel
		handlers.Go(func() {
			defer cancel(nil)
			result, err := handle(ctx, Request{Pi: Pi{m.Pi, c}, Method: m.Method, Params: m.Params, id: m.ID})
			c.mu.Lock()
			delete(c.requests, m.ID)
			c.mu.Unlock()
			if err != nil {
				c.send(outgoing{ID: m.ID, Error: text.Clip(text.Inert(err.Error()), 4000)})
				return
			}
			c.send(outgoing{ID: m.ID, Result: result})
		})
	}
}

func (c *conn) send(m outgoing) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.out.Encode(m) // a Pi that has gone also ends the input
}

// call runs one of the extension's callbacks and returns its value. If ctx ends first, a dialog is closed.
func call[T any](ctx context.Context, c *conn, name string, args any) (result T, err error) {
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	reply := make(chan incoming, 1)
	c.mu.Lock()
	c.serial++
	id := c.serial
	c.replies[id] = reply
	c.mu.Unlock()
	c.send(outgoing{Call: id, Name: name, Args: args})
	select {
	case m := <-reply:
		if m.Error != "" {
			return result, fmt.Errorf("ask Pi for %s: %s", name, m.Error)
		}
		if m.Result != nil {
			err = json.Unmarshal(m.Result, &result)
		}
		return result, err
	case <-ctx.Done():
		c.send(outgoing{Withdraw: id})
		return result, ctx.Err()
	}
}
