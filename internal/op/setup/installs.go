package setup

import (
	"regexp"

	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// Install is something that the checks looked for and that is not installed. No setting can supply it.
type Install struct {
	// Kind is such as "program" or "Python module".
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// absences are the words in which shells, interpreters and compilers name what is not installed.
var absences = []struct {
	kind    string
	pattern func() *regexp.Regexp
}{
	{"program", text.Pattern(`(?m)(?:^|: )([\w.+-]+): (?:command )?not found$`)},
	{"program", text.Pattern(`exec: "([\w.+-]+)": executable file not found`)},
	{"program", text.Pattern(`(?m)^make(?:\[\d+\])?: ([\w.+-]+): No such file`)},
	{"Python module", text.Pattern(`(?:No module named|could not import) '?(\w+)`)},
	{"Node package", text.Pattern(`Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)'`)},
	{"Ruby library", text.Pattern(`(?:cannot load such file -- |Could not find gem ')(\w[\w/.-]*)`)},
	{"C header", text.Pattern(`fatal error: ([\w/.+-]+): No such file`)},
}

// installsIn returns what some output says is not installed.
func installsIn(output string) []Install {
	var installs []Install
	for _, absence := range absences {
		for _, match := range absence.pattern().FindAllStringSubmatch(output, -1) {
			installs = lists.Union(installs, []Install{{Kind: absence.kind, Name: match[1]}})
		}
	}
	return installs
}
