package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// comment is what the user says about one line of a diff.
type comment struct {
	// index is the line's in the view, or -1 once a delegate that is still at work has changed it.
	index int
	line  diffLine
	words string
}

func (m *model) commentAt(index int) string {
	for _, c := range m.comments[m.open.run.ID] {
		if c.index == index {
			return c.words
		}
	}
	return ""
}

// askComment asks for a comment on the line at the cursor. An empty one takes back what was there.
func (m *model) askComment() {
	id := m.open.run.ID
	c := comment{index: m.open.diff.cursor, line: m.open.diff.here()}
	m.prompt = &prompt{label: "Comment", verb: "keep", typed: m.commentAt(c.index), accept: func(words string) {
		c.words = words
		// A live diff may have moved while the user was typing.
		if m.open != nil && m.open.diff != nil {
			c.index = m.open.diff.find(c.line)
		}
		comments := slices.DeleteFunc(m.comments[id], func(other comment) bool { return other.index == c.index && c.index >= 0 })
		if words != "" {
			comments = append(comments, c)
		}
		slices.SortFunc(comments, func(a, b comment) int { return a.index - b.index })
		m.comments[id] = comments
	}}
}

// withComments returns the task of a next turn: the user's words, and then each comment under the line that it is about.
func withComments(words string, comments []comment) string {
	if len(comments) == 0 {
		return words
	}
	paragraphs := []string{words, "Address these comments on your patch."}
	for _, c := range comments {
		place := text.Name(c.line.part.path)
		switch c.line.kind {
		case addedLine, contextLine:
			place += fmt.Sprintf(":%d\n> %s", c.line.number, text.Line(c.line.text, 300))
		case removedLine:
			place += fmt.Sprintf(", the removed line %d\n> %s", c.line.number, text.Line(c.line.text, 300))
		case hunkLine:
			place += " " + c.line.text
		}
		paragraphs = append(paragraphs, place+"\n"+c.words)
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}
