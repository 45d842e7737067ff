package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
)

// Session is a running git that answers questions one after another.
type Session struct {
	// In is its standard input and Out its standard output.
	In  *os.File
	Out *bufio.Reader
	end func() error
}

// Start runs git in the background. Command's Stdin and Stdout are not used.
func (c Command) Start(ctx context.Context) (*Session, error) {
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), in.Close())
	}
	c.Stdin, c.Stdout = stdin, stdout
	done := make(chan error, 1)
	go func() { done <- errors.Join(c.Run(ctx), stdin.Close(), stdout.Close()) }()
	end := sync.OnceValue(func() error { return errors.Join(in.Close(), out.Close(), <-done) })
	return &Session{In: in, Out: bufio.NewReaderSize(out, 64<<10), end: end}, nil
}

// Close ends git and waits for it. Closing twice is safe.
func (s *Session) Close() error { return s.end() }

// Fail ends a session whose pipe gave err, and returns git's own reason if it has one.
func (s *Session) Fail(err error) error { return cmp.Or(s.end(), err) }
