// Package usage marks errors that are the caller's mistake: a bad flag, argument or setting, found before anything started.
package usage

import (
	"errors"
	"fmt"
)

// mistake is an error that has been marked.
type mistake struct{ error }

func (m *mistake) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for the caller's mistake.
func Errorf(format string, args ...any) error {
	return &mistake{fmt.Errorf(format, args...)}
}

// Wrap marks err as the caller's mistake. It returns nil for nil.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &mistake{err}
}

// Is reports whether err, or an error that it wraps, is the caller's mistake.
func Is(err error) bool {
	_, found := errors.AsType[*mistake](err)
	return found
}
