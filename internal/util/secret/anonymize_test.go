package secret

import "testing"

func TestRedaction(t *testing.T) {
	environ := []string{"HOME=/home/dev", "GEMINI_API_KEY=plain-value", "LANG=en_GB.UTF-8"}
	for in, want := range map[string]string{
		`"cwd":"/home/dev/p" en_GB.UTF-8`:                `"cwd":"~/p" en_GB.UTF-8`,
		"bad key plain-value":                            "bad key <redacted>",
		"open https://example.com/auth?code=abc&x=1 now": "open https://example.com/auth?<redacted> now",
		"Authorization: Bearer abcdefgh1234":             "Authorization: Bearer <redacted>",
		`{\"access_token\":\"abcdefgh1234\"}`:            `{\"access_token\":\"<redacted>\"}`,
		"AIzaabcdefghijklmnop for dev@example.com.":      "<redacted> for <address>.",
		`"input_tokens":123456789`:                       `"input_tokens":123456789`,
	} {
		if got := Anonymize(in, environ); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
