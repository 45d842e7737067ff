package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// maxTempParent is the longest path in which a box puts a temporary folder that processes see at its real path.
// A socket's path holds 104 bytes on macOS, and this leaves programs more than 40 of them.
const maxTempParent = 38

// makeTemp makes the folder for a box's own files: in the user's temporary folder, unless that is unfit, and then in /tmp.
func makeTemp(e Enforcer, project string) (string, error) {
	usual, shared := dirs.Real(absolute(os.TempDir())), dirs.Real("/tmp")
	parents := []string{usual}
	switch {
	case dirs.Within(project, usual):
		parents = []string{shared}
	case e.Relocates() && len(usual) > maxTempParent:
		// /tmp is closed to a locum that is itself confined, and a long path is better than none.
		parents = []string{shared, usual}
	}
	var err error
	for _, parent := range parents {
		var temp string
		temp, err = os.MkdirTemp(parent, "locum-")
		if err == nil {
			return temp, nil
		}
	}
	return "", fmt.Errorf("make a temporary folder: %w", err)
}

// announceTemp tells programs where their temporary files go, each in the way that it listens to.
func (b *Box) announceTemp() error {
	tmp := b.Temp()
	ownsTmp := b.rules.At("/tmp").Source != ""
	if ownsTmp {
		tmp = "/tmp"
	}
	// Claude Code on macOS, Bun and tmux use /tmp unless their own variable is set.
	for _, name := range []string{"TMPDIR", "CLAUDE_CODE_TMPDIR", "BUN_TMPDIR", "TMUX_TMPDIR"} {
		b.env[name] = tmp
	}
	// A here-document that zsh cannot store empties the file that it was for.
	b.env["TMPPREFIX"] = filepath.Join(tmp, "zsh")
	if ownsTmp || b.enforcer == Off {
		return nil
	}
	b.rules.Temp = tmp
	b.addJavaOption(`-Djava.io.tmpdir="` + tmp + `"`)
	return b.openUserFolders()
}

func (b *Box) addJavaOption(option string) {
	b.env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(b.env["JAVA_TOOL_OPTIONS"] + " " + option)
}

// openUserFolders gives the box a part of each folder that macOS keeps for the user's temporary files and caches.
// A bare mktemp, xcrun and Foundation ask the system for those folders, and it adds the part that a variable names.
func (b *Box) openUserFolders() error {
	name := filepath.Base(b.temp) + "-user"
	for _, folder := range userFolders() {
		own := filepath.Join(folder, name)
		if err := os.Mkdir(own, 0o700); err != nil {
			return fmt.Errorf("make a temporary folder: %w", err)
		}
		b.userFolders = append(b.userFolders, own)
		b.rules.Set(view.Rule{Path: own, Access: view.Write})
		b.env["DIRHELPER_USER_DIR_SUFFIX"] = name
	}
	return nil
}
