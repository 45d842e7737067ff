package check

import "strings"

var shellToken = lazy(`(?:\\\n)|#[^\n]*|\d*>+&?\s*[^\s;&|()]*|[;&|()\n` + "`" + `]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\(\w+\)|\\.|[^\s;&|()<>"'\\` + "`" + `])+`)

// commands splits a shell script into the words of its simple commands, without quotes, comments or output files.
// It expands nothing: it serves to find the files that a script names, never to run it.
func commands(script string) [][]string {
	var all [][]string
	var words []string
	unquote := strings.NewReplacer(`"`, "", `'`, "", `\`, "")
	for _, token := range append(shellToken().FindAllString(script, -1), "\n") {
		switch {
		case len(token) == 1 && strings.ContainsAny(token, ";&|()\n`"):
			if len(words) > 0 {
				all = append(all, words)
			}
			words = nil
		case token[0] == '#' || token == "\\\n" || strings.HasPrefix(strings.TrimLeft(token, "0123456789"), ">"):
		default:
			if word := unquote.Replace(token); word != "" {
				words = append(words, word)
			}
		}
	}
	return all
}
