package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// transcript is one of Pi's requests, with its system messages folded into the prompt and the tools.
type transcript struct {
	model, level, session string
	// oneOff marks a side request, such as a compaction's summary, that is no part of the conversation.
	oneOff   bool
	system   string
	tools    []tool
	messages []message
}

type tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

type message struct {
	Role    string
	Content content
	// An assistant's message has these.
	ResponseID, StopReason string
	// A tool's result has these.
	ToolCallID, ToolName string
	IsError              bool
	// A system message has these.
	Sections                 json.RawMessage
	ToolsAdded, ToolsRemoved []tool
}

type block struct {
	Type, Text     string
	Data, MimeType string
	ID, Name       string
	Arguments      json.RawMessage
}

// content is a list of blocks, which Pi may also send as one string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text(separator string) string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, separator)
}

func (d *decoder) transcript(body []byte) (*transcript, error) {
	request, err := d.decode(body)
	if err != nil {
		return nil, err
	}
	t := &transcript{model: request.Model, level: request.Options.Reasoning, session: request.Options.SessionID}
	var parts []string
	var sections []section
	for _, m := range request.messages {
		if m.Role != "system" {
			t.messages = append(t.messages, m)
			continue
		}
		parts = append(parts, m.Content.text("\n"))
		if sections, err = patchSections(sections, m.Sections); err != nil {
			return nil, fmt.Errorf("the system prompt's sections: %w", err)
		}
		for _, gone := range slices.Concat(m.ToolsRemoved, m.ToolsAdded) {
			t.tools = slices.DeleteFunc(t.tools, func(have tool) bool { return have.Name == gone.Name })
		}
		t.tools = append(t.tools, m.ToolsAdded...)
	}
	if len(t.messages) == 0 {
		return nil, errors.New("it has no message")
	}
	for _, s := range sections {
		parts = append(parts, s.text)
	}
	t.system = strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")
	t.oneOff = len(t.tools) == 0 && (request.Options.CacheRetention == "none" || t.session == "")
	return t, nil
}

type section struct{ name, text string }

// patchSections applies a JSON object whose order matters. A null removes a section.
func patchSections(sections []section, patch json.RawMessage) ([]section, error) {
	decoder := json.NewDecoder(bytes.NewReader(patch))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return sections, nil
	}
	for decoder.More() {
		key, err := decoder.Token()
		var value *string
		if err = errors.Join(err, decoder.Decode(&value)); err != nil {
			return nil, err
		}
		name := fmt.Sprint(key)
		switch i := slices.IndexFunc(sections, func(s section) bool { return s.name == name }); {
		case value != nil && i >= 0:
			sections[i].text = *value
		case value != nil:
			sections = append(sections, section{name, *value})
		case i >= 0:
			sections = slices.Delete(sections, i, i+1)
		}
	}
	return sections, nil
}

// hashMessages covers what was said, and not how Pi stores it.
func hashMessages(messages []message) string {
	var parts []string
	for _, m := range messages {
		parts = append(parts, m.Role, m.ResponseID, m.ToolCallID)
		for _, b := range m.Content {
			parts = append(parts, b.Text, b.Data, b.ID)
		}
	}
	return hash(parts...)
}

func hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
