package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// A run's inbox is a folder with a file for each message to its delegate. It is there only while a turn is going or to come.
// A file cannot be moved into a folder that is gone, nor a folder removed that holds a file, so no message is missed.

// ErrInboxClosed means that the run has no delegate that could still be told anything.
var ErrInboxClosed = errors.New("the run's inbox is closed")

// The bytes that a supervisor reads from its pipe.
const (
	cancelSignal byte = iota
	messageSignal
)

// Send puts a message into a run's inbox, and wakes its supervisor.
func (s Store) Send(id, message string) error {
	name := fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text())
	draft := s.live(id, "message-"+name)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(message), 0o600); err != nil {
		return fmt.Errorf("write the message: %w", err)
	}
	err := os.Rename(draft, filepath.Join(s.live(id, "inbox"), name))
	if errors.Is(err, fs.ErrNotExist) {
		return ErrInboxClosed
	}
	if err != nil {
		return fmt.Errorf("deliver the message: %w", err)
	}
	return signal(s.live(id, "cancel"), messageSignal)
}

// listen reads the run's pipe until that is closed.
func (l *Live) listen(cancelled func()) {
	heard := make([]byte, 1)
	for {
		if _, err := l.cancel.Read(heard); err != nil {
			return
		}
		if heard[0] == cancelSignal {
			cancelled()
			return
		}
		select {
		case l.woken <- struct{}{}:
		default:
		}
	}
}

func (l *Live) inbox() string { return l.store.live(l.id, "inbox") }

// OpenInbox lets other processes send messages, if they cannot already.
func (l *Live) OpenInbox() error { return os.MkdirAll(l.inbox(), 0o700) }

// CloseInbox refuses further messages, unless one is waiting. It reports whether the inbox is closed.
func (l *Live) CloseInbox() (bool, error) {
	err := syscall.Rmdir(l.inbox())
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("close the run's inbox: %w", err)
	}
	return true, nil
}

// AwaitMessage returns true once a message is waiting, and false if ctx ends before.
func (l *Live) AwaitMessage(ctx context.Context) bool {
	for {
		// Closing the inbox reports whatever fails here.
		if waiting, _ := names(l.inbox()); len(waiting) > 0 {
			return true
		}
		select {
		case <-l.woken:
		case <-ctx.Done():
			return false
		}
	}
}

// TakeMessages empties the inbox, and returns what it held, oldest first.
func (l *Live) TakeMessages() ([]string, error) {
	waiting, err := names(l.inbox())
	if err != nil {
		return nil, fmt.Errorf("list the run's messages: %w", err)
	}
	slices.Sort(waiting)
	var messages []string
	for _, name := range waiting {
		path := filepath.Join(l.inbox(), name)
		message, err := os.ReadFile(path)
		if err != nil {
			return messages, fmt.Errorf("read a message to the run: %w", err)
		}
		messages = append(messages, string(message))
		if err := os.Remove(path); err != nil {
			return messages, fmt.Errorf("empty the run's inbox: %w", err)
		}
	}
	return messages, nil
}
