package gitcopy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// settings is the configuration that the user's git sees, by key.
type settings map[string]string

func readSettings(ctx context.Context, from Location) (settings, error) {
	out, err := from.git(ctx, "config", "-z", "--list")
	s := settings{}
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, found := strings.Cut(entry, "\n")
		if !found {
			value = "true"
		}
		s[key] = value
	}
	return s, err
}

// is reports whether key is set, and to that truth value.
func (s settings) is(key string, want bool) bool {
	value, set := s[key]
	return set && want != slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

func (s settings) hashSize() int {
	if s["extensions.objectformat"] == "sha256" {
		return sha256.Size
	}
	return 20
}

// userFile returns the content of the file that key names, or of git's default for it.
func (s settings) userFile(key, standard, top string) string {
	home := os.Getenv("HOME")
	path, set := s[key]
	if !set {
		path = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git", standard)
	} else if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(home, rest)
	}
	return readText(resolve(top, path))
}

// plainFolderExcludes keep secrets out of the copy of a folder whose owner never had to think about git.
const plainFolderExcludes = ".env\n.env.*\n!.env.example\n!.env.sample\n!.env.template\n.envrc\n.DS_Store\n"

// excludes joins the rules from outside the work tree, the weakest first.
func (s settings) excludes(from Location) string {
	global := s.userFile("core.excludesfile", "ignore", from.Top) + "\n"
	if from.GitDir == "" {
		return global + plainFolderExcludes
	}
	return global + readText(filepath.Join(from.Common, "info", "exclude"))
}

// filters returns the names of the configured filters.
func (s settings) filters() []string {
	var names []string
	for key := range s {
		if rest, ok := strings.CutPrefix(key, "filter."); ok && strings.Contains(rest, ".") {
			names = append(names, rest[:strings.LastIndexByte(rest, '.')])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s settings) partialClone() bool {
	for key := range s {
		if key == "extensions.partialclone" || strings.HasSuffix(key, ".promisor") && s.is(key, true) {
			return true
		}
	}
	return false
}

func formatConfig(hashSize int) string {
	if hashSize == sha256.Size {
		return "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	return "[core]\n\trepositoryFormatVersion = 0\n"
}

// The name that commits in a workspace carry.
const (
	authorName  = "locum"
	authorEmail = "locum@localhost"
)

// privateSettings also override what the user's global configuration may say.
const privateSettings = `[core]
	bare = false
	hooksPath = /dev/null
	fsmonitor = false
	splitIndex = false
[user]
	name = ` + authorName + `
	email = ` + authorEmail + `
[commit]
	gpgSign = false
[tag]
	gpgSign = false
[credential]
	helper =
[gc]
	auto = 0
[maintenance]
	auto = false
`

// private returns the private .git's configuration. Of the user's it keeps only what decides how files are compared.
func (s settings) private() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var b strings.Builder
	b.WriteString(formatConfig(s.hashSize()) + privateSettings)
	for _, key := range []string{
		"core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode",
		"core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse",
	} {
		if value, set := s[key]; set {
			section, name, _ := strings.Cut(key, ".")
			fmt.Fprintf(&b, "[%s]\n\t%s = \"%s\"\n", section, name, quote(value))
		}
	}
	for _, name := range s.filters() { // their keys and caches are not in the workspace
		fmt.Fprintf(&b, "[filter \"%s\"]\n\tclean =\n\tsmudge =\n\tprocess =\n\trequired = false\n", quote(name))
	}
	if s.partialClone() { // lets git commit although objects are missing; the name leads nowhere
		b.WriteString("[extensions]\n\tpartialClone = no-remote\n")
	}
	return b.String()
}
