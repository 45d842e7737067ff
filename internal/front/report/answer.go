package report

import (
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// AnswerBar starts each line of an agent's own words, and no line of locum's.
// The Pi extension finds an answer by it, and so it is never coloured.
const AnswerBar = "│ "

// Answer sets an agent's answer, cut to limit bytes, behind a bar, so that no line of it can pass for a verdict.
func Answer(answer string, limit int) string {
	inert := text.Inert(answer)
	quoted := behindBar(text.Clip(inert, limit))
	if len(inert) <= limit {
		return quoted
	}
	// The bars count too, or an answer of short lines would be twice the limit.
	return behindBar(text.Clip(inert, limit*limit/max(len(quoted), limit, 1)))
}

func behindBar(words string) string {
	var quoted strings.Builder
	for line := range strings.Lines(words) {
		quoted.WriteString(AnswerBar + line)
	}
	return quoted.String()
}
