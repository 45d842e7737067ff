package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/sandbox"
)

// OpenForRefresh readies the box in which an agent's own program refreshes the user's login. It confines nothing, since
// the program must write the real login and take the real lock. Nothing that a run can write reaches it: it starts in a
// folder of locum's that every run has hidden, with the user's own variables. The caller closes it.
func (s Site) OpenForRefresh(a Agent) (*sandbox.Box, error) {
	// Some agents keep a list of the folders that they have seen, so the folder is always the same.
	folder := filepath.Join(s.Paths.Cache, "engines", a.Engine, "refresh")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("make a folder for refreshing the login: %w", err)
	}
	box, err := sandbox.New(sandbox.Off, sandbox.Policy{Workspace: folder, Env: slices.Concat(a.Needs.Env, a.Needs.Login.Env)})
	if err != nil {
		return nil, fmt.Errorf("get ready to refresh the login: %w", err)
	}
	return box, nil
}
