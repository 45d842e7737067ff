package guard

import (
	"net/netip"
	"strings"
	"testing"
)

func TestParseAddress(t *testing.T) {
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	for raw, want := range map[string]address{
		"\x02\x00\x1f\x90\x7f\x00\x00\x01" + zeros(8):      {internet: netip.MustParseAddrPort("127.0.0.1:8080")},
		"\x0a\x00\x00\x50" + zeros(19) + "\x01" + zeros(4): {internet: netip.MustParseAddrPort("[::1]:80")},
		"\x01\x00/run/a.sock\x00junk":                      {path: "/run/a.sock"},
		"\x01\x00a":                                        {path: "a"},
		"\x01\x00\x00name\x00":                             {abstract: "@name@"},
		"\x01\x00":                                         {},
		"\x02\x00\x1f\x90\x7f":                             {},
		"\x10\x00" + zeros(10):                             {},
	} {
		if got := parseAddress([]byte(raw)); got != want {
			t.Errorf("%q: got %+v, want %+v", raw, got, want)
		}
	}
}

// FuzzParseAddress shows that no bytes from a command can crash its keeper, or name two places.
func FuzzParseAddress(f *testing.F) {
	f.Add([]byte("\x02\x00\x1f\x90\x7f\x00\x00\x01"))
	f.Add([]byte("\x01\x00\x00name"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		got := parseAddress(raw)
		if got != (address{internet: got.internet}) && got != (address{path: got.path}) && got != (address{abstract: got.abstract}) {
			t.Errorf("got %+v", got)
		}
	})
}
