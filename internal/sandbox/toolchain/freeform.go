package toolchain

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/util/text"
)

// A filter keeps what a tool is known to need of settings whose names the user is free to choose, since a secret can
// have any name there. It also returns the names that it leaves out.
type filter func(content string) (kept string, left []string)

// plainValue matches what cannot be a secret: a switch, a small number, a version, a mode, or a path from a known folder.
var plainValue = text.Pattern(`^(?i:|true|false|yes|no|on|off|auto|always|never|debug|info|warn|error|dev|development|test|production)$|` +
	`^\d{1,4}(\.\d{1,3}){0,3}[a-zA-Z]?$|^(~|\.\.?|\$HOME|\$\{HOME\}|\{\{ *(env\.HOME|config_root) *\}\})/[\w./-]*$`)

// isPlain takes an absolute path only if its folder exists, because a key in base 64 may start with a slash.
func isPlain(value string) bool {
	folder := filepath.Dir(value)
	return plainValue().MatchString(value) || filepath.IsAbs(value) && (exists(value) || folder != "/" && exists(folder))
}

// oneSetting matches a comment, or a name with its value, which goes on after a final backslash.
var oneSetting = text.Pattern(`(?m)^[ \t]*(?:[#!].*|([^\s=:]+)[ \t]*[=:]?((?:.*\\\r?\n)*.*))\n?`)

// keepSettings returns the filter for a list of settings. It drops the comments, where old secrets linger.
func keepSettings(needed func(name, value string) bool) filter {
	return func(content string) (string, []string) {
		var kept strings.Builder
		var left []string
		for _, match := range oneSetting().FindAllStringSubmatch(content, -1) {
			name := match[1]
			value := strings.Trim(match[2], " \t\r\"'")
			switch {
			case name == "":
			case isPlain(value) || needed(name, value):
				kept.WriteString(match[0])
			default:
				left = append(left, name)
			}
		}
		return kept.String(), left
	}
}

// bundlerSetting matches Bundler's own settings. It keeps a server's login under the server's name.
var bundlerSetting = text.Pattern(`^BUNDLE_((BUILD|MIRROR|LOCAL|GEM)__|(PATH|BIN|WITH|WITHOUT|ONLY|GEMFILE|CACHE_PATH|SHEBANG|SSL_[A-Z]+_[A-Z]+)$)`)

func isBundlerSetting(name, _ string) bool { return bundlerSetting().MatchString(name) }

// commentedSetting matches a comment in TOML that may hold an old value.
var commentedSetting = text.Pattern(`#.*=`)

// keepVariables is the filter for the TOML of cargo and mise. Their tables of variables keep those that a process
// would get from the user's shell, and plain values. mise's own tasks and hooks, which are scripts, go as well.
func (s *setup) keepVariables(content string) (string, []string) {
	var tables map[string]any
	if toml.Unmarshal([]byte(content), &tables) != nil {
		// Nothing can be told apart in a file that cannot be parsed.
		return "", nil
	}
	left := slices.Concat(s.dropVariables(tables["env"]), s.dropVariables(tables["vars"]))
	for _, key := range []string{"tasks", "hooks"} {
		scripts, _ := tables[key].(map[string]any)
		left = slices.AppendSeq(left, maps.Keys(scripts))
		delete(tables, key)
	}
	if len(left) == 0 && (tables["env"] == nil || !commentedSetting().MatchString(content)) {
		return content, nil
	}
	kept, _ := toml.Marshal(tables) // The tables have just been decoded from TOML.
	return string(kept), left
}

// dropVariables deletes from a table, or from a list of tables, the variables that processes do not get.
func (s *setup) dropVariables(table any) []string {
	var left []string
	list, _ := table.([]any)
	for _, one := range list {
		left = append(left, s.dropVariables(one)...)
	}
	variables, _ := table.(map[string]any)
	for name, value := range variables {
		options, _ := value.(map[string]any)
		if options["value"] != nil {
			value = options["value"]
		}
		// mise names files and folders under "_", and cargo marks a path as relative.
		isPath := name == "_" || options["relative"] == true
		if !isPath && !isPlain(fmt.Sprint(value)) && !s.inherits(name) {
			delete(variables, name)
			left = append(left, name)
		}
	}
	return left
}

// inherits reports whether a process would get a variable of this name from the user's shell. It has its own proxy.
func (s *setup) inherits(name string) bool {
	return s.Inherits != nil && s.Inherits(name) && !isProxy(name)
}

func isProxy(variable string) bool { return strings.HasSuffix(strings.ToLower(variable), "_proxy") }
