package secret

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// shortestPassword is the length below which a password is masked only where it stands in its address.
const shortestPassword = 8

var (
	// shortName matches the abbreviations that name a credential when they are a word of their own.
	shortName = text.Pattern(`(?i)(^|_)(key|auth|pass|pwd?|pat|pin|jwt|creds?|cookie|session|salt|seed|private|mnemonic|webhook|bearer)(_|$)|pass$`)
	// randomText matches a run of characters too long to be a word or a number that someone chose.
	randomText = text.Pattern(`[A-Za-z0-9+]{24,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-----BEGIN `)
	// addressPassword matches a password in a connection string. Its groups are what comes before, the password, and what follows.
	addressPassword = text.Pattern(`((?:^|://)[^/\s:@]*:)([^/\s]\S*)(@)|((?i:password|pwd|secret|token|key|sig)["']?\s*[=:]\s*["']?)([^\s&;"']+)()`)
	addressUser     = text.Pattern(`https?://[^/\s]+@`)
)

// LooksLikeCredential reports whether a variable's name, or else its value, suggests a credential. It errs towards yes.
// A password inside an address is left to InAddress.
func LooksLikeCredential(name, value string) bool {
	if IsName(name) || OpensModel(name) || IsVariable(name, value) || shortName().MatchString(name) {
		return true
	}
	rest := addressPassword().ReplaceAllString(value, "")
	isPath := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1
	return vendorKey.pattern().MatchString(value) || (!isPath && randomText().MatchString(rest))
}

// InAddress reports whether a URL or a connection string has a password or a token in it.
func InAddress(value string) bool {
	return addressPassword().MatchString(value) || addressUser().MatchString(value)
}

// Masker returns what takes the credentials and passwords of some NAME=VALUE entries out of text, or nil if they have none.
// Unlike Mask it leaves all other text alone, so that a test's output keeps its meaning.
func Masker(environ []string) *strings.Replacer {
	masks := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if LooksLikeCredential(name, value) && len(value) >= shortestPassword && value[0] != '/' {
			masks[value] = Redacted
		}
		for _, m := range addressPassword().FindAllStringSubmatch(value, -1) {
			// Only one of the pattern's two halves has matched.
			password := m[2] + m[5]
			masks[m[0]] = m[1] + m[4] + Redacted + m[3]
			// A password such as "postgres" is also the user's name or the scheme, and an ordinary word in the output.
			if len(password) >= shortestPassword && strings.Count(value, password) == 1 {
				masks[password] = Redacted
			}
		}
	}
	if len(masks) == 0 {
		return nil
	}
	var found, pairs []string
	for private := range masks {
		found = append(found, private)
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	for _, private := range found {
		pairs = append(pairs, private, masks[private])
	}
	return strings.NewReplacer(pairs...)
}
