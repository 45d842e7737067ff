package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// maxIncludes is how deep git's settings may include one another, as in git itself.
const maxIncludes = 10

// gitSettings leaves git the user's own files if it can, since GIT_CONFIG_GLOBAL would defeat a test that sets its own HOME.
func (s *setup) gitSettings() {
	files := []string{xdg("CONFIG", ".config", "git/config"), home(".gitconfig")}
	if named := os.Getenv("GIT_CONFIG_GLOBAL"); named != "" {
		files = []string{named}
	}
	s.pin("GIT_CONFIG_GLOBAL", home(".gitconfig"), xdg("CONFIG", ".config", "git/config"))
	system, _ := text.ReadFile(orEnv("GIT_CONFIG_SYSTEM", "/etc/gitconfig"), maxSettings) // Most machines have none.
	s.noteSigning(system)

	var all strings.Builder
	changed := false
	for _, file := range files {
		clean, withheld := s.gitFile(file, maxIncludes)
		all.WriteString(clean + "\n")
		changed = changed || withheld
	}
	if changed {
		s.set("GIT_CONFIG_GLOBAL", s.writeCopy("gitconfig", all.String()))
	}
}

// signingSetting matches a line of git's settings that turns signing on. A name without a value means true.
var signingSetting = text.Pattern(`(?im)^\s*(\[\w+\]\s*)?(gpgsign|forcesignannotated)\s*(=\s*"?(true|yes|on|1|if-asked)"?\s*)?([#;].*)?$`)

// noteSigning turns signing off if some of git's settings turn it on, because the user's key is hidden and every
// commit in a test's scratch repository would fail. A command can still ask for a signature, as with -S.
func (s *setup) noteSigning(content string) {
	if !signingSetting().MatchString(content) {
		return
	}
	keys := []string{"commit.gpgSign", "tag.gpgSign", "tag.forceSignAnnotated", "push.gpgSign"}
	s.env["GIT_CONFIG_COUNT"] = strconv.Itoa(len(keys))
	for i, key := range keys {
		s.env["GIT_CONFIG_KEY_"+strconv.Itoa(i)] = key
		s.env["GIT_CONFIG_VALUE_"+strconv.Itoa(i)] = "false"
	}
}

// gitSection matches the heading of a section of git's own. Other programs keep their settings in the same file.
var gitSection = text.Pattern(`(?i)^\s*\[(user|author|committer|core|init|alias|include|includeif|url|https?|safe|filter|diff|merge|` +
	`gpg|color|pretty|format|remote|branch|submodule|protocol|credential|lfs|maintenance|\w+tool)\b`)

// keepGitSettings leaves out the values in other programs' sections that are one long word with a digit, as keys are.
// It spares the rest, because any change means a copy.
func keepGitSettings(content string) (string, []string) {
	const shortestKey = 8
	var kept strings.Builder
	var left []string
	isOwn := true
	for line := range strings.Lines(content) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			isOwn = gitSection().MatchString(line)
		}
		name, value := splitSetting(line)
		mayBeKey := len(value) >= shortestKey && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " \t")
		if !isOwn && mayBeKey && !isPlain(value) && !strings.HasPrefix(name, "[") {
			left = append(left, name)
			continue
		}
		kept.WriteString(line)
	}
	return kept.String(), left
}

// gitFile is scrub for git's settings, whose includes it follows. The text names each by a path that works from anywhere.
func (s *setup) gitFile(file string, depth int) (clean string, withheld bool) {
	content, withheld := s.scrub("git", file, keepGitSettings)
	s.noteSigning(content)
	var out strings.Builder
	including := false
	for line := range strings.Lines(content) {
		if heading, ok := strings.CutPrefix(strings.TrimSpace(line), "["); ok {
			including = strings.HasPrefix(strings.ToLower(heading), "include")
		}
		name, value := splitSetting(line)
		if !including || name != "path" || depth == 0 {
			out.WriteString(line)
			continue
		}
		included := fromHome(value)
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		if inner, changed := s.gitFile(included, depth-1); changed {
			included = s.writeCopy(included, inner)
			withheld = true
		}
		fmt.Fprintf(&out, "\tpath = \"%s\"\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(included))
	}
	return out.String(), withheld
}
