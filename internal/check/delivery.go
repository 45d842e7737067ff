package check

import (
	"path"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	// deliveryTool matches a command that ships something without saying so in one of the usual verbs.
	deliveryTool = text.Pattern(`^(gh-pages|semantic-release|release-it|np|vercel|surge|scp|ssh|gh release|git push|goreleaser release|` +
		`(terraform|tofu|kubectl) (apply|destroy|delete)|helm (install|upgrade)|aws s3|gsutil|ansible-playbook|rsync .*:\S*)( |$)|^goreleaser( -|$)`)
	// deliveryVerb matches a word that is such a verb, or a goal or script that is named after one.
	deliveryVerb = text.Pattern(`(^|[ :]|^(node|tsx|python[\d.]*|ruby) \S*/)(deploy|publish|upload|push|release:perform)([A-Z:_-]\S*|\.\w+)?( |$)`)
)

// delivers reports whether a line that starts in f publishes or deploys, in any of the shell scripts, recipes and package
// scripts that it reaches. A line that reaches too many to read is taken to do so.
func delivers(f folder, line string) bool {
	reader := stepReader{at: f, functions: map[string]steps{}}
	reader.script(f, line)
	return reader.delivers || reader.followed > maxFollowed
}

// isDelivery judges one command by its words.
func isDelivery(words []string) bool {
	words = toolWords(words)
	name := path.Base(words[0])
	line := strings.Join(append([]string{name}, words[1:]...), " ")
	if deliveryTool().MatchString(line) {
		return true
	}
	// To echo, a compiler or a linter, such a word is only text or the name of a file.
	return !harmlessProgram().MatchString(name) && !otherCommand().MatchString(line) && deliveryVerb().MatchString(line)
}
