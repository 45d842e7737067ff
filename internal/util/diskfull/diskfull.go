// Package diskfull tells the user what to do about a full disk.
package diskfull

import (
	"errors"
	"syscall"
)

// explained is an error that already carries the remedy.
type explained struct{ error }

func (e *explained) Unwrap() error { return e.error }

func (e *explained) Error() string {
	return e.error.Error() + ` (the disk is full: free some space, run "locum gc", or point LOCUM_HOME at a larger disk)`
}

// Is reports whether err comes from a full disk or a spent disk quota.
func Is(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Explain adds the remedy to an error that comes from a full disk, once. It returns any other error as it is.
func Explain(err error) error {
	_, done := errors.AsType[*explained](err)
	if done || !Is(err) {
		return err
	}
	return &explained{err}
}
