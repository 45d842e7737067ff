package sandbox

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/toolchain"
	"github.com/locum/locum/internal/util/dirs"
)

// incidentalVariables differ between one user's shells, and say nothing about how a program will behave.
const incidentalVariables = `
	PWD OLDPWD SHLVL _ TERM TERMINFO TERMINFO_DIRS COLORTERM TERM_* LC_TERMINAL* COLUMNS LINES WINDOWID TMUX* STY
	SSH_TTY SSH_CLIENT SSH_CONNECTION GPG_TTY XDG_SESSION_ID TMPDIR FNM_MULTISHELL_PATH`

// Describe writes down all that the policy, the environment and the installed tools contribute to the outcome of
// some shell lines. The text holds the values of variables, so it is for hashing only. No process is started.
func Describe(w io.Writer, e Enforcer, p Policy, lines []string) {
	fmt.Fprintf(w, "%s %t %q %q %q\n", e, p.Loopback, sortedSet(p.Read), sortedSet(p.Write), environ(p.Set, nil))
	fmt.Fprintf(w, "%#v\n", p.Hosts.Rules)

	env := inherit(usualVariables+toolchain.Variables, p.Env)
	incidental := strings.Fields(incidentalVariables)
	for name := range env {
		// A variable that the user asked for by name means something to them.
		if matches(incidental, name) && !slices.Contains(p.Env, name) {
			delete(env, name)
		}
	}
	// PATH counts by where its folders lead, since some version managers link a new one for each shell.
	delete(env, "PATH")
	fmt.Fprintf(w, "%q\n", environ(env, nil))

	files := slices.Concat(p.Programs, sortedSet(p.Read))
	if self, err := os.Executable(); err == nil {
		files = append(files, self)
	}
	var words []string
	for _, line := range lines {
		words = append(words, strings.FieldsFunc(line, isSeparator)...)
	}
	// A file that the lines may write is their output, and would differ after every run.
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.ContainsFunc(p.Write, func(dir string) bool { return dirs.Within(dir, word) })
	})
	toolchain.Describe(w, p.Project, words, files)
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
