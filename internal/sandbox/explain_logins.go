package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// loginSigns are each tool's own words for a registry that wants a login, in lower case.
// A bare 401 is not among them, because a project's tests print that too.
var loginSigns = map[string]string{
	"npm":    "code e401|code e403|code eneedauth|err_pnpm_fetch_401|err_pnpm_fetch_403|failed to replace env in config",
	"python": "401 error, credentials not correct|http error 401 while getting|lack of valid authentication credentials",
	"cargo":  "no token found for|token rejected for",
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

// unknownSigns are how tools say that a setting is not there, beside unsetSigns.
const unknownSigns = "unknown property|does not exist|no value|no such property"

// explainSetting names the file from which a setting was left out, if this line complains of its lack.
func (b *Box) explainSetting(line string) []string {
	if !shows(line, unsetSigns+"|"+unknownSigns) {
		return nil
	}
	words := settingName().FindAllString(line, -1)
	var hints []string
	for _, file := range b.withheld {
		// A name that is an ordinary word counts only in quotes.
		i := slices.IndexFunc(file.Names, func(name string) bool {
			return slices.Contains(words, name) && (!ordinaryWord().MatchString(name) || strings.Contains(line, "'"+name+"'"))
		})
		if i >= 0 {
			hints = append(hints, text.Inert(fmt.Sprintf("%s in %s is withheld: allow it with --allow-read %s", file.Names[i], file.Path, shellPath(file.Path))))
		}
	}
	return hints
}

var (
	settingName  = text.Pattern(`\w+([.-]\w+)*`)
	ordinaryWord = text.Pattern(`^[a-z]+$`)
)

// shellPath spells a path for a shell line, from ~ if it needs no quotes.
func shellPath(path string) string {
	name, err := filepath.Rel(os.Getenv("HOME"), path)
	if err != nil || !filepath.IsLocal(name) || text.ShellWord(name) != name {
		return text.ShellWord(path)
	}
	return "~/" + name
}
