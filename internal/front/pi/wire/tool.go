package wire

import (
	"context"
	"encoding/json"

	"github.com/locum/locum/internal/util/text"
)

// Tool is a tool as Pi registers it, and what a call of it does.
type Tool struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Parameters is a JSON Schema. Pi checks arguments against it, and fills in no defaults.
	Parameters any                                         `json:"parameters"`
	Run        func(context.Context, Call) (Result, error) `json:"-"`
}

// Call is one use of a tool.
type Call struct {
	Pi   Pi
	Args json.RawMessage
	// Progress shows an inert line in the tool's card.
	Progress func(string)
}

// Result is a tool's answer. Its text is inert.
type Result struct {
	Text    string
	Details map[string]any
	IsError bool
	// Card, if set, is what the user sees in place of the start of Text. It needs Details.
	Card Note
}

// Answer returns r with its card worded for Pi's terminal.
func (p Pi) Answer(r Result) Result {
	if r.Card != nil && p.Mode == "tui" {
		r.Details["display"] = p.display(r.Card)
	}
	return r
}

// resultLimit is a last resort: each tool keeps its own answer short.
const resultLimit = 64_000

// MarshalJSON gives the form that Pi takes.
func (r Result) MarshalJSON() ([]byte, error) {
	if r.Details == nil {
		r.Details = map[string]any{}
	}
	content := []map[string]string{{"type": "text", "text": text.Clip(r.Text, resultLimit)}}
	return json.Marshal(map[string]any{"content": content, "details": r.Details, "isError": r.IsError})
}
