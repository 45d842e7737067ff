package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// SessionRequest asks for a conversation that is not a run: the agent reads the live project and can write none of it.
type SessionRequest struct {
	Dir    string
	Engine engine.Engine
	// Options need no Program or Cache. Without a State, the conversation ends with the session.
	Options engine.Options
}

// Open starts a confined session. It lasts until ctx ends or it is closed.
func (c *Core) Open(ctx context.Context, req SessionRequest) (engine.Session, error) {
	if sandbox.Inside() {
		return nil, Usagef("a delegate cannot start agents through locum")
	}
	s, err := c.anySite(req.Dir)
	if err != nil {
		return nil, err
	}
	o, usual := req.Options, c.options(s.settings, req.Engine)
	o.Program, o.Cache, o.ReadOnly = cmp.Or(o.Program, usual.Program), usual.Cache, true
	if _, err := req.Engine.Locate(o); err != nil {
		return nil, err
	}
	needs, done, err := c.prepare(req.Engine, &o)
	if err != nil {
		return nil, err
	}
	policy := forAgent(c.policy(s), s.settings, req.Engine, o, needs)
	policy.Workspace, policy.Sub, policy.ReadOnly = s.project.Root, s.project.Sub, true
	policy.Hide = slices.DeleteFunc(policy.Hide, func(path string) bool { return slices.Contains(s.project.GitDirs, path) })
	box, err := sandbox.New(s.enforcer, policy)
	if err != nil {
		return nil, errors.Join(err, done())
	}
	session, err := req.Engine.Open(ctx, box, o)
	if err != nil {
		return nil, errors.Join(err, box.Close(), done())
	}
	return confinedSession{session, sync.OnceValue(func() error { return errors.Join(session.Close(), box.Close(), done()) })}, nil
}

type confinedSession struct {
	engine.Session
	close func() error
}

func (s confinedSession) Close() error { return s.close() }

// anySite is the site of dir's project. A folder that cannot be a project, such as the home folder, gives one without.
func (c *Core) anySite(dir string) (s site, err error) {
	s.project, _ = workspace.Find(dir)
	if s.settings, err = c.settings(s.project.Root); err != nil {
		return s, err
	}
	s.enforcer, err = pick(s.settings)
	return s, err
}

// prepare readies an engine's state, in a folder that is thrown away if o names none. Call done when its processes have ended.
func (c *Core) prepare(e engine.Engine, o *engine.Options) (needs engine.Needs, done func() error, err error) {
	discard := func() error { return nil }
	if o.State == "" {
		if o.State, discard, err = c.cache().NewScratch(e.Name()); err != nil {
			return needs, nil, err
		}
	}
	if err = cmp.Or(os.MkdirAll(o.State, 0o700), os.MkdirAll(o.Cache, 0o700)); err == nil {
		needs, err = e.Prepare(*o)
	}
	if err != nil {
		_ = discard() // the failure is the news, and gc clears what is left
		return needs, nil, err
	}
	return needs, func() error {
		if needs.Finish == nil {
			return discard()
		}
		return errors.Join(needs.Finish(), discard())
	}, nil
}

// ask lets an engine answer a question about itself, confined in an empty folder.
func (c *Core) ask(s site, e engine.Engine, o engine.Options, question func(launch.Launcher, engine.Options) error) error {
	if _, err := e.Locate(o); err != nil {
		return err
	}
	needs, done, err := c.prepare(e, &o)
	if err != nil {
		return err
	}
	policy := forAgent(c.policy(s), s.settings, e, o, needs)
	box, err := sandbox.New(s.enforcer, policy)
	if err == nil {
		err = cmp.Or(question(box, o), box.Close())
	}
	return cmp.Or(err, done())
}
