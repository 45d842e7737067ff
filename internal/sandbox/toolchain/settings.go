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
	// Names are those of the settings that are left out because the tool is not known to need them.
	Names []string
	// StandIn, if set, is a file that should open in its place, because the tool cannot be told to look elsewhere.
	StandIn string
}

// userSettings lets each tool read the user's settings, or a copy if they hold credentials.
func (s *setup) userSettings() {
	config := func(name string) string { return xdg("CONFIG", ".config", name) }
	s.offer("npm", "npm_config_userconfig", npmSettingsFile())
	s.nodeSettings(s.uses("pnpm-lock.yaml pnpm-workspace.yaml"), config("pnpm/rc"), native("Preferences/pnpm/rc", ""))
	s.yarnAndBunSettings()
	s.offer("python", "PIP_CONFIG_FILE", home(".pip/pip.conf"), native("Application Support/pip/pip.conf", ""), config("pip/pip.conf"), os.Getenv("PIP_CONFIG_FILE"))
	s.offer("python", "UV_CONFIG_FILE", orEnv("UV_CONFIG_FILE", config("uv/uv.toml")))
	s.offer("python", "CONDARC", home(".condarc"), config("conda/.condarc"))
	s.poetrySettings()
	s.offer("", "GOENV", goSettingsFile())
	s.offerFile("", "BUNDLE_USER_CONFIG", home(".bundle/config"), keepSettings(isBundlerSetting))
	s.offer("", "GEMRC", home(".gemrc"))
	s.offer("", "", home(".asdfrc"), config("ccache/ccache.conf"))
	s.gitSettings()
}

// offer makes the files readable that hold no credentials. For one that does, the variable names a copy without them.
func (s *setup) offer(tool, variable string, files ...string) {
	for _, file := range files {
		s.offerFile(tool, variable, file, nil)
	}
}

// offerFile is offer for one file, which goes through keep unless that is nil. It reports whether the file is withheld.
func (s *setup) offerFile(tool, variable, file string, keep filter) bool {
	clean, withheld := s.scrub(tool, file, keep)
	switch {
	case variable == "":
	case withheld:
		s.set(variable, s.writeCopy(file, clean))
	case clean == "":
	case variable == "npm_config_userconfig":
		// npm must find the file even in a process that has another home.
		s.set(variable, file)
	default:
		s.pin(variable, file)
	}
	return withheld
}

// offerInPlace is offerFile for a tool that has no such variable.
func (s *setup) offerInPlace(tool, file string, keep filter) {
	if clean, withheld := s.scrub(tool, file, keep); withheld {
		s.replaceWithheld(clean)
	}
}

// replaceWithheld has the file that was withheld last open with other content.
func (s *setup) replaceWithheld(content string) {
	last := &s.Withheld[len(s.Withheld)-1]
	last.StandIn = s.writeCopy(last.Path, content)
}

// scrub returns a file's text as processes may see it, and whether that is less than the file holds. keep may be nil.
// It records the file as readable or as withheld, and as readable the certificates that it names.
func (s *setup) scrub(tool, file string, keep filter) (clean string, withheld bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	content, err := text.ReadFile(file, maxSettings)
	if err != nil {
		return "", false
	}
	s.Reads = append(s.Reads, namedFiles(content)...)
	kept := content
	var left []string
	if keep != nil {
		kept, left = keep(content)
	}
	clean, variables := secret.Scrub(kept)
	if clean == content || s.allows(file) {
		s.Reads = append(s.Reads, file)
		return content, false
	}
	s.Withheld = append(s.Withheld, Withheld{Tool: tool, Path: file, Variables: variables, Names: left})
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
		if !isProxy(name) && (s.Named == nil || !s.Named(name)) {
			s.env[name] = secret.StripLogins(value)
		}
	}
}
