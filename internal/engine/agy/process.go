package agy

import (
	"context"
	"io"
	"time"

	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/util/launch"
)

// exitGrace is how long agy gets to save its conversation and leave, once its input has ended.
const exitGrace = 2 * time.Second

// process is one running agy.
type process struct {
	// messages is closed when the process and its descendants have ended. exitCode and err are then set.
	messages chan message
	exitCode int
	err      error

	diagnostics diagnostics
	stdin       *io.PipeWriter
	kill        context.CancelFunc
}

func start(ctx context.Context, l launch.Launcher, c launch.Command) (*process, error) {
	ctx, kill := context.WithCancel(ctx)
	input, stdin := io.Pipe()
	p := &process{messages: make(chan message, 64), stdin: stdin, kill: kill}
	p.diagnostics.stop = kill
	decode := &decoder{message: func(m message) { p.messages <- m }, noise: p.diagnostics.add}
	stdout, stderr := &lines.Writer{Handle: decode.line}, p.diagnostics.writer()
	c.Stdin, c.Stdout, c.Stderr = input, stdout, stderr
	started, err := l.Start(ctx, c)
	if err != nil {
		kill()
		return nil, err
	}
	go func() {
		p.exitCode, p.err = started.Wait()
		kill()
		_ = input.Close()
		stdout.Flush()
		stderr.Flush()
		close(p.messages)
	}()
	return p, nil
}

// send does not wait, since agy may not be reading. A failure to write shows as the process's end.
func (p *process) send(line []byte) {
	go func() { _, _ = p.stdin.Write(line) }()
}

// discard drops what agy said between turns, so that it is not taken for the next answer.
func (p *process) discard() {
	for len(p.messages) > 0 {
		<-p.messages
	}
}

// end closes agy's input and returns once the process is gone.
func (p *process) end() {
	_ = p.stdin.Close()
	timer := time.AfterFunc(exitGrace, p.kill)
	defer timer.Stop()
	for range p.messages { // drained, so that the process is never stuck on its output
	}
}
