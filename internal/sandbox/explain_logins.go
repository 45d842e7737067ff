package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/util/text"
)

// loginSigns are each tool's own words for a registry that wants a login, in lower case.
// A bare 401 is not among them, because a project's tests print that too.
var loginSigns = map[string]string{
	"npm":    "code e401|code e403|code eneedauth|err_pnpm_fetch_401|err_pnpm_fetch_403|failed to replace env in config",
	"python": "401 error, credentials not correct|http error 401 while getting|lack of valid authentication credentials",
	"cargo":  "no token found for|token rejected for|.cargo/config",
	"maven":  "status code: 401|status: 401 unauthorized|authentication failed for http",
	"git":    "could not read username for",
}

// explainLogin names the withheld settings and variables of a tool that says, in this line, that it lacks a login.
func (b *Box) explainLogin(line string) []string {
	var hints []string
	for _, file := range b.withheld {
		signs := loginSigns[file.Tool]
		if signs == "" || !shows(line, signs) {
			continue
		}
		flags := "--allow-read " + shellPath(file.Path)
		for _, name := range sortedSet(file.Variables) {
			if _, passed := b.env[name]; !passed {
				flags += " --env " + text.ShellWord(name)
			}
		}
		hints = append(hints, text.Inert(fmt.Sprintf("the login in %s is withheld: allow it with %s", file.Path, flags)))
	}
	return hints
}

// shellPath spells a path for a shell line, from ~ if it needs no quotes.
func shellPath(path string) string {
	name, err := filepath.Rel(os.Getenv("HOME"), path)
	if err != nil || !filepath.IsLocal(name) || text.ShellWord(name) != name {
		return text.ShellWord(path)
	}
	return "~/" + name
}
