// Package tui is the screen of "locum ui": a live list of runs, the views of one run, and keys that act on it.
//
// The model is touched only by Bubble Tea's own goroutine. Slow work runs beside it, and reports back in messages.
// Whatever an agent wrote is made inert, and is shown behind a bar or in a column of its own.
package tui

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/ledger"
)

// firstRuns is how many finished runs are read at first, however many are stored.
const firstRuns = 100

// Options say what the screen shows, and where.
type Options struct {
	Core    *run.Core
	Streams term.Streams
	// Dir picks the project, and is where new tasks start. All shows every project's runs.
	Dir string
	All bool
	// Open, if set, is the run whose views are shown first.
	Open *record.Result
}

// model is all that the screen knows.
type model struct {
	ctx   context.Context
	core  *run.Core
	style term.Style
	// The terminal says what its background and its colours are, and the tints follow from those.
	background color.Color
	profile    colorprofile.Profile
	tints      tints
	// send delivers a message from another goroutine, and workers counts those goroutines.
	send    func(tea.Msg)
	workers sync.WaitGroup

	width, height int

	wanted   ledger.ListOptions
	feed     *ledger.Feed
	stopFeed context.CancelFunc
	list     list
	// open is the run whose views fill the screen, or nil while the list does.
	open *detail
	// comments holds what the user has said about each run's diff, and has not sent yet.
	comments map[string][]comment

	// A prompt takes the keys before a dialog does, and a dialog before anything else.
	prompt *prompt
	dialog *dialog
	// busy is the action that is under way, if any.
	busy *action
	// unsent holds the words that did not reach a run's delegate, by its id. Those of a new task have an empty one.
	unsent map[string]string
	// message is shown until the next key.
	message string
}

// listed carries a feed's newest listing.
type listed struct {
	feed    *ledger.Feed
	listing ledger.Listing
	err     error
}

// Run shows the screen until the user quits or ctx ends. Runs go on afterwards.
func Run(ctx context.Context, o Options) error {
	ctx, cancel := context.WithCancel(ctx)
	m := &model{ctx: ctx, core: o.Core, style: term.StyleFor(o.Streams.Out), comments: map[string][]comment{}, unsent: map[string]string{}}
	// An apply that is under way ends, whole or not at all, before the process does.
	defer m.workers.Wait()
	defer cancel()

	m.wanted = ledger.ListOptions{Dir: o.Dir, All: o.All, Limit: firstRuns, Leads: true}
	m.feed = m.core.Ledger.Feed(m.wanted)
	first, err := m.feed.Next(ctx)
	if err != nil {
		return err
	}
	m.show(first)
	if o.Open != nil {
		m.list.awaited = o.Open.ID
		m.list.sort()
		m.openRun(*o.Open)
	}

	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(o.Streams.In), tea.WithOutput(o.Streams.Out), tea.WithoutSignalHandler())
	m.send = program.Send
	_, err = program.Run()
	if err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("draw the screen: %w", err)
	}
	return nil
}

// Init starts to follow the runs.
func (m *model) Init() tea.Cmd {
	m.follow()
	if m.style.On() {
		return tea.RequestBackgroundColor
	}
	return nil
}

// follow sends each listing of the model's feed, until stopFeed is called.
func (m *model) follow() {
	ctx, stop := context.WithCancel(m.ctx)
	m.stopFeed = stop
	feed := m.feed
	m.workers.Go(func() {
		for {
			listing, err := feed.Next(ctx)
			if ctx.Err() != nil {
				return
			}
			m.send(listed{feed, listing, err})
		}
	})
}

// relist follows the runs that are wanted now.
func (m *model) relist() {
	m.stopFeed()
	m.feed = m.core.Ledger.Feed(m.wanted)
	m.follow()
}

// Update takes one message.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
		m.loadView()
	case tea.BackgroundColorMsg:
		m.background = msg.Color
		m.retint()
	case tea.ColorProfileMsg:
		m.profile = msg.Profile
		m.retint()
	case tea.KeyPressMsg:
		m.message = ""
		return m, m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.insert(msg.Content)
		}
	case listed:
		if msg.feed != m.feed {
			break
		}
		if msg.err != nil {
			m.fail(msg.err)
		}
		m.show(msg.listing)
	case func():
		// This is how a worker changes the model.
		msg()
	}
	return m, nil
}

// show takes a new listing. The selection stays with its run, wherever that moves.
func (m *model) show(listing ledger.Listing) {
	m.list.set(listing, m.reviewed)
	if m.open == nil {
		return
	}
	r, found := m.list.find(m.open.run.ID)
	if !found {
		// It is older than the listed runs, or has been discarded and stays as it was last seen.
		var err error
		r, err = m.core.Ledger.Load(m.ctx, m.open.run.ID)
		found = err == nil
	}
	if found {
		m.refresh(r)
	}
}

// reviewed returns the id of the run that r judges, or "" if it judges none.
func (m *model) reviewed(r record.Result) string {
	if r.Role == "" || !r.AnswerOnly {
		return ""
	}
	// A request that cannot be read only leaves the run in a group of its own.
	request, _ := m.core.Ledger.Request(r.ID)
	if len(request.On) == 0 {
		return ""
	}
	return request.On[len(request.On)-1]
}

// current returns the run that the keys act on. Its id is empty if there is none.
func (m *model) current() record.Result {
	if m.open != nil {
		return m.open.run
	}
	r, _ := m.list.find(m.list.selected)
	return r
}
