package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/record"
)

// usageFile, in Options.State, holds the thread's total as of the last turn.
const usageFile = "codex-usage.json"

// usage counts from the thread's start. Input includes the cached tokens.
type usage struct {
	Input     int64 `json:"input_tokens"`
	Cached    int64 `json:"cached_input_tokens"`
	Output    int64 `json:"output_tokens"`
	Reasoning int64 `json:"reasoning_output_tokens"`
}

// count takes this turn's share of the thread's total, which Codex prints only after a turn that succeeded.
func count(t *drive.Turn, printed usage) {
	model, logged := readLog(t.Options.State, t.Conversation)
	t.Model = model
	total := cmp.Or(printed, logged)
	if total == (usage{}) {
		return
	}
	var before usage
	if data, err := home.ReadFile(t.Options.State, usageFile); err == nil && t.Conversation == t.Options.Conversation {
		_ = json.Unmarshal(data, &before) // Without a baseline, the total is the best figure.
	}
	cached := max(total.Cached-before.Cached, 0)
	t.Usage = record.Usage{
		InputTokens:     max(total.Input-before.Input-cached, 0),
		OutputTokens:    max(total.Output-before.Output, 0),
		CacheReadTokens: cached,
		ThinkingTokens:  max(total.Reasoning-before.Reasoning, 0),
	}
	data, _ := json.Marshal(total)
	if err := home.WriteFile(t.Options.State, usageFile, data); err != nil {
		t.Warn("the next turn's token count will include this one's: " + err.Error())
	}
}

// readLog returns the latest model and total in Codex's own log of a thread, if it has any.
func readLog(state, thread string) (model string, total usage) {
	type entry struct {
		Type    string
		Payload struct {
			Model string
			Info  struct {
				Total usage `json:"total_token_usage"`
			}
		}
	}
	take := drive.Decoding(func(e entry) {
		if e.Type == "turn_context" {
			model = e.Payload.Model
		}
		total = cmp.Or(e.Payload.Info.Total, total)
	})
	files, _ := fs.Glob(os.DirFS(state), codexHome+"/sessions/*/*/*/*.jsonl")
	for _, file := range files {
		if strings.HasSuffix(file, "-"+thread+".jsonl") {
			data, _ := home.ReadFile(state, file)
			for line := range bytes.Lines(data) {
				take(line)
			}
		}
	}
	return model, total
}
