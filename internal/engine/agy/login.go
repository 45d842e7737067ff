package agy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

// lendLogin links the user's token file, which agy can read and not write. The host that refreshes it stays open,
// because it is not known what else agy needs there. That spends nothing, since Google's refresh tokens work many times.
func (e *Engine) lendLogin(needs engine.Needs, o engine.Options, userHome string) (engine.Needs, error) {
	file := filepath.Join(userHome, tokenFile)
	h := home.In(o.State)
	name := filepath.Join(homeDir, tokenFile)
	h.Discard(name)
	if e.config.Auth == SignIn && home.Exists(file) {
		refresh := func(ctx context.Context, outside launch.Launcher) error { return e.refresh(ctx, outside, o) }
		h.Lend(home.Login{File: file, Refresh: refresh}, func() { h.Link(file, name) })
	}
	lent, err := h.Needs()
	if err != nil {
		return engine.Needs{}, fmt.Errorf("link agy's login: %w", err)
	}
	needs.Read = append(needs.Read, lent.Read...)
	needs.Login = lent.Login
	needs.Finish = lent.Finish
	return needs, nil
}

// refresh has agy list its models, for which it signs in. Without a session bus it uses the token file, as a run does.
func (e *Engine) refresh(ctx context.Context, outside launch.Launcher, o engine.Options) error {
	path, err := e.Locate(o)
	if err != nil {
		return err
	}
	env := []string{"DBUS_SESSION_BUS_ADDRESS=disabled:", "AGY_CLI_DISABLE_AUTO_UPDATE=true"}
	if _, err := drive.Output(ctx, outside, launch.Command{Path: path, Args: []string{"models"}, Env: env}); err != nil {
		// What agy said may hold a sign-in URL.
		return errors.New("`agy models` failed")
	}
	return nil
}
