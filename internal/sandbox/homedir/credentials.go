package homedir

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/secret"
)

// maxSettings is how much of a settings file is searched for credentials.
const maxSettings = 64 << 10

// How many folders are searched for credentials. An installation keeps its own near its top, and is large.
// A neighbour is somebody's project, which may have them anywhere.
const (
	SearchInstallation = 1
	SearchNeighbour    = 48
)

// settingsFiles are hidden only when they hold a credential, since tools need them otherwise.
var settingsFiles = strings.Fields(`
	.npmrc npmrc .yarnrc .yarnrc.yml .bunfig.toml .condarc condarc pip.conf gradle.properties local.properties
	config config.toml config.json config.yaml config.yml settings.json settings.toml`)

// Credentials lists the credential files in the upper folders of dir, of which it searches at most limit.
func Credentials(dir string, limit int) []string {
	var found []string
	queue := []string{dir}
	for i := 0; i < len(queue); i++ {
		for _, entry := range list(queue[i], maxEntries) {
			name := entry.Name()
			path := filepath.Join(queue[i], name)
			switch {
			case isCredential(entry.Name(), entry.IsDir(), path):
				found = append(found, path)
			case name == ".git" && hasCredentials(path+"/config"):
				found = append(found, path+"/config")
			case !entry.IsDir() || name == ".git" || name == "node_modules":
			case len(queue) < limit || i == 0 && name == "etc":
				queue = append(queue, path)
			}
		}
	}
	return found
}

// isCredential spares folders and programs with telling names, since code has many an auth and token.
func isCredential(name string, isDir bool, path string) bool {
	if isDir {
		return name[0] == '.' && name != ".env" && secret.IsFile(name)
	}
	if secret.IsFile(name) {
		start := head(path, 4)
		return !strings.HasPrefix(start, "#!") && start != "\x7fELF" || name[0] == '.'
	}
	return slices.Contains(settingsFiles, name) && hasCredentials(path)
}

func hasCredentials(path string) bool {
	content := head(path, maxSettings)
	clean, _ := secret.Scrub(content)
	return clean != content
}
