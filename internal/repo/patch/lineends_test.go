package patch

import "testing"

func TestFlippedLineEnds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, before, after, want string }{
		{"to CRLF", "a\nb\n", "a\r\nb\r\n", "CRLF"},
		{"to LF, with an edit", "a\r\nb\r\n", "a\nc\nd", "LF"},
		{"the same", "a\r\n", "b\r\n", ""},
		{"only some lines", "a\nb\n", "a\r\nb\n", ""},
		{"mixed before", "a\r\nb\n", "a\nb\n", ""},
		{"a new file", "", "a\r\n", ""},
		{"a deleted file", "a\r\n", "", ""},
	} {
		if got := flippedLineEnds([]byte(c.before), []byte(c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
