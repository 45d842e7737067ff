package agy

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/record"
)

// message is one record of agy's stdout. Releases are frequent, so unknown fields and events are ignored.
type message struct {
	Conversation string `json:"conversation_id"`
	Init         *struct {
		Model string `json:"model"`
	} `json:"init"`
	Step   *step   `json:"step_update"`
	Result *result `json:"result"`
	// Status is set when the record is a result without its envelope.
	Status string `json:"status"`
	Event  string `json:"event"`

	// skipped marks a record that was too long to read.
	skipped bool
}

type step struct {
	Index int    `json:"step_index"`
	Type  string `json:"step_type"`
	Text  string `json:"text_delta"`
	// Thinking is parsed by other wrappers, though no recording has it.
	Thinking string `json:"thinking_delta"`
	Tool     string `json:"tool_name"`
	ToolInfo struct {
		Parameters struct{ Path, TargetFile, AbsolutePath, CommandLine, ToolName string }
	} `json:"tool_info"`
	SubagentInfo struct {
		Subagents []struct {
			Type string `json:"type_name"`
			Role string `json:"role"`
		}
	} `json:"subagent_info"`
	Usage *record.Usage `json:"usage"`
}

type result struct {
	Conversation   string          `json:"conversation_id"`
	Status         string          `json:"status"`
	Response       string          `json:"response"`
	Error          string          `json:"error"`
	FinishedReason string          `json:"finished_reason"`
	Structured     json.RawMessage `json:"structured_output"`
	Denied         []struct {
		Action string `json:"action"`
		Name   string `json:"display_name"`
	} `json:"denied_actions"`
	// Turns and Usage count the whole conversation.
	Turns int          `json:"num_turns"`
	Usage record.Usage `json:"usage"`
}

// decoder turns stdout's lines into messages.
type decoder struct {
	message func(message)
	noise   func(string)

	// envelope gathers a record that is printed over several lines, of which depth are still open.
	envelope []byte
	depth    int
}

func (d *decoder) line(l lines.Line) {
	switch {
	case l.Kind == lines.Oversized && bytes.Contains(l.Data, []byte(`"event":"result"`)):
		// The turn is over, and nobody can tell how. Waiting for another result would hang.
		d.message(message{Result: &result{Error: "its result was too long to read"}})
	case l.Kind == lines.Oversized:
		d.message(message{skipped: true})
	case l.Kind == lines.Record && (d.depth == 0 || len(l.Data) > len("{}")):
		d.envelope, d.depth = nil, 0
		d.record(l.Data)
	case d.depth > 0 || string(l.Data) == "{":
		d.gather(l.Data)
	default:
		d.noise(string(l.Data))
	}
}

func (d *decoder) gather(line []byte) {
	d.envelope = append(d.envelope, line...)
	if strings.ContainsRune("}]", rune(line[0])) {
		d.depth--
	}
	if strings.ContainsRune("{[", rune(line[len(line)-1])) {
		d.depth++
	}
	if d.depth == 0 || len(d.envelope) > lines.DefaultLimit {
		d.record(d.envelope)
		d.envelope, d.depth = nil, 0
	}
}

func (d *decoder) record(data []byte) {
	var m message
	_ = json.Unmarshal(data, &m) // a field of an unexpected type stays empty, and the others are still read
	if m.Event == "" && m.Status != "" {
		_ = json.Unmarshal(data, &m.Result)
	}
	if m.Init != nil || m.Step != nil || m.Result != nil {
		d.message(m)
	}
}
