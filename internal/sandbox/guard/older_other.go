//go:build linux && !amd64

package guard

// olderChanges is empty, since this architecture has only the calls that all have.
var olderChanges map[uint32]change
