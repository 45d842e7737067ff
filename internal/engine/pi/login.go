package pi

import (
	"context"
	"errors"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/launch"
)

// lendLogin gives Pi a copy of the user's auth.json that can refresh nothing. A link would not do: the file holds API
// keys too, and Pi reads it only under a lock that it makes beside the real one.
func (a agent) lendLogin(h *home.Home, o engine.Options, from string, changes sealed) {
	const name = agentDir + "/" + authFile
	file := from + "/" + authFile
	h.Discard(name + ".lent") // Earlier versions kept a copy there.
	edits := changes.edits[authFile]
	edits = append(edits, home.WithoutRefreshTokens, h.PassNamed(home.Dollar))
	show := func() { h.Copy(file, name, edits...) }
	expiries := func() home.Expiries { return home.ReadExpiries(file).Without(changes.leftOut) }
	if len(expiries()) == 0 {
		show()
		return
	}
	h.Quiet(strings.Fields(provider.RefreshHosts)...)
	h.Lend(home.Login{
		File:     file,
		Env:      []string{"PI_CODING_AGENT_DIR"},
		Expiries: expiries,
		Refresh: func(ctx context.Context, outside launch.Launcher) error {
			return a.refresh(ctx, outside, o, expiries().Due())
		},
	}, show)
}

// refresh has Pi check the providers' logins, which refreshes them.
func (a agent) refresh(ctx context.Context, outside launch.Launcher, o engine.Options, providers []string) error {
	path, err := a.Locate(o)
	if err != nil {
		return err
	}
	var failures []error
	for _, id := range providers {
		_, err := drive.Output(ctx, outside, launch.Command{Path: path, Args: []string{"auth", "check", "--provider", id}})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
