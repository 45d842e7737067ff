package livecheck

import (
	"regexp"
	"strings"
)

// redact takes out of s the values of secret variables, the home folder, and whatever looks like a credential or an address.
func redact(s string, environ []string) string {
	secretName := regexp.MustCompile(`(?i)key|token|secret|passw|credential|proxy|project`)
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); {
		case len(value) < 5:
		case name == "HOME":
			s = strings.ReplaceAll(s, value, "~")
		case secretName.MatchString(name):
			s = strings.ReplaceAll(s, value, "<redacted>")
		}
	}
	for _, rule := range [][2]string{
		{`(https?://)(?:[^/\s"@]+@)?([^\s"?#]*)[?#][^\s"]*`, "$1$2?<redacted>"},
		{`(?i)\b(bearer|basic) [\w.~+/=-]{8,}`, "$1 <redacted>"},
		{`(?i)((?:key|token|secret|password)\\?"?\s*[:=]\s*\\?"?)[\w.~+/=-]{8,}`, "$1<redacted>"},
		{`\b(?:sk-|AIza|ya29\.|1//|eyJ|gh[pousr]_)[\w.-]{12,}`, "<redacted>"},
		{`[\w.+:-]+@[\w-]+\.[\w.-]*[a-zA-Z]`, "<address>"},
	} {
		s = regexp.MustCompile(rule[0]).ReplaceAllString(s, rule[1])
	}
	return s
}
