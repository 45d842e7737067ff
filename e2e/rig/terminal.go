package rig

import (
	"path/filepath"
	"strings"
)

// Terminal is a program running in a tmux window of 120 by 40, on a server of its own.
type Terminal struct {
	w      *World
	socket string
}

// Terminal starts a shell line in a terminal. The screen stays readable after the line has ended.
func (w *World) Terminal(line string) *Terminal {
	w.T.Helper()
	w.Use("tmux")
	term := &Terminal{w: w, socket: filepath.Join(w.Root, "tmux-"+Marker())}
	term.Tmux("-f", "/dev/null", "start-server", ";",
		"set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";",
		"new-session", "-d", "-x", "120", "-y", "40", "-c", w.Dir, "sh", "-c", line+"\n")
	return term
}

// Tmux runs a tmux command on this terminal and returns its output.
func (term *Terminal) Tmux(args ...string) string {
	term.w.T.Helper()
	return term.w.Run("tmux", append([]string{"-u", "-S", term.socket}, args...)...).Want(0).Stdout
}

// Type types text as it is.
func (term *Terminal) Type(text string) {
	term.w.T.Helper()
	term.Tmux("send-keys", "-l", "--", text)
}

// Press presses keys by their tmux names, such as Enter, Escape and C-c.
func (term *Terminal) Press(keys ...string) {
	term.w.T.Helper()
	term.Tmux(append([]string{"send-keys"}, keys...)...)
}

// Screen returns the text of the window and of what has scrolled off it, with wrapped lines joined.
func (term *Terminal) Screen() string {
	term.w.T.Helper()
	return term.Tmux("capture-pane", "-p", "-J", "-S", "-")
}

// WaitFor returns the screen once it shows the texts, in that order. Name all that a test wants of one screen,
// since an earlier frame may have only some of it.
func (term *Terminal) WaitFor(texts ...string) string {
	term.w.T.Helper()
	var screen string
	shown := poll(func() bool {
		screen = term.Screen()
		return InOrder(screen, texts...)
	})
	if !shown {
		term.w.T.Fatalf("the screen never showed %q:\n%s", texts, screen)
	}
	return screen
}

// InOrder reports whether s has the texts, one after another.
func InOrder(s string, texts ...string) bool {
	for _, text := range texts {
		_, rest, found := strings.Cut(s, text)
		if !found {
			return false
		}
		s = rest
	}
	return true
}
