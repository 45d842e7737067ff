package sandbox

import (
	"slices"

	"github.com/locum/locum/internal/sandbox/limits"
)

// Exceeded returns a *limits.ExceededError once a command has been ended for passing a cap. The box then starts no more.
func (b *Box) Exceeded() error {
	if exceeded := b.exceeded.Load(); exceeded != nil {
		return exceeded
	}
	return nil
}

// limits are what each of the box's commands is held to.
func (b *Box) limits() limits.Options {
	p := b.policy
	folders := slices.Concat([]string{b.temp, p.Cache}, p.Write)
	if !p.ReadOnly {
		folders = append(folders, p.Workspace)
	}
	return limits.Options{
		Caps: p.Caps, Folders: folders, Meter: p.Meter,
		OnExceeded: func(e *limits.ExceededError) { b.exceeded.CompareAndSwap(nil, e) },
	}
}
