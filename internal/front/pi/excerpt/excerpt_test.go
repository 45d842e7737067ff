package excerpt

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

func TestOnlyVisibleTextIsTaken(t *testing.T) {
	entries := json.RawMessage(`[
		{"type": "compaction", "summary": "so far"},
		{"type": "message", "message": {"role": "system", "content": "secret"}},
		{"type": "message", "message": {"role": "user", "content": "one"}},
		{"type": "message", "message": {"role": "assistant", "content": [{"type": "thinking", "text": "secret"}, {"type": "text", "text": "two"}]}},
		{"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall", "arguments": {"text": "secret"}}]}},
		{"type": "message", "message": {"role": "toolResult", "content": [{"type": "text", "text": "secret"}]}},
		{"type": "message", "message": {"role": "bashExecution", "output": "secret"}},
		{"type": "custom_message", "content": "secret"},
		{"type": "message", "message": {"role": "user", "content": "three"}},
		{"type": "message", "message": {"role": "assistant", "content": "four"}},
		{"type": "message", "message": {"role": "user", "content": [{"type": "image", "data": "secret"}, {"type": "text", "text": "five"}]}}
	]`)
	const start, end = "Summary of earlier work: so far\n\n", "Assistant: two\n\nUser: three\n\nAssistant: four\n\nUser: five"
	for kind, want := range map[string]string{Summary: start + end, Recent: start + "User: one\n\n" + end} {
		if got, err := Take(entries, kind); got != want || err != nil {
			t.Errorf("%s = %q, %v; want %q", kind, got, err, want)
		}
	}
}

func TestExcerptsAreBoundedAndKeepTheNewest(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var entries []any
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 25_000), 1, 6).Draw(t, "sizes") {
			said := strings.Repeat("é", size) + "end"
			entries = append(entries,
				map[string]any{"type": "branch_summary", "summary": said},
				map[string]any{"type": "message", "message": map[string]any{"role": "user", "content": said}})
		}
		data, _ := json.Marshal(entries)
		for kind, limit := range map[string]int{Summary: SummaryLimit, Recent: RecentLimit} {
			if got, err := Take(data, kind); err != nil || len(got) > limit || !utf8.ValidString(got) || !strings.HasSuffix(got, "end") {
				t.Fatalf("%s has %d bytes, %v", kind, len(got), err)
			}
		}
	})
}
