package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/util/dirs"
)

// offerSelf puts this executable first on the box's PATH, as locum.
func (b *Box) offerSelf() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin := filepath.Join(b.temp, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return err
	}
	offered := filepath.Join(bin, "locum")
	// What lies in the live project is out of sight, or a delegate's to change.
	if dirs.Within(b.policy.Project, dirs.Real(self)) {
		var program []byte
		if program, err = os.ReadFile(self); err == nil {
			err = os.WriteFile(offered, program, 0o700)
		}
	} else {
		err = os.Symlink(self, offered)
	}
	if err != nil {
		return fmt.Errorf("put locum on the workspace's PATH: %w", err)
	}
	if rest := b.env["PATH"]; rest != "" {
		bin += string(os.PathListSeparator) + rest
	}
	b.env["PATH"] = bin
	return nil
}
