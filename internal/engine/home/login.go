package home

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/util/launch"
)

// Link lets the agent read the user's login, where it is, through a link at name.
// Whatever the agent puts in the link's place is removed unread when the turn ends.
func (h *Home) Link(from, name string) {
	h.Discard(name)
	h.Read(from)
	h.do(func(root *os.Root) error {
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
			return err
		}
		return root.Symlink(from, name)
	})
}

// Lend shows the agent a login by calling show, which is called again after each renewal.
// show may be nil if the agent finds the login by itself.
func (h *Home) Lend(login Login, show func()) {
	h.needs.Login = login.Renewal()
	if show == nil {
		return
	}
	show()
	renew := h.needs.Login.Renew
	h.needs.Login.Renew = func(ctx context.Context, outside launch.Launcher) (bool, error) {
		renewed, err := renew(ctx, outside)
		if !renewed {
			return false, err
		}
		show()
		return h.err == nil, h.err
	}
}
