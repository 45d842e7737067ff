package keeper

import (
	"io/fs"
	"os"
)

// RemoveAll removes a folder that processes wrote in, even where they took away its permissions.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = root.Chmod(path, 0o700) // A failure shows in the removal.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
