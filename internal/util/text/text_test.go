package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzShownTextIsInertAndBounded(f *testing.F) {
	for _, seed := range []string{"", "a\x1b[2Jb", "\u202eexe", "\xff\xc3", "a\r\nb\rc\u0085\u2028", strings.Repeat("é世😀", 40)} {
		for _, limit := range []uint8{0, 1, 33, 45, 46, 47, 200} {
			f.Add(seed, limit)
		}
	}
	drives := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	f.Fuzz(func(t *testing.T, s string, n uint8) {
		limit, inert := int(n)+1, Inert(s)
		for _, shown := range []string{strings.NewReplacer("\n", "", "\t", "").Replace(inert), Name(s), Line(s, limit)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, drives) {
				t.Errorf("%q is shown as %q", s, shown)
			}
		}
		if line := Line(s, limit); utf8.RuneCountInString(line) > limit {
			t.Errorf("Line(%q, %d) = %q", s, limit, line)
		}
		if clipped := Clip(inert, limit); len(clipped) > limit || !utf8.ValidString(clipped) || (len(inert) <= limit && clipped != inert) {
			t.Errorf("Clip(%q, %d) = %q", inert, limit, clipped)
		}
	})
}

func TestMovePathMovesOnlyWholePaths(t *testing.T) {
	for in, want := range map[string]string{
		"see /p/app.":              "see /w.",
		"-I/p/app/include":         "-I/w/include",
		"file:///p/app/x:/p/app":   "file:///w/x:/w",
		"/p/app2 /p/app.old":       "/p/app2 /p/app.old",
		"/mnt/p/app /a/-b/p/app/x": "/mnt/p/app /a/-b/p/app/x",
	} {
		if got := MovePath(in, "/p/app", "/w"); got != want {
			t.Errorf("%q became %q, want %q", in, got, want)
		}
	}
}

func TestReadFollowsTheMarkAndTheLimit(t *testing.T) {
	for _, saved := range []string{"hé", "\ufeffhé", "\xff\xfeh\x00\xe9\x00", "\xfe\xff\x00h\x00\xe9"} {
		if got, err := Read(strings.NewReader(saved), 3); got != "hé" || err != nil {
			t.Errorf("%q reads as %q, error %v", saved, got, err)
		}
		if _, err := Read(strings.NewReader(saved), 2); err == nil {
			t.Errorf("%q was cut silently", saved)
		}
	}
}
