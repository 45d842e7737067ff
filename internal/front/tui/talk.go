package tui

import (
	"context"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/text"
)

// askWords asks for words that are to go to a delegate. If they did not get there the last time, they are offered again.
// use calls sent once they have.
func (m *model) askWords(label, verb string, use func(words string, sent func())) {
	// A direction that came too late is what the user wants to continue with.
	key := m.current().ID
	if label == newTaskLabel {
		key = ""
	}
	m.prompt = &prompt{label: label, verb: verb, typed: m.unsent[key], accept: func(words string) {
		m.unsent[key] = words
		use(words, func() { delete(m.unsent, key) })
	}}
}

const newTaskLabel = "New task"

func (m *model) askTask() {
	m.askWords(newTaskLabel, "start", func(task string, sent func()) {
		if task != "" {
			m.start(record.Request{Dir: m.wanted.Dir, Task: task}, sent)
		}
	})
}

// labelWith names a prompt whose words go together with some comments.
func labelWith(verb string, comments []comment) string {
	if len(comments) == 0 {
		return verb
	}
	return verb + " with " + text.Count(len(comments), "comment")
}

func (m *model) askContinue() {
	r := m.current()
	comments := m.comments[r.ID]
	m.askWords(labelWith("Continue", comments), "send (words are optional)", func(words string, sent func()) {
		request := record.Request{Dir: r.Project, Task: withComments(words, comments)}
		request.Continue = r.ID
		m.start(request, sent)
	})
}

func (m *model) askSteer() {
	r := m.current()
	comments := m.comments[r.ID]
	m.askWords(labelWith("Steer", comments), "stop the delegate's turn, and tell it", func(words string, sent func()) {
		direction := run.Direction{Text: withComments(words, comments)}
		if direction.Text == "" {
			return
		}
		if err := m.core.Steer(r, direction); err != nil {
			m.fail(err)
			return
		}
		sent()
		delete(m.comments, r.ID)
		m.message = report.Steered(r)
	})
}

// start begins a run that outlives the screen, and selects it. If it cannot begin, the comments for it are kept.
func (m *model) start(request record.Request, started func()) {
	m.act("copying the project", func(ctx context.Context) (string, error) {
		r, err := m.core.Start(ctx, request)
		if err != nil {
			return "", err
		}
		m.send(func() {
			started()
			m.leave(request.Continue)
			m.list.awaited = r.ID
			m.list.sort()
		})
		return "Started " + text.Name(r.Called()) + ".", nil
	})
}
