package home

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/launch"
)

const (
	// refreshPatience bounds one refresh, and lockInterval is the time between two tries for the lock.
	refreshPatience = 2 * time.Minute
	lockInterval    = 50 * time.Millisecond
)

// Login says where a subscription login is kept, and how its agent refreshes it.
type Login struct {
	// File is the user's own. It need not exist if the login is in a keychain.
	File string
	// Env names the variables by which the agent's program finds the login.
	Env []string
	// Expiries, if set, reads the user's table of accounts, for an agent that keeps its logins in one.
	Expiries func() Expiries
	// Refresh starts the agent's own program, with no task, in a way that makes it refresh the login.
	Refresh func(ctx context.Context, outside launch.Launcher) error
}

// Renewal returns the core's way to renew the login. Call it before the agent first sees the login.
func (l Login) Renewal() *engine.Login {
	r := &renewal{Login: l}
	r.noteChange()
	return &engine.Login{Env: l.Env, Expired: r.expired, Renew: r.renew}
}

// renewal remembers which version of a login the agent has had.
type renewal struct {
	Login
	// version changes with the login. It is empty if there is no file.
	version  string
	expiries Expiries
}

func (r *renewal) expired() bool { return len(r.expiries.Due()) > 0 }

func (r *renewal) renew(ctx context.Context, outside launch.Launcher) (bool, error) {
	// Not every agent has a lock of its own, so runs take turns. Locking the folder leaves no file in it.
	lock := flock.New(filepath.Dir(r.File), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return false, fmt.Errorf("wait for other runs to refresh the login: %w", err)
	}
	defer lock.Close()
	changed := r.noteChange()
	if changed && !r.expired() {
		return true, nil
	}

	// A refresh that is cut short may spend the old token and lose the new one, so a cancel lets it finish.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshPatience)
	defer cancel()
	err := r.Refresh(ctx, outside)
	if r.noteChange() || changed {
		// Whatever else the program complained of does not matter.
		return true, nil
	}
	if err != nil {
		return false, fmt.Errorf("refresh the login: %w", err)
	}
	// Only another try can tell whether a login in a keychain has changed.
	return r.version == "", nil
}

// noteChange reports whether the login has changed since it was last looked at.
func (r *renewal) noteChange() bool {
	before := r.version
	r.version = ""
	if r.Expiries != nil {
		r.expiries = r.Expiries()
		r.version = fmt.Sprint(r.expiries)
	} else if info, err := os.Stat(r.File); err == nil {
		r.version = fmt.Sprint(info.ModTime().UnixNano(), info.Size())
	}
	return r.version != before
}

// Exists reports whether the user has a file.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
