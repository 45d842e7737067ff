// Package session opens a conversation that is not a run: the agent reads the live project, and can write none of it.
package session

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/usage"
)

// Request asks for a session.
type Request struct {
	Dir    string
	Engine engine.Engine
	// Options need no Program or Cache. Without a State, the conversation ends with the session.
	Options engine.Options
}

// Open starts a confined session. It lasts until ctx ends or it is closed.
func Open(ctx context.Context, core *run.Core, request Request) (engine.Session, error) {
	if confine.Inside() {
		return nil, usage.Errorf("a delegate cannot start agents through locum")
	}
	site, err := confine.AnySite(core.Paths, request.Dir)
	if err != nil {
		return nil, err
	}
	usual := core.Agents.Options(site.Settings, request.Engine)
	options := request.Options
	options.Program = cmp.Or(options.Program, usual.Program)
	options.Cache = usual.Cache
	options.ReadOnly = true
	if _, err := request.Engine.Locate(options); err != nil {
		return nil, err
	}

	agent, err := core.Agents.Prepare(request.Engine, options)
	if err != nil {
		return nil, err
	}
	box, err := site.Open(site.ForReader(agent.Agent))
	if err != nil {
		return nil, errors.Join(err, agent.Close())
	}
	opened, err := agent.Open(ctx, site, box)
	if err != nil {
		return nil, errors.Join(err, box.Close(), agent.Close())
	}
	closeAll := sync.OnceValue(func() error { return errors.Join(opened.Close(), box.Close(), agent.Close()) })
	return confined{Session: opened, close: closeAll}, nil
}

// confined is a session that closes its box and its agent's state with it.
type confined struct {
	engine.Session
	close func() error
}

func (s confined) Close() error { return s.close() }
