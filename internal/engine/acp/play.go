package acp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/engine/drive"
)

// grace is how long an agent has to save its session and leave, once its input has ended.
const grace = 3 * time.Second

// play starts the agent, holds one talk with it and waits for it to end.
func (a *agent) play(ctx context.Context, t *drive.Turn, talk func(context.Context, *client) error) error {
	command, meter, err := a.start(t)
	if err != nil {
		return err
	}
	if command.Path, err = a.Locate(t.Options); err != nil {
		return err
	}
	if a.before != nil {
		if err := a.before(ctx, t, command); err != nil {
			return err
		}
	}
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return err
	}
	defer toAgent.Close()
	command.Stdin = stdin

	fromAgent, toSDK := io.Pipe()
	c := &client{agent: a, meter: meter, turn: t, unnamed: map[sdk.ToolCallId]sdk.ToolKind{}}
	c.conn = sdk.NewConnection(c.serve, toAgent, fromAgent)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	signingIn := false
	t.OnNoise = func(line []byte) {
		// Gemini CLI prints this in the middle of the protocol when its login has lapsed, then waits for a code.
		if bytes.Contains(line, []byte("URL to authorize")) {
			signingIn = true
			stop()
		}
	}
	talked, exited := make(chan error, 1), make(chan struct{})
	go func() {
		err := talk(ctx, c)
		fromAgent.Close()
		toAgent.Close()
		select {
		case <-exited:
		case <-time.After(grace):
			stop()
		}
		talked <- err
	}()
	exit, err := drive.Stream(ctx, t, command, func(data []byte) { c.route(data, toSDK) })
	close(exited)
	stdin.Close()
	toSDK.Close()
	switch talkErr := <-talked; {
	case err != nil:
		return err
	case signingIn:
		return a.failures.SignedOut("visit a URL to authorize the application")
	default:
		return c.explain(talkErr, exit)
	}
}

// route handles updates itself and leaves the rest to the SDK, which hangs up when a thousand of them are waiting,
// as they can be while a long session is replayed.
func (c *client) route(data []byte, toSDK io.Writer) {
	var message struct {
		Method string
		Params json.RawMessage
		Error  *sdk.RequestError
	}
	if json.Unmarshal(data, &message) != nil {
		return
	}
	if message.Method == sdk.ClientMethodSessionUpdate {
		var n sdk.SessionNotification
		if json.Unmarshal(message.Params, &n) == nil {
			c.update(n.Update)
		}
		return
	}
	if message.Error != nil {
		c.refusal = message.Error
	}
	_, _ = toSDK.Write(append(data[:len(data):len(data)], '\n')) // It fails once the talk is over.
}

// explain words the error that ended the talk.
func (c *client) explain(err error, exit drive.Exit) error {
	const authRequired = -32000
	failures := c.agent.failures
	if _, ok := errors.AsType[*sdk.RequestError](err); !ok {
		return err
	}
	if c.refusal == nil {
		// The SDK made this error itself, because the agent is gone.
		return failures.Classify(exit.String())
	}
	c.turn.Lost = c.loadFailed
	said := c.refusal.Message
	if len(c.refusal.Data) > 0 {
		said += " " + string(c.refusal.Data)
	}
	switch c.refusal.Code {
	case authRequired, 401:
		return failures.SignedOut(said)
	case 429:
		return failures.Exhausted(said, time.Time{})
	default:
		return failures.Classify(said)
	}
}
