package wire

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// State is how things stood in Pi when it sent a request.
type State struct {
	Cwd string
	// Mode is "tui", "rpc", "json" or "print".
	Mode    string
	HasUI   bool
	Session string
	// Trusted is true when Pi has loaded the project's own .pi folder.
	Trusted bool
	// Provider, Model and Thinking are those of Pi's own model.
	Provider, Model, Thinking string
}

// Pi is the way back to the extension. It outlasts the request that it came with.
type Pi struct {
	State
	conn *conn
}

// Style colours text for Pi's own terminal alone.
func (p Pi) Style() term.Style { return term.StyleIf(p.Mode == "tui") }

// Transcript returns the session entries that Pi's model sees.
func (p Pi) Transcript(ctx context.Context) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, p.conn, "transcript", nil)
}

// Activity is what Pi and its user are doing.
type Activity struct {
	// Busy is true while the model works, and Aborted when the user stopped its last turn.
	Busy, Aborted bool
}

// Activity asks what Pi is doing now.
func (p Pi) Activity(ctx context.Context) (Activity, error) {
	return call[Activity](ctx, p.conn, "activity", nil)
}

// Warn shows a warning.
func (p Pi) Warn(warning string) {
	p.conn.send(outgoing{Name: "warn", Args: "locum: " + text.Line(warning, 800)})
}

// Status sets one line of the footer. An empty one is removed.
func (p Pi) Status(key, line string) {
	p.conn.send(outgoing{Name: "status", Args: struct {
		Key  string `json:"key"`
		Text string `json:"text,omitempty"`
	}{key, text.Line(line, 120)}})
}

// Rows replaces the lines above the editor. They are inert but for Style's colours.
func (p Pi) Rows(lines []string) { p.conn.send(outgoing{Name: "rows", Args: lines}) }

// SetModels replaces the provider's models.
func (p Pi) SetModels(models any) { p.conn.send(outgoing{Name: "models", Args: models}) }

// Note is inert text for the transcript, worded in a given style.
type Note func(term.Style) string

// display ends each colour without ending the background that Pi has put behind it.
func (p Pi) display(n Note) string {
	return strings.ReplaceAll(strings.TrimSpace(n(p.Style())), "\x1b[0m", "\x1b[22;39m")
}

func (p Pi) shown(n Note, details map[string]any) map[string]any {
	data := map[string]any{"text": strings.TrimSpace(n(term.Style{}))}
	if p.Mode == "tui" {
		data["display"] = p.display(n)
	}
	maps.Copy(data, details)
	return data
}

// Show adds a note that the model does not see.
func (p Pi) Show(n Note, details map[string]any) {
	p.conn.send(outgoing{Name: "entry", Args: p.shown(n, details)})
}

// Tell gives the model content, of which the user sees n. With wake the model takes a turn.
func (p Pi) Tell(content string, n Note, details map[string]any, wake bool) {
	p.conn.send(outgoing{Name: "message", Args: map[string]any{"content": content, "details": p.shown(n, details), "wake": wake}})
}
