package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
)

// Root is the project's root, as processes see it.
func (b *Box) Root() string { return b.root }

// Getenv returns the value that processes get for a variable, which is empty if they get none.
func (b *Box) Getenv(name string) string { return b.env[name] }

// Exchange makes two new folders for passing files to and from processes, which can only read in and can write out.
// Both have the same path inside the box as outside it, and Close removes them.
func (b *Box) Exchange() (in, out string, err error) {
	in, err = os.MkdirTemp(b.temp, "in-")
	if err != nil {
		return "", "", fmt.Errorf("make a folder for the box to read: %w", err)
	}
	// The dot keeps it from a clean-up of "$TMPDIR"/*.
	out, err = os.MkdirTemp(filepath.Join(b.temp, "tmp"), ".out-")
	if err != nil {
		return "", "", fmt.Errorf("make a folder for the box to write: %w", err)
	}
	return in, out, nil
}
