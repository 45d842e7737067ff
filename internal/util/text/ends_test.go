package text

import (
	"slices"
	"strings"
	"testing"
)

func TestEndsAreTheSameInPiecesOfAnySize(t *testing.T) {
	for stream, want := range map[string]string{
		"ab":            "ab",
		"abcdefg":       "abcdefg",
		"abcdefgh":      "abc\n[… 1 bytes left out …]\nefgh",
		"abcdefghijklm": "abc\n[… 6 bytes left out …]\njklm",
	} {
		for size := 1; size <= len(stream); size++ {
			ends := NewEnds(3, 4)
			var head []byte
			for piece := range slices.Chunk([]byte(stream), size) {
				head = append(head, ends.Add(piece)...)
			}
			if got := string(head) + string(ends.Rest()); got != want {
				t.Errorf("%q in pieces of %d gives %q", stream, size, got)
			}
		}
	}
}

func TestEndsStaySmall(t *testing.T) {
	const half = 512 << 10
	ends := NewEnds(half, half)
	piece := []byte(strings.Repeat("é", 5001))
	var head []byte
	for range 5000 {
		head = append(head, ends.Add(piece)...)
	}
	if held := cap(head) + cap(ends.ring); held > 4*half {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestStripEscapes(t *testing.T) {
	for line, want := range map[string]string{
		"\x1b[1;31m✕ 世界\x1b[0m":                          "✕ 世界",
		"\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\a:3":        "a.go:3",
		"10%\r\x1b[K20%\tdone":                           "10%\r20%\tdone",
		"bytes that are not UTF-8 stay without one \x9b": "bytes that are not UTF-8 stay without one \x9b",
	} {
		if got := StripEscapes(line); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
