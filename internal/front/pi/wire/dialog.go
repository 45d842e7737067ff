package wire

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/term"
)

// ErrTyping means that a dialog gave way, because the user has a draft or began one.
var ErrTyping = errors.New("the user is typing")

// keyboardPause is how long a dialog waits before it looks again whether the keyboard is free.
const keyboardPause = 150 * time.Millisecond

type dialog struct {
	Title   string   `json:"title"`
	Message string   `json:"message,omitempty"`
	Options []string `json:"options,omitempty"`
}

// body keeps text under a dialog's title from taking the title's bold colour.
func (p Pi) body(s string) string {
	s = strings.TrimRight(s, "\n")
	if p.Style() == (term.Style{}) {
		return s
	}
	return strings.ReplaceAll("\n"+s, "\n", "\n\x1b[0m")
}

func (p Pi) list(title, message string, options []string) dialog {
	if message != "" {
		title += "\n" + p.body(message)
	}
	return dialog{Title: title, Options: options}
}

// Select returns the index of the option that the user picks, or -1. The options are inert, and the message may be empty.
// It takes the keyboard, so it is only for a list that the user has just asked for.
func (p Pi) Select(ctx context.Context, title, message string, options []string) (int, error) {
	picked, err := call[string](ctx, p.conn, "select", p.list(title, message, options))
	return slices.Index(options, picked), err
}

// Offer returns the option that the user picks, or "" if they close the dialog. The first option must be harmless.
// The user may not expect it, so it waits for other dialogs to close, and returns ErrTyping sooner than take a key from the editor.
func (p Pi) Offer(ctx context.Context, title, message string, options []string) (string, error) {
	type answer struct {
		Picked string
		// Busy is true while another dialog has the keyboard.
		Busy   bool
		Typing bool
	}
	for {
		got, err := call[answer](ctx, p.conn, "offer", p.list(title, message, options))
		if got.Typing {
			return "", ErrTyping
		}
		if !got.Busy {
			return got.Picked, err
		}
		time.Sleep(keyboardPause)
	}
}

// Ask is Offer for a question that needs an answer. It comes back when the user's draft is gone.
func (p Pi) Ask(ctx context.Context, title, message string, options []string) (string, error) {
	const footer = "locum-question"
	defer p.Status(footer, "")
	for {
		picked, err := p.Offer(ctx, title, message, options)
		if !errors.Is(err, ErrTyping) {
			return picked, err
		}
		p.Status(footer, "locum has a question, once you finish typing")
		time.Sleep(keyboardPause)
	}
}

// Confirm asks for a yes. Without a UI there is none. The message is inert but for Style's colours.
func (p Pi) Confirm(ctx context.Context, title, message string) (bool, error) {
	if p.Mode != "tui" {
		return call[bool](ctx, p.conn, "confirm", dialog{Title: title, Message: p.body(message)})
	}
	// Pi's own confirmation opens on Yes, and would take the Enter that ends a message.
	picked, err := p.Ask(ctx, title, message, []string{"No", "Yes"})
	return picked == "Yes", err
}

// Edit returns what the user writes in an editor, which is nothing if they leave it.
func (p Pi) Edit(ctx context.Context, title string) (string, error) {
	return call[string](ctx, p.conn, "editor", dialog{Title: title})
}
