package sandbox

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// usualVariables describe the user, the terminal and the way to the network. A final * matches any ending.
const usualVariables = `
	PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TZDIR TERM TERMINFO TERMINFO_DIRS COLORTERM NO_COLOR CI
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CONFIG_DIRS XDG_DATA_DIRS LOCALE_ARCHIVE __CF_USER_TEXT_ENCODING
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO GIT_SSL_CAPATH
	NIX_SSL_CERT_FILE AWS_CA_BUNDLE GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HTTPLIB2_CA_CERTS CODEX_CA_CERTIFICATE`

// secretWords keep a variable out even though its family is on the allowlist.
const secretWords = "TOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL _AUTH _KEY APIKEY _OTP"

// inherit returns the user's variables that are on the allowlist, or that the policy names.
func inherit(allowlist string, named []string) map[string]string {
	usual, secrets := strings.Fields(allowlist), strings.Fields(secretWords)
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		secret := func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }
		if matches(named, name) || matches(usual, name) && !slices.ContainsFunc(secrets, secret) {
			env[name] = value
		}
	}
	return env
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
