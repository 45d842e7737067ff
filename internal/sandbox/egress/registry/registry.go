// Package registry learns where packages come from: from the toolchains' settings, the tools themselves, and lockfiles.
// It names no host, so a mirror works as well as a default.
package registry

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/text"
)

// These pages, below a registry's URL, show which host serves its downloads.
const (
	pythonSample = "/pip/"
	cargoSample  = "/config.json"
	goSample     = "/golang.org/toolchain/@v/v0.0.1-go1.21.0.linux-amd64.zip"
)

// maxSettings is the size of the largest settings file that is read.
const maxSettings = 1 << 20

// urlsIn finds URLs, and leaves out their credentials. The groups are the scheme, and all from the host on.
var urlsIn = text.Pattern(`(https?://)(?:[^/\s"']*@)?([^\s"'<>,|)]+)`)

// source is where the user sets one toolchain's registries.
type source struct {
	variables string
	files     []string
	// keys are words of which a line must have one. Without any, all but a proxy's line count.
	keys   []string
	sample string
}

func sources() []source {
	home := os.Getenv("HOME")
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")
	support := home + "/Library/Application Support"
	return []source{{
		variables: "npm_config_registry NPM_CONFIG_REGISTRY pnpm_config_registry YARN_REGISTRY YARN_NPM_REGISTRY_SERVER " +
			"BUN_CONFIG_REGISTRY COREPACK_NPM_REGISTRY",
		files: []string{
			cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), home+"/.npmrc"),
			home + "/.yarnrc", home + "/.yarnrc.yml", home + "/.bunfig.toml", config + "/pnpm/rc",
		},
		keys: []string{"registry"},
	}, {
		variables: "GOPROXY",
		files:     []string{os.Getenv("GOENV"), config + "/go/env", support + "/go/env"},
		keys:      []string{"goproxy=", "gosumdb="},
		sample:    goSample,
	}, {
		variables: "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL",
		files: []string{
			os.Getenv("PIP_CONFIG_FILE"), config + "/pip/pip.conf", home + "/.pip/pip.conf", support + "/pip/pip.conf", "/etc/pip.conf",
			os.Getenv("UV_CONFIG_FILE"), config + "/uv/uv.toml", "/etc/uv/uv.toml",
		},
		sample: pythonSample,
	}, {
		files:  []string{cargoHome() + "/config.toml", cargoHome() + "/config"},
		keys:   []string{"registry", "index"},
		sample: cargoSample,
	}, {
		files: []string{home + "/.m2/settings.xml"},
		keys:  []string{"<url>"},
	}, {
		files: gradleInitScripts(),
		keys:  []string{"url", "maven("},
	}}
}

func gradleHome() string { return cmp.Or(os.Getenv("GRADLE_USER_HOME"), os.Getenv("HOME")+"/.gradle") }

// gradleInitScripts returns the files in which a user gives Gradle a mirror.
func gradleInitScripts() []string {
	return slices.Concat(glob(gradleHome(), "init.gradle*"), glob(gradleHome(), "init.d/*"))
}

// glob returns the paths in dir that a pattern matches. The folder's own name is no pattern.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are all well formed.
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

func cargoHome() string { return cmp.Or(os.Getenv("CARGO_HOME"), os.Getenv("HOME")+"/.cargo") }

// Configured returns the registries that the user's own variables and settings files name. It starts no process.
func Configured() []egress.Rule {
	var rules []egress.Rule
	for _, s := range sources() {
		for name := range strings.FieldsSeq(s.variables) {
			rules = append(rules, rulesIn(os.Getenv(name), s.sample)...)
		}
		for _, file := range s.files {
			// A file that cannot be read configures nothing.
			content, _ := text.ReadFile(file, maxSettings)
			for line := range strings.Lines(content) {
				if s.namesRegistry(line) {
					rules = append(rules, rulesIn(line, s.sample)...)
				}
			}
		}
	}
	return rules
}

func (s source) namesRegistry(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	key, _, hasURL := strings.Cut(line, "://")
	if !hasURL || strings.ContainsAny(line[:1], "#;") || strings.HasPrefix(line, "<!--") || strings.HasPrefix(line, "//") {
		return false
	}
	for _, word := range s.keys {
		if strings.Contains(key, word) {
			return true
		}
	}
	return s.keys == nil && !strings.Contains(key, "proxy")
}

// rulesIn returns a rule for each URL in a setting of the user's.
func rulesIn(setting, sample string) []egress.Rule {
	if setting == "" {
		return nil
	}
	var rules []egress.Rule
	for _, match := range urlsIn().FindAllStringSubmatch(setting, -1) {
		address := match[1] + match[2]
		host, ok := hosts.OfURL(address)
		if !ok {
			continue
		}
		rule := egress.Rule{Host: host, Configured: true}
		if sample != "" {
			rule.Sample = strings.TrimSuffix(address, "/") + sample
		}
		rules = append(rules, rule)
	}
	return rules
}
