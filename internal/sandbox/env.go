package sandbox

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/secret"
)

// usualVariables describe the user, the terminal and the way to the network. A final * matches any ending.
const usualVariables = `
	PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TZDIR TERM TERMINFO TERMINFO_DIRS COLORTERM NO_COLOR CI
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CONFIG_DIRS XDG_DATA_DIRS LOCALE_ARCHIVE __CF_USER_TEXT_ENCODING
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO GIT_SSL_CAPATH
	NIX_SSL_CERT_FILE AWS_CA_BUNDLE GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HTTPLIB2_CA_CERTS CODEX_CA_CERTIFICATE`

// inherit returns the user's variables that the policy names, and those on the allowlist that are no credentials.
func inherit(allowlist string, named []string) map[string]string {
	usual := strings.Fields(allowlist)
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if isInherited(usual, named, name) {
			env[name] = value
		}
	}
	return env
}

func isInherited(usual, named []string, name string) bool {
	return matches(named, name) || (matches(usual, name) && !secret.IsName(name))
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	})
}

// environ lists env, with the NAME=VALUE entries of extra on top.
func environ(env map[string]string, extra []string) []string {
	env = maps.Clone(env)
	for _, entry := range extra {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	list := make([]string, 0, len(env))
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}
