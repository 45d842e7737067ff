package provider

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
)

// payload is a request in the pi-messages format.
type payload struct {
	Model    string
	Context  struct{ Messages json.RawMessage }
	Options  struct{ Reasoning, SessionID, CacheRetention string }
	messages []message
}

// decoder reads only the part of a request that the last one did not have, since every tool call brings the whole transcript again.
type decoder struct {
	mu sync.Mutex
	// seen is the last request up to the end of its messages, which begin at first.
	seen     []byte
	first    int
	messages []message
}

// decode keeps body, and shares the messages that it returns: neither may be changed.
func (d *decoder) decode(body []byte) (p payload, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	short, grown := body, d.seen != nil && bytes.HasPrefix(body, d.seen)
	if grown {
		// One empty message stands in for those that are known.
		short = slices.Concat(d.seen[:d.first], []byte("{}"), body[len(d.seen):])
	}
	if err := json.Unmarshal(short, &p); err != nil || p.Context.Messages == nil {
		return p, err
	}
	if err := json.Unmarshal(p.Context.Messages, &p.messages); err != nil || len(p.messages) == 0 {
		return p, err
	}
	if grown {
		p.messages = slices.Concat(d.messages, p.messages[1:])
	}
	start := bytes.Index(short, p.Context.Messages)
	after := len(short) - (start + len(p.Context.Messages) - len("]"))
	d.seen, d.first, d.messages = body[:len(body)-after], start+len("["), p.messages
	return p, nil
}
