package seatbelt

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// UserFolders returns the real paths of the folders in which macOS keeps the user's temporary files and caches.
// It returns none if the system does not say.
func UserFolders() []string {
	cmd := exec.CommandContext(context.Background(), "/usr/bin/getconf", "DARWIN_USER_TEMP_DIR")
	// A variable of the user's could add a part to the path.
	cmd.Env = []string{}
	output, err := cmd.Output()
	if err != nil {
		return nil
	}
	return foldersBeside(strings.TrimSpace(string(output)))
}

// foldersBeside takes the path of the temporary folder, which is called T. The caches are beside it, in C.
func foldersBeside(temp string) []string {
	if !filepath.IsAbs(temp) || filepath.Base(temp) != "T" {
		return nil
	}
	temp = dirs.Real(filepath.Clean(temp))
	return []string{temp, filepath.Join(filepath.Dir(temp), "C")}
}
