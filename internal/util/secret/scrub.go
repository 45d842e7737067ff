package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// keyPrefixes are the starts, in lower case, that vendors give their keys. Such a value is a credential under any name.
var keyPrefixes = strings.Fields(`ghp_ gho_ github_pat_ glpat- sk-ant- sk-proj- sk_live_ rk_live_ xoxb- xoxp- aizasy age-secret-key-`)

// shortCredential matches a name whose last word is a short one for a credential, as in DB_PASS, gpr.key and nexusPwd.
var shortCredential = text.Pattern(`(?:^|[._ ])(?i:pass|pwd|pw|pat|key)$|[a-z0-9](?:Pass|Pwd|Pw|PAT|Key)$`)

// StripLogins takes the user and password out of every URL in s. A user alone goes too, because it is often a token,
// unless the URL is ssh's.
func StripLogins(s string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "://")
		if !found {
			return out.String() + s
		}
		out.WriteString(before + "://")
		authority := rest[:strings.IndexAny(rest+"/", "/ \t\r\n\"'<")]
		at := strings.LastIndexByte(authority, '@')
		if at >= 0 && (!strings.HasSuffix(before, "ssh") || strings.Contains(authority[:at], ":")) {
			rest = rest[at+1:]
		}
		s = rest
	}
}

// Scrub returns a tool's settings without their credentials, and the variables that the removed lines refer to.
// It serves every format that has one setting a line, such as INI, TOML and YAML.
func Scrub(settings string) (clean string, variables []string) {
	var out strings.Builder
	// removed is the first line of the setting that is being left out, and continues says that it has not ended.
	var removed string
	var continues, inKey, inString bool
	for line := range strings.Lines(settings) {
		trimmed := strings.TrimSpace(line)
		stripped := stripInline(StripLogins(line))
		switch {
		case removed != "" && (continues || belongsUnder(removed, line)):
		case holdsCredential(strings.TrimSpace(stripped)):
			removed = line
		default:
			removed = ""
		}
		if removed == "" {
			out.WriteString(stripped)
		}
		if removed != "" || stripped != line {
			variables = append(variables, Referenced(line)...)
		}
		inKey = (inKey || strings.Contains(line, "-----BEGIN")) && !strings.Contains(line, "-----END")
		inString = removed != "" && inString != hasOddTripleQuotes(line)
		continues = inKey || inString || strings.HasSuffix(trimmed, `\`)
	}
	return out.String(), variables
}

// inlineCredential matches a credential in a table that stands on one line, with the marks around it.
var inlineCredential = text.Pattern(`(?i)([{,])\s*"?[\w-]*(?:token|password|secret|authident)"?\s*[=:]\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,}]+)\s*(,?)`)

// stripInline takes the credentials out of such tables, and leaves the rest well formed.
func stripInline(line string) string {
	for strings.Contains(line, "{") {
		at := inlineCredential().FindStringSubmatchIndex(line)
		if at == nil {
			break
		}
		mark := line[at[2]:at[3]]
		if isLast := at[4] == at[5]; isLast && mark == "," {
			mark = ""
		}
		line = line[:at[0]] + mark + line[at[1]:]
	}
	return line
}

// hasOddTripleQuotes reports whether a line opens or closes a string of several lines, as TOML, Groovy and Kotlin have them.
func hasOddTripleQuotes(line string) bool {
	return (strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1
}

// belongsUnder reports whether line goes on with the value that first has left open, as YAML and INI allow.
func belongsUnder(first, line string) bool {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	end := strings.TrimSpace(first)
	return strings.ContainsAny(end[len(end)-1:], ":=|>-") && indent(line) > indent(first)
}

// holdsCredential judges a setting by its name, and by the few values that are credentials under any name.
// A section's heading stays, or its settings would join the section before it.
func holdsCredential(line string) bool {
	if line == "" || line[0] == '[' {
		return false
	}
	if mentions(line, "private key", "authorization:", "bearer ", "token=", "password=", "secret=", "key=") || mentions(line, keyPrefixes...) {
		return true
	}
	name, _, assigned := strings.Cut(line, "=")
	if !assigned {
		name, _, assigned = strings.Cut(line, ": ")
	}
	// npm writes a registry before the name of its setting.
	name = strings.TrimSpace(name[strings.LastIndex(name, "/:")+1:])
	name = strings.ReplaceAll(name, "-", "_")
	// Cargo's provider names a program, and git's signingKey says which key to use.
	if mentions(name, "credential_provider") || strings.EqualFold(name, "signingKey") {
		return false
	}
	if assigned && shortCredential().MatchString(name) {
		return true
	}
	return IsName(name) || mentions(name, "authident", "keyfile", "smtppass", "extraheader", "cookie")
}

// Referenced returns the variables that text refers to as ${NAME}.
func Referenced(text string) []string {
	var names []string
	for _, part := range strings.Split(text, "${")[1:] {
		if end := strings.IndexAny(part, "}?:-"); end > 0 {
			names = append(names, part[:end])
		}
	}
	return names
}

// IsFile reports whether a file or folder of this name usually holds credentials.
func IsFile(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	switch {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension):
		return false
	case IsEnvFile(name), slices.Contains([]string{".env", ".key", ".p12", ".pfx", ".tfvars", ".tfstate", ".kdbx"}, extension):
		return true
	case extension == ".pem":
		return mentions(name, "key", "priv")
	case !slices.Contains([]string{"", name, ".json", ".toml", ".yaml", ".yml", ".ini", ".txt", ".xml"}, extension):
		return false
	}
	stem := strings.TrimSuffix(strings.TrimPrefix(name, "."), extension)
	return slices.Contains(strings.Fields(`credentials secret secrets token tokens auth apikey api_key api-key envrc netrc pgpass pypirc
		git-credentials ssh aws gnupg id_rsa id_ecdsa id_ed25519 service-account`), stem)
}
