package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// Redacted stands in the place of a credential.
const Redacted = "<redacted>"

// shortestPrivate is the length below which a value would match ordinary words.
const shortestPrivate = 5

// The parts of the patterns for a shell line.
const (
	secretWord = `(?:key|token|secret|password|passwd)`
	shellWord  = `(?:'[^']*'|"[^"]*"|[^\s;&|]+)`
)

// rule replaces what a pattern matches.
type rule struct {
	pattern     func() *regexp.Regexp
	replacement string
}

func newRule(pattern, replacement string) rule {
	return rule{pattern: text.Pattern(pattern), replacement: replacement}
}

var (
	urlQuery      = newRule(`(https?://)(?:[^/\s"@]+@)?([^\s"?#]*)[?#][^\s"]*`, "$1$2?"+Redacted)
	urlPassword   = newRule(`(://[^/\s":@]*:)[^/\s"]+@`, "$1"+Redacted+"@")
	authorization = newRule(`(?i)\b(bearer|basic) [\w.~+/=-]{8,}`, "$1 "+Redacted)
	assignment    = newRule(`(?i)((?:key|token|secret|password)\\?"?\s*[:=]\s*\\?"?)[\w.~+/=-]{8,}`, "$1"+Redacted)
	vendorKey     = newRule(`\b(?:sk-|AIza|ya29\.|1//|eyJ|gh[pousr]_)[\w.-]{12,}`, Redacted)
	secretOption  = newRule(`(?i)(--[\w-]*`+secretWord+`[ =]|\w*`+secretWord+`=)`+shellWord, "$1"+Redacted)
	userOption    = newRule(`(\s(?:-u|--user)[ =]['"]?[^\s:]+:)[^\s'"]+`, "$1"+Redacted)
	mailAddress   = newRule(`[\w.+:-]+@[\w-]+\.[\w.-]*[a-zA-Z]`, "<address>")
)

func apply(s string, rules ...rule) string {
	for _, r := range rules {
		s = r.pattern().ReplaceAllString(s, r.replacement)
	}
	return s
}

// Keys returns the credentials among NAME=VALUE entries. The longest comes first, since it may contain a shorter one.
func Keys(environ []string) []string {
	var keys []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if IsVariable(name, value) {
			keys = append(keys, value)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return len(b) - len(a) })
	return keys
}

// Mask takes out of s the credentials of environ, the passwords and queries of URLs, and whatever looks like a key.
func Mask(s string, environ []string) string {
	for _, key := range Keys(environ) {
		s = strings.ReplaceAll(s, key, Redacted)
	}
	return apply(s, urlQuery, urlPassword, authorization, assignment, vendorKey)
}

// MaskCommand is Mask for a shell line. It also takes out a value of any length that an option or a variable names as a credential.
func MaskCommand(line string, environ []string) string {
	return apply(Mask(line, environ), secretOption, userOption)
}

// MaskArguments returns a command line without the arguments that a flag or a "name=" marks as credentials.
func MaskArguments(argv []string) []string {
	flags := []string{"--token", "--api-key", "--password"}
	masked := slices.Clone(argv)
	for i, word := range argv {
		followsFlag := i > 0 && slices.Contains(flags, strings.ToLower(argv[i-1]))
		if followsFlag || mentions(word, "token=", "api_key=", "api-key=", "password=") {
			masked[i] = Redacted
		}
	}
	return masked
}

// Anonymize is Mask for text that goes to strangers. It also takes out short credentials, the home folder,
// proxies, cloud projects and mail addresses.
func Anonymize(s string, environ []string) string {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) < shortestPrivate {
			continue
		}
		if name == "HOME" {
			s = strings.ReplaceAll(s, value, "~")
		} else if worthMasking(name) || mentions(name, "proxy", "project") {
			s = strings.ReplaceAll(s, value, Redacted)
		}
	}
	return apply(s, urlQuery, authorization, assignment, vendorKey, mailAddress, urlPassword)
}
