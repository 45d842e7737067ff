package hosts

import "testing"

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, url string
		want         bool
	}{
		{"Example.test", "https://example.test./x", true},
		{"example.test", "http://example.test:8080", true},
		{"example.test:443", "http://example.test", false},
		{"example.test", "https://api.example.test", false},
		{"example.test", "https://example.test@other.test", false},
		{"*.example.test", "https://a.b.example.test", true},
		{"*.example.test", "https://example.test", false},
		{"*.example.test", "https://badexample.test", false},
		{"*.1", "http://127.0.0.1:81", false},
		{"localhost:5432", "http://[::1]:5432", true},
		{"localhost:5432", "http://127.0.0.1:5433", false},
	} {
		pattern, err := Parse(c.pattern)
		server, ok := OfURL(c.url)
		if err != nil || !ok || pattern.Covers(server) != c.want {
			t.Errorf("%s covers %s: want %v (%v, %v)", c.pattern, c.url, c.want, err, ok)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "*", "localhost", "::1", "a.test:0", "a.test:70000", "a.test:x", "https://a.test", "a b", "a..test", "-a.test", "a.*.test"} {
		if h, err := Parse(text); err == nil {
			t.Errorf("%q was read as %+v", text, h)
		}
	}
}

// A refused host is shown to the user as a flag's value, so that value must allow it.
func FuzzAHostsNameAllowsIt(f *testing.F) {
	for _, seed := range []string{"a.test:443", "[::1]:80", "A.test.:22", "[2001:db8::1]:443"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		h, err := Parse(text)
		if err != nil || !h.IsOne() {
			return
		}
		if again, err := Parse(h.String()); err != nil || !again.Covers(h) {
			t.Errorf("%q is shown as %q, which is read as %+v (%v)", text, h, again, err)
		}
	})
}
