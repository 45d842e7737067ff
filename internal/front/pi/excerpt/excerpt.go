// Package excerpt takes a bounded part of a Pi conversation, to forward with a task.
// It holds only what the user could see being said: no thinking, tool call, tool result or system prompt.
package excerpt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// The kinds of excerpt.
const (
	None = "none"
	// Summary is the last 2 summaries and the last 4 messages, in at most SummaryLimit bytes.
	Summary = "summary"
	// Recent is the end of the conversation, in at most RecentLimit bytes.
	Recent = "recent"
)

// The limits of an excerpt, in bytes.
const (
	SummaryLimit = 12_000
	RecentLimit  = 40_000
)

const separator = "\n\n"

// Kinds lists the kinds, the default first.
func Kinds() []string { return []string{None, Summary, Recent} }

type entry struct {
	Type, Summary string
	Message       struct {
		Role    string
		Content json.RawMessage
	}
}

// Take returns the Summary or the Recent excerpt of Pi's session entries.
func Take(entries json.RawMessage, kind string) (string, error) {
	var all []entry
	if err := json.Unmarshal(entries, &all); err != nil {
		return "", fmt.Errorf("read Pi's conversation: %w", err)
	}
	var summaries, messages, both []string
	for _, e := range all {
		speaker := map[string]string{"user": "User: ", "assistant": "Assistant: "}[e.Message.Role]
		switch {
		case e.Type == "compaction" || e.Type == "branch_summary":
			summary := "Summary of earlier work: " + e.Summary
			summaries, both = append(summaries, summary), append(both, summary)
		case e.Type == "message" && speaker != "":
			if said := visible(e.Message.Content); said != "" {
				messages, both = append(messages, speaker+said), append(both, speaker+said)
			}
		}
	}
	if kind == Recent {
		return newest(both, RecentLimit), nil
	}
	return shared(slices.Concat(last(summaries, 2), last(messages, 4)), SummaryLimit), nil
}

// visible returns the text of a message's content, which is a string or a list of blocks.
func visible(content json.RawMessage) string {
	var said string
	if json.Unmarshal(content, &said) != nil {
		var blocks []struct{ Type, Text string }
		_ = json.Unmarshal(content, &blocks) // any other shape has no text
		for _, b := range blocks {
			if b.Type == "text" {
				said += b.Text + "\n"
			}
		}
	}
	return strings.TrimSpace(said)
}

func last(parts []string, n int) []string { return parts[max(len(parts)-n, 0):] }

// newest keeps the last parts that fit, and what there is room for of the one before them.
func newest(parts []string, limit int) string {
	var kept []string
	for _, part := range slices.Backward(parts) {
		if limit <= 0 {
			break
		}
		kept = append(kept, text.Clip(part, limit))
		limit -= len(part) + len(separator)
	}
	slices.Reverse(kept)
	return strings.Join(kept, separator)
}

// shared keeps every part. The short ones stay whole, and the long ones share the room that is left.
func shared(parts []string, limit int) string {
	bySize := make([]*string, len(parts))
	for i := range parts {
		bySize[i] = &parts[i]
	}
	slices.SortFunc(bySize, func(a, b *string) int { return len(*a) - len(*b) })
	limit -= len(separator) * len(parts)
	for i, part := range bySize {
		*part = text.Clip(*part, limit/(len(parts)-i))
		limit -= len(*part)
	}
	return strings.Join(parts, separator)
}
