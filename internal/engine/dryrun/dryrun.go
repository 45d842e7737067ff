// Package dryrun starts an agent exactly as a turn would, and keeps the prompt from it.
// That shows whether the agent accepts its flags and settings, and spends no inference.
package dryrun

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

// prompt is what the engine is asked to send. It never arrives.
const prompt = "locum-dry-run"

// PromptMisser is an engine whose agent, with every flag accepted, still fails when its input is empty.
type PromptMisser interface {
	// MissesPrompt reports whether the agent's standard error is that complaint.
	MissesPrompt(stderr string) bool
}

// Try returns nil if the engine's agent starts under l. An agent that speaks ACP has to answer the greeting.
// Any other gets an empty input, and has to end without an error.
func Try(ctx context.Context, e engine.Engine, l launch.Launcher, o engine.Options) error {
	turnCtx, stop := context.WithCancel(ctx)
	defer stop()
	gate := &gate{Launcher: l, stop: stop}
	session, err := e.Open(turnCtx, gate, o)
	if err != nil {
		return err
	}
	outcome := session.Turn(turnCtx, engine.Prompt{Text: prompt}, func(record.Event) {})
	if err := session.Close(); err != nil {
		return err
	}

	last := gate.last.Load()
	switch {
	case last != nil && last.answered.Load():
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it did not get ready: %w", context.Cause(ctx))
	case last != nil && last.endedWell(ctx, e):
		return nil
	case outcome.Failure != nil:
		return outcome.Failure
	}
	return errors.New("the engine started no program")
}

// gate is a launcher that lets nothing but ACP's greeting through to a process's input.
type gate struct {
	launch.Launcher
	// stop ends the turn.
	stop func()
	// last is the latest process that takes input. An engine may start others first, as to learn a version.
	last atomic.Pointer[process]
}

func (g *gate) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	if slices.ContainsFunc(slices.Concat(c.Args, c.Env), func(s string) bool { return strings.Contains(s, prompt) }) {
		return nil, errors.New("this engine cannot start its agent without a prompt")
	}
	if c.Stdin == nil {
		return g.Launcher.Start(ctx, c)
	}
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	fromEngine, err := keepOpen(c.Stdin)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), toAgent.Close())
	}
	p := &process{stdin: stdin, exitCode: -1, speaksACP: make(chan bool, 1)}
	go p.relay(fromEngine, toAgent, g.stop)

	c.Stdin = stdin
	if c.Stderr == nil {
		c.Stderr = io.Discard
	}
	c.Stderr = io.MultiWriter(c.Stderr, p)
	p.Process, err = g.Launcher.Start(ctx, c)
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	g.last.Store(p)
	return p, nil
}

// keepOpen returns a reader that outlives the original. An engine may close its copy of a pipe once a process has it.
func keepOpen(input io.Reader) (io.ReadCloser, error) {
	file, ok := input.(*os.File)
	if !ok {
		return io.NopCloser(input), nil
	}
	copied, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("copy the engine's pipe: %w", err)
	}
	return os.NewFile(uintptr(copied), file.Name()), nil
}

// process notes how far an agent came.
type process struct {
	launch.Process
	stdin *os.File
	// speaksACP is told whether the engine's first line was ACP's greeting.
	speaksACP chan bool
	// answered is true once the engine has gone on to its next request.
	answered atomic.Bool

	mu       sync.Mutex
	exitCode int
	stderr   string
}

// relay passes the greeting on, if the engine's input starts with one, and throws all else away.
func (p *process) relay(fromEngine io.ReadCloser, toAgent *os.File, stop func()) {
	defer fromEngine.Close()
	input := bufio.NewReader(fromEngine)
	// An input that ends early holds no greeting, and an agent that has gone is reported by its engine.
	first, _ := input.ReadBytes('\n')
	isGreeting := method(first) == "initialize"
	p.speaksACP <- isGreeting
	if isGreeting {
		_, _ = toAgent.Write(first)
		if awaitRequest(input) {
			p.answered.Store(true)
			stop()
		}
	}
	toAgent.Close()
	_, _ = io.Copy(io.Discard, input)
}

// awaitRequest reports whether the engine goes on to sign in or to open a session, as it does after a good answer.
func awaitRequest(input *bufio.Reader) bool {
	for {
		line, err := input.ReadBytes('\n')
		if name := method(line); name == "authenticate" || strings.HasPrefix(name, "session/") {
			return true
		}
		if err != nil {
			return false
		}
	}
}

// method returns the name of a JSON-RPC request, or "" for any other line.
func method(line []byte) string {
	var request struct{ Method string }
	if json.Unmarshal(line, &request) != nil {
		return ""
	}
	return request.Method
}

// Write keeps the start of the standard error.
func (p *process) Write(data []byte) (int, error) {
	const limit = 64 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.stderr) < limit {
		p.stderr += string(data)
	}
	return len(data), nil
}

func (p *process) Wait() (int, error) {
	code, err := p.Process.Wait()
	p.stdin.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.exitCode = code
	}
	return code, err
}

// endedWell reports whether an agent that got no input at all left as it should.
func (p *process) endedWell(ctx context.Context, e engine.Engine) bool {
	select {
	case speaksACP := <-p.speaksACP:
		if speaksACP {
			return false
		}
	case <-ctx.Done():
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	misser, ok := e.(PromptMisser)
	return p.exitCode == 0 || ok && misser.MissesPrompt(p.stderr)
}
