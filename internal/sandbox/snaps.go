package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/sandbox/homedir"
	"github.com/locum/locum/internal/sandbox/snap"
)

// offerSnaps replaces the snaps' launchers on the box's PATH by scripts that start the programs themselves.
func (b *Box) offerSnaps() error {
	if b.enforcer == Off || !strings.Contains(b.env["PATH"], snap.Bin) {
		return nil
	}
	var folders []string
	for i, folder := range filepath.SplitList(b.env["PATH"]) {
		if apps := snap.Apps(folder, os.Getenv("HOME")); len(apps) > 0 {
			scripts := filepath.Join(b.temp, fmt.Sprintf("snaps-%d", i))
			if err := b.writeSnapScripts(scripts, apps); err != nil {
				return fmt.Errorf("put the snaps' programs on the workspace's PATH: %w", err)
			}
			folders = append(folders, scripts)
		}
		folders = append(folders, folder)
	}
	b.env["PATH"] = strings.Join(folders, string(os.PathListSeparator))
	return nil
}

func (b *Box) writeSnapScripts(folder string, apps []snap.App) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, app := range apps {
		if err := os.WriteFile(filepath.Join(folder, app.Name), []byte(app.Script), 0o700); err != nil {
			return err
		}
		for _, path := range app.Reads {
			b.rules.showHome(path, homedir.SearchInstallation)
		}
	}
	return nil
}
