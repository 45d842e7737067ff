// Package homedir says which parts of the user's home folder a run needs. The rest of that folder is hidden.
// It only looks at files: the sandbox turns its answers into rules.
package homedir

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/locum/locum/internal/util/dirs"
)

// commonFolders hold the files of many programs, so none of them is opened whole.
var commonFolders = []string{
	".", ".cache", ".config", ".local", ".local/share", ".local/state", ".var", ".var/app", "snap",
	"Library", "Library/Application Support", "Library/Caches", "Library/Preferences",
	"Desktop", "Documents", "Downloads", "Dropbox", "OneDrive", "Mail", "Maildir", "Movies", "Music", "Pictures", "Videos",
}

// Homes are the real paths of the user's home folder, and of the folders that stand in for parts of it.
type Homes []string

// Find returns the folder in HOME, the account's own if that is another, and the XDG folders.
func Find() Homes {
	candidates := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		candidates = append(candidates, account.HomeDir)
	}
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		candidates = append(candidates, os.Getenv("XDG_"+kind+"_HOME"))
	}
	var homes Homes
	for _, dir := range candidates {
		if !filepath.IsAbs(dir) || !isDir(dir) {
			continue
		}
		dir = dirs.Real(dir)
		if !IsSystem(dir) && !slices.Contains(homes, dir) {
			homes = append(homes, dir)
		}
	}
	return homes
}

// IsSystem reports whether dir is one that every program needs. Service accounts have such folders for a home.
func IsSystem(dir string) bool {
	return slices.Contains(strings.Fields(`/ /bin /sbin /lib /dev /etc /nix /opt /proc /run /tmp /usr /usr/bin /usr/sbin /usr/lib /usr/local
		/var /var/tmp /dev/shm /private/tmp /private/var/tmp`), dir)
}

// Hold reports whether a real path is in one of the homes.
func (h Homes) Hold(path string) bool {
	return slices.ContainsFunc(h, func(home string) bool { return dirs.Within(home, path) })
}

// IsCommon reports whether a real path is a home, or a folder in one that many programs share.
func (h Homes) IsCommon(path string) bool {
	return slices.ContainsFunc(h, func(home string) bool {
		name, err := filepath.Rel(home, path)
		return err == nil && slices.Contains(commonFolders, name)
	})
}

// expand makes a path that starts at the home folder, as a script spells it, absolute. It leaves any other as it is.
func expand(word string) string {
	for _, prefix := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			return filepath.Join(os.Getenv("HOME"), rest)
		}
	}
	return word
}

// words splits a script or a manifest where a path may begin or end.
func words(content string) []string {
	return strings.FieldsFunc(content, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`:;,=<>|&()[]!#*", r) })
}

// list returns at most limit entries of dir, in no order, so that a huge folder costs no more than a small one.
func list(dir string, limit int) []os.DirEntry {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(limit) // What could be read will do.
	return entries
}

// head returns at most limit bytes from the start of a regular file, and nothing for any other path.
func head(path string, limit int64) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	content := make([]byte, min(limit, info.Size()))
	n, _ := f.Read(content) // What could be read will do.
	return string(content[:n])
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// holdsAny reports whether dir has an entry with one of the names.
func holdsAny(dir, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
