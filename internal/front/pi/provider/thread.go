package provider

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/op/session"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// threadKey names one Pi session in one directory. No conversation is ever resumed for another.
type threadKey struct{ dir, session string }

// thread owns what one Pi session has open: a folder, in it an agy session with its bridge, and in that a turn.
type thread struct {
	provider *Provider
	key      threadKey
	oneOff   bool
	// inbox takes the bridge's calls while there is a turn, and shown is what Status reports.
	inbox atomic.Pointer[inbox]
	shown atomic.Pointer[SessionStatus]

	// Whoever fills busy owns the fields below.
	busy  chan struct{}
	timer *time.Timer

	folder    string
	lock      *flock.Flock
	throwaway bool
	memory    memory

	setup    setup
	session  engine.Session
	bridge   *bridge.Bridge
	closeErr error

	turn *turn
}

func (th *thread) state() string { return filepath.Join(th.folder, stateDir) }

func (th *thread) ifFree(do func()) {
	select {
	case th.busy <- struct{}{}:
		do()
		th.show(false)
		<-th.busy
	default:
	}
}

// rest frees the thread after a request, and sets the time at which its process ends.
func (th *thread) rest() {
	if th.timer != nil {
		th.timer.Stop()
	}
	limit := th.provider.limits.idle
	if th.turn != nil {
		limit = th.provider.limits.parked
	}
	if th.oneOff {
		th.detach()
		th.provider.forget(th.key)
	} else {
		th.timer = time.AfterFunc(limit, func() { th.ifFree(th.detach) })
	}
	th.show(false)
	<-th.busy
}

func (th *thread) show(working bool) {
	if th.session == nil {
		th.shown.Store(nil)
		return
	}
	s := &SessionStatus{Dir: th.key.dir, Model: th.setup.model, State: "idle", Tools: len(th.setup.tools)}
	if working {
		s.State = "working"
	} else if th.turn != nil {
		s.State = "parked"
	}
	if th.bridge != nil {
		s.Bridge = th.bridge.URL()
	}
	th.shown.Store(s)
}

// attach takes the thread's folder. If another Pi has the same session open, this one works in a folder of its own.
func (th *thread) attach() (err error) {
	if th.lock != nil {
		return nil
	}
	th.folder, th.throwaway = filepath.Join(th.provider.folder, hash(th.key.dir, th.key.session)), th.oneOff
	if th.lock, err = claim(th.folder); th.lock == nil && err == nil {
		th.folder, th.throwaway = th.folder+"-"+strings.ToLower(rand.Text()), true
		th.lock, err = claim(th.folder)
	}
	th.memory = recall(th.folder)
	return err
}

// detach lets go of everything. The conversation stays on disk.
func (th *thread) detach() {
	th.closeSession()
	if th.lock != nil {
		if th.throwaway {
			_ = dirs.Remove(th.folder) // prune takes what is left
		}
		_ = th.lock.Close()
		th.lock = nil
	}
}

// forget drops the conversation, so that the next turn begins another.
func (th *thread) forget() error {
	th.closeSession()
	th.memory = memory{}
	th.memory.save(th.folder)
	return dirs.Remove(th.state())
}

// open starts a session. With a bridge, agy's own shell and writes are denied whatever tools Pi has.
func (th *thread) open(s setup, r *reply) (err error) {
	config := agy.Config{Auth: s.auth}
	if s.bridged || th.oneOff {
		config.Deny = []string{agy.DenyShell, agy.DenyWrites}
	}
	if s.bridged {
		th.bridge, err = bridge.Start(bridge.Options{Tools: th.provider.bridgeTools(s), Park: th.park, Patience: th.provider.limits.patience})
		if err != nil {
			return err
		}
		config.Allow = []string{"mcp(" + serverName + "/*)"}
		config.MCP = map[string]agy.MCPServer{serverName: {URL: th.bridge.URL(), Headers: th.bridge.Headers()}}
		for _, note := range th.bridge.Skipped {
			r.warn(text.Line(note, 200))
		}
	}
	if len(s.leftOut) > 0 {
		r.warn("agy is offered only " + text.Count(maxTools, "tool") + ", without " + text.List(s.leftOut, 3))
	}
	th.setup = s
	th.session, err = session.Open(th.provider.ctx, th.provider.core, session.Request{Dir: s.dir, Engine: agy.New(config), Options: engine.Options{
		Model: s.model, Effort: s.effort, AskPermission: s.askPermission, Conversation: th.memory.Conversation, State: th.state(),
	}})
	if err != nil {
		th.session = nil
		th.closeSession()
	}
	return err
}

func (th *thread) park(c *bridge.Call) bool {
	in := th.inbox.Load()
	return in != nil && in.put(item{call: c})
}

func (th *thread) closeSession() {
	th.endTurn()
	if th.session != nil {
		th.closeErr = errors.Join(th.closeErr, th.session.Close())
	}
	if th.bridge != nil {
		_ = th.bridge.Close() // only its listener can complain
	}
	th.session, th.bridge = nil, nil
}

// endTurn stops the turn if it is still going, and releases its calls and images.
func (th *thread) endTurn() {
	if th.turn == nil {
		return
	}
	th.inbox.Store(nil)
	th.turn.cancel()
	<-th.turn.done
	th.turn = nil
	if th.bridge != nil {
		th.bridge.Release()
	}
	// agy can write its folder, so no link in it is followed.
	if root, err := os.OpenRoot(th.state()); err == nil {
		_ = root.RemoveAll(imageDir(".")) // the next turn tries again
		_ = root.Close()
	}
}
