package provider

import (
	"context"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/record"
)

// maxText bounds what agy may say in one turn, in bytes.
const maxText = 4 << 20

// turn is one turn of agy's. It spans several of Pi's requests when it calls tools, and is parked between them.
type turn struct {
	inbox  *inbox
	cancel context.CancelFunc
	// done is closed when agy's turn has ended. outcome is then set.
	done    chan struct{}
	outcome engine.Outcome

	// waiting are the calls that Pi is running, and answered those that it has finished.
	waiting  []*bridge.Call
	answered []answeredCall
	// announced is true when agy's stream has reached a tool call that the bridge has yet to bring.
	announced bool
	spoke     bool
}

type answeredCall struct {
	call   *bridge.Call
	result message
}

// begin sends a prompt. The turn does not end with the request, so it takes the provider's context.
func (th *thread) begin(prompt string) {
	ctx, cancel := context.WithCancel(th.provider.ctx)
	t := &turn{inbox: &inbox{ready: make(chan struct{}, 1)}, cancel: cancel, done: make(chan struct{})}
	th.turn = t
	th.inbox.Store(t.inbox)
	th.show(true)
	go func(session engine.Session) {
		defer close(t.done)
		size := 0
		t.outcome = session.Turn(ctx, engine.Prompt{Text: prompt}, func(e record.Event) {
			if size += len(e.Text); size > maxText {
				cancel()
				return
			}
			t.inbox.put(item{event: e})
		})
		if size > maxText {
			t.outcome.Failure = &engine.Failure{Status: record.Error, Message: "agy was stopped: it wrote more than 4 MiB in one turn"}
		}
		t.inbox.put(item{end: true})
	}(th.session)
}

// item is one of: an event, a call from the bridge, or the turn's end.
type item struct {
	event record.Event
	call  *bridge.Call
	end   bool
}

// inbox keeps what happens in order, also while no request is there to hear of it.
type inbox struct {
	// ready has a value when items may have come.
	ready chan struct{}

	mu    sync.Mutex
	items []item
	ended bool
}

// put refuses anything after the end.
func (in *inbox) put(it item) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ended {
		return false
	}
	in.items, in.ended = append(in.items, it), it.end
	select {
	case in.ready <- struct{}{}:
	default:
	}
	return true
}

func (in *inbox) next() (it item, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.items) == 0 {
		return it, false
	}
	it, in.items = in.items[0], in.items[1:]
	return it, true
}
