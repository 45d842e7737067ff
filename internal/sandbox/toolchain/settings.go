package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// maxSettings is the size of the largest settings file that is passed on.
const maxSettings = 1 << 20

// Withheld is a settings file of the user's whose credentials processes do not get.
type Withheld struct {
	// Tool is npm, python, cargo, maven, git or "" for any other.
	Tool, Path string
	// Variables are those that the credentials refer to.
	Variables []string
}

// userSettings lets each tool read the user's settings, or a copy if they hold credentials.
func (s *setup) userSettings() {
	config := func(name string) string { return xdg("CONFIG", ".config", name) }
	s.offer("npm", "npm_config_userconfig", npmSettingsFile())
	s.offer("npm", "", home(".yarnrc"), home(".yarnrc.yml"), home(".bunfig.toml"), config("pnpm/rc"), native("Preferences/pnpm/rc", ""))
	s.offer("python", "PIP_CONFIG_FILE", home(".pip/pip.conf"), native("Application Support/pip/pip.conf", ""), config("pip/pip.conf"), os.Getenv("PIP_CONFIG_FILE"))
	s.offer("python", "UV_CONFIG_FILE", orEnv("UV_CONFIG_FILE", config("uv/uv.toml")))
	s.offer("python", "CONDARC", home(".condarc"), config("conda/.condarc"))
	s.offer("python", "", config("pypoetry/config.toml"))
	s.offer("", "GOENV", goSettingsFile())
	s.offer("", "MISE_GLOBAL_CONFIG_FILE", orEnv("MISE_GLOBAL_CONFIG_FILE", config("mise/config.toml")))
	s.offer("", "BUNDLE_USER_CONFIG", home(".bundle/config"))
	s.offer("", "GEMRC", home(".gemrc"))
	s.offer("", "", home(".asdfrc"), config("ccache/ccache.conf"))
	s.gitSettings()
}

// offer makes the files readable that hold no credentials. For one that does, the variable names a copy without them.
func (s *setup) offer(tool, variable string, files ...string) {
	for _, file := range files {
		clean, withheld := s.scrub(tool, file)
		if withheld && variable != "" {
			s.set(variable, s.writeCopy(file, clean))
		}
		if !withheld && clean != "" && variable == "npm_config_userconfig" {
			// npm must find the file even in a process that has another home.
			s.set(variable, file)
		}
		if !withheld && clean != "" && variable != "" {
			s.pin(variable, file)
		}
	}
}

// scrub returns a file's text as processes may see it, and whether that is less than the file holds.
// It records the file as readable or as withheld, and as readable the certificates that it names.
func (s *setup) scrub(tool, file string) (clean string, withheld bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	content, err := text.ReadFile(file, maxSettings)
	if err != nil {
		return "", false
	}
	s.Reads = append(s.Reads, namedFiles(content)...)
	clean, variables := secret.Scrub(content)
	if clean == content || s.allows(file) {
		s.Reads = append(s.Reads, file)
		return content, false
	}
	s.Withheld = append(s.Withheld, Withheld{Tool: tool, Path: file, Variables: variables})
	return clean, true
}

func (s *setup) allows(file string) bool { return s.Allowed != nil && s.Allowed(file) }

// writeCopy puts text into the box's own folder, under the name of the file that it stands for, and returns its path.
func (s *setup) writeCopy(file, content string) string {
	s.copies++
	path := filepath.Join(s.Temp, fmt.Sprintf("settings-%d-%s", s.copies, filepath.Base(file)))
	_ = os.WriteFile(path, []byte(content), 0o600) // Without the copy, the tool uses its defaults.
	return path
}

// namingKeys are the settings whose value is a file or folder that the tool reads: certificates, rules, hooks and local packages.
var namingKeys = strings.Fields(`cafile cert cainfo sslcainfo sslcapath ssl_verify httpscafilepath :ssl_ca_cert excludesfile
	attributesfile hookspath template templatedir find-links directory local-registry`)

// namedFiles returns the paths that those settings hold.
func namedFiles(content string) []string {
	var paths []string
	for line := range strings.Lines(content) {
		name, value := splitSetting(line)
		// For git, a directory is one that it may work in, and not one that it needs.
		isPath := strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~/")
		if isPath && slices.Contains(namingKeys, name) && (name != "directory" || strings.Contains(content, "[source")) {
			paths = append(paths, fromHome(value))
		}
	}
	return paths
}

// splitSetting returns the lower-case name and the bare value of a line of INI, TOML or YAML.
func splitSetting(line string) (name, value string) {
	name, value, found := strings.Cut(line, "=")
	if !found {
		name, value, _ = strings.Cut(line, ": ")
	}
	return strings.ToLower(strings.TrimSpace(name)), strings.Trim(value, " \t\r\n\"'")
}

func fromHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return home(rest)
	}
	return path
}

// stripLogins takes the passwords out of the registries' URLs in the variables. A proxy's stays, or nothing would get out.
func (s *setup) stripLogins() {
	for name, value := range s.env {
		isProxy := strings.HasSuffix(strings.ToLower(name), "_proxy")
		if !isProxy && (s.Named == nil || !s.Named(name)) {
			s.env[name] = secret.StripLogins(value)
		}
	}
}
