package provider

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Event is one event of a pi-messages stream. Its JSON is the wire format.
type Event struct {
	Type         string    `json:"type"`
	ContentIndex *int      `json:"contentIndex,omitempty"`
	Delta        string    `json:"delta,omitempty"`
	Content      *string   `json:"content,omitempty"`
	ID           string    `json:"id,omitempty"`
	ToolName     string    `json:"toolName,omitempty"`
	ToolCall     *ToolCall `json:"toolCall,omitempty"`
	Reason       string    `json:"reason,omitempty"`
	ErrorMessage string    `json:"errorMessage,omitempty"`
	Usage        *Usage    `json:"usage,omitempty"`
	ResponseID   string    `json:"responseId,omitempty"`
}

// ToolCall asks Pi to run one of its tools.
type ToolCall struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Usage is a turn's tokens. Pi takes TotalTokens for the size of the context.
type Usage struct {
	Input       int64 `json:"input"`
	Output      int64 `json:"output"`
	CacheRead   int64 `json:"cacheRead"`
	CacheWrite  int64 `json:"cacheWrite"`
	Reasoning   int64 `json:"reasoning"`
	TotalTokens int64 `json:"totalTokens"`
	Cost        Cost  `json:"cost"`
}

// Cost is always zero: agy reports no prices.
type Cost struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
	Total      float64 `json:"total"`
}

// usageOf keeps a sum over many model calls from looking like an overflow, at which Pi would compact.
func usageOf(o engine.Outcome) *Usage {
	u := &Usage{Input: min(o.Usage.InputTokens, contextWindow), Output: o.Usage.OutputTokens, Reasoning: o.Usage.ThinkingTokens}
	u.CacheRead = min(o.Usage.CacheReadTokens, contextWindow-u.Input)
	if u.TotalTokens = o.ContextTokens; u.TotalTokens == 0 {
		u.TotalTokens = u.Input + u.Output + u.CacheRead
	}
	return u
}

// retryWords are those at which Pi sends a failed request again.
var retryWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)overloaded|rate.?limit|too many requests|\b(429|5[02][0-5])\b|unavailable|high demand|at capacity` +
		`|(server|internal|network|connection).?error|connection.?(refused|reset|lost|closed)|timed? ?out|terminated|ended without` +
		`|ResourceExhausted|stream was interrupted|try your request|retry delay`)
})

// failed turns the last event into an error. Pi decides by the wording whether to retry, so the wording is steered.
func failed(ctx context.Context, err error, last Event) Event {
	last.Type, last.Reason, last.ErrorMessage = "error", "error", text.Inert(err.Error())
	if last.Usage == nil {
		last.Usage = &Usage{}
	}
	switch f, _ := errors.AsType[*engine.Failure](err); {
	case ctx.Err() != nil:
		last.Reason, last.ErrorMessage = "aborted", "Request was aborted"
	case f != nil && f.Status == record.QuotaExhausted:
		last.ErrorMessage = "quota exceeded: " + last.ErrorMessage
	case f != nil && f.Transient:
		last.ErrorMessage += " (you can retry your request)"
	default:
		// An invisible word joiner hides the words from Pi and leaves them for the reader.
		last.ErrorMessage = retryWords().ReplaceAllStringFunc(last.ErrorMessage, func(words string) string {
			return words[:1] + "\u2060" + words[1:len(words)-1] + "\u2060" + words[len(words)-1:]
		})
	}
	return last
}

// reply builds one assistant message out of events.
type reply struct {
	emit         func(Event)
	status, warn func(string)

	// blocks counts those begun. kind is "text" or "thinking" while the last is open.
	blocks  int
	kind    string
	content strings.Builder
	// abandoned is true when the model call behind the open block failed.
	abandoned bool
	// said is all the text of the closed blocks.
	said strings.Builder
}

func (r *reply) block(e Event) {
	e.ContentIndex = new(r.blocks - 1)
	r.emit(e)
}

func (r *reply) write(kind, delta string) {
	if r.abandoned {
		r.content.Reset() // agy is trying again, and the block's end replaces what Pi has shown
		r.endBlock()
	}
	if r.kind != kind {
		r.endBlock()
		r.blocks++
		r.kind = kind
		r.block(Event{Type: kind + "_start"})
	}
	// Pi prints a model's text as it comes. A line's end may be split between two deltas.
	delta = text.Inert(strings.TrimSuffix(delta, "\r"))
	r.content.WriteString(delta)
	r.block(Event{Type: kind + "_delta", Delta: delta})
}

func (r *reply) endBlock() {
	if r.kind != "" {
		content := strings.TrimRight(r.content.String(), " \t\r\n")
		r.block(Event{Type: r.kind + "_end", Content: &content})
		if r.kind == "text" {
			r.said.WriteString(content)
		}
	}
	r.kind, r.abandoned = "", false
	r.content.Reset()
}

func (r *reply) call(c *bridge.Call) {
	r.endBlock()
	r.blocks++
	r.block(Event{Type: "toolcall_start", ID: c.ID, ToolName: c.Name})
	r.block(Event{Type: "toolcall_end", ToolCall: &ToolCall{Type: "toolCall", ID: c.ID, Name: c.Name, Arguments: c.Arguments}})
}

// show passes on one of agy's events.
func (r *reply) show(e record.Event) {
	switch e.Kind {
	case record.Text:
		r.write("text", e.Text)
	case record.Thinking:
		r.write("thinking", e.Text)
	case record.Tool, record.Edit, record.Subagent:
		r.endBlock()
		r.status(text.Line("agy: "+e.Text, 80))
	case record.Notice:
		r.abandoned = r.kind != ""
		r.status(text.Line(e.Text, 80))
	}
}
