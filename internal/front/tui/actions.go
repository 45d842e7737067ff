package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/apply"
	"github.com/locum/locum/internal/op/undo"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// action is slow work that the user has asked for. There is one at a time.
type action struct {
	doing string
	stop  context.CancelFunc
}

// act does work beside the screen, and then shows its inert message or its error.
// The work must not touch the model, except in a function that it sends.
func (m *model) act(doing string, work func(context.Context) (message string, err error)) {
	ctx, stop := context.WithCancel(m.ctx)
	m.busy = &action{doing: doing, stop: stop}
	m.workers.Go(func() {
		defer stop()
		message, err := work(ctx)
		m.send(func() {
			m.busy = nil
			m.message = message
			if err != nil {
				m.fail(err)
			}
		})
	})
}

func (m *model) fail(err error) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("stopped")
	}
	// The indentation keeps a later line, which may quote an agent, from passing for a message of its own.
	m.message = m.style.Bad("✗ ") + strings.ReplaceAll(text.Inert(err.Error()), "\n", "\n  │ ")
}

// confirm shows the run's task, verdict and files, and calls do if the user agrees.
func (m *model) confirm(r record.Result, question string, do func()) {
	// A long verdict would push its list of files out of sight.
	title := text.Name(r.Called())
	if len(r.ChangedPaths) > 0 {
		title += " · " + text.Count(len(r.ChangedPaths), "file") + ": " + text.List(r.ChangedPaths, 5)
	}
	m.dialog = &dialog{
		title:    title,
		body:     func() []string { return m.summary(r, 100) },
		question: question,
		answer: func(yes bool) tea.Cmd {
			if yes {
				do()
			} else {
				m.message = m.style.Dim("Nothing was done.")
			}
			return nil
		},
	}
}

// picked returns what the user has picked in the open diff, and words for it. No picks mean the whole patch.
func (m *model) picked() (picks []record.Pick, what string) {
	if m.open != nil && m.open.diff != nil {
		picks = m.open.diff.picks()
	}
	if len(picks) == 0 {
		return nil, "this patch"
	}
	var paths []string
	for _, pick := range picks {
		paths = append(paths, pick.Path)
	}
	return picks, "only what you picked in " + text.List(slices.Compact(paths), 3)
}

func (m *model) askApply() {
	r := m.outcomeOf(m.current())
	picks, what := m.picked()
	question := "Apply " + what + " to your files?"
	if r.Status == record.NeedsReview {
		question = "It needs your review. " + question
	} else if !r.Verified {
		question = "It is unverified. " + question
	}
	m.confirm(r, question, func() { m.land(r, apply.Request{Part: picks}) })
}

func (m *model) askBranch() {
	r := m.outcomeOf(m.current())
	picks, what := m.picked()
	m.confirm(r, "Commit "+what+" on a new branch? Your files stay as they are.", func() {
		m.land(r, apply.Request{Part: picks, Branch: &apply.Branch{}})
	})
}

// land applies a run whose verdict the user has just seen and agreed to. Any other verdict that needs review is shown too.
func (m *model) land(r record.Result, request apply.Request) {
	request.Dir = r.Project
	request.Refs = []string{r.ID}
	open := m.open
	m.act("applying "+r.Called(), func(ctx context.Context) (string, error) {
		request.Ask = func(doubted []record.Result) bool {
			for _, other := range doubted {
				seen := other.ID == r.ID && r.Status == record.NeedsReview
				if !seen && !m.askFromWorker(ctx, other) {
					return false
				}
			}
			return true
		}
		applied, err := apply.Run(ctx, m.core, request, m.showProgress)
		if err != nil {
			return "", err
		}
		m.send(func() {
			if open != nil && open.diff != nil {
				clear(open.diff.picked)
			}
		})
		return report.Applied(applied, m.style), nil
	})
}

// askFromWorker shows a verdict that needs review, and waits for the user's word on it.
func (m *model) askFromWorker(ctx context.Context, doubted record.Result) bool {
	answers := make(chan bool, 1)
	m.send(func() {
		// The user has not asked for this dialog, so it must not come up under their typing.
		if m.prompt != nil || m.dialog != nil {
			answers <- false
			return
		}
		m.dialog = &dialog{
			title:    "The check of this apply",
			body:     func() []string { return m.summary(doubted, 100) },
			question: "It needs your review. Go on?",
			answer: func(yes bool) tea.Cmd {
				answers <- yes
				return nil
			},
		}
	})
	select {
	case yes := <-answers:
		return yes
	case <-ctx.Done():
		return false
	}
}

// showProgress hears the events of a check that an apply runs.
func (m *model) showProgress(e record.Event) {
	m.send(func() {
		if m.busy != nil && e.FromCore() {
			m.busy.doing = e.Activity()
		}
	})
}

func (m *model) askUndo() {
	r := m.outcomeOf(m.current())
	m.confirm(r, "Take this run's last apply out of your files?", func() {
		m.act("undoing "+r.Called(), func(ctx context.Context) (string, error) {
			undone, err := undo.Run(ctx, m.core.Ledger, r.Project, r.ID)
			if err != nil {
				return "", err
			}
			return report.Undone(undone, m.style), nil
		})
	})
}

func (m *model) askCancel() {
	r := m.current()
	m.confirm(r, "Cancel "+whole(r)+"? Its partial patch is kept.", func() {
		m.act("cancelling "+r.Called(), func(ctx context.Context) (string, error) {
			ended, err := m.core.Ledger.Cancel(ctx, r.ID)
			return text.Name(r.Called()) + " has ended: " + report.Status(ended, m.style), err
		})
	})
}

func (m *model) askDiscard() {
	r := m.current()
	m.confirm(r, "Delete "+whole(r)+" and its patch for good?", func() {
		m.act("discarding "+r.Called(), func(ctx context.Context) (string, error) {
			if _, err := m.core.Ledger.Discard(ctx, r.Project, r.ID); err != nil {
				return "", err
			}
			m.send(func() { m.leave(r.ID) })
			return "Discarded " + text.Name(r.Called()) + ".", nil
		})
	})
}

// leave drops the comments on a run, and closes its views.
func (m *model) leave(id string) {
	delete(m.comments, id)
	if m.open != nil && m.open.run.ID == id {
		m.open = nil
	}
}
