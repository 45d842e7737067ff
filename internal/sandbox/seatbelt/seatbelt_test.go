package seatbelt_test

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox/seatbelt"
	"github.com/locum/locum/internal/sandbox/view"
)

func TestWrapper(t *testing.T) {
	var v view.View
	for _, r := range []view.Rule{
		{Path: "/Users/me/store/slot/tree", Access: view.Write},
		{Path: "/Users/me/store"},
		{Path: "/Users/me/store/objects", Access: view.Read},
		{Path: "/Users/me/src", Access: view.Write},
		{Path: `/Users/me/src/old/app") (allow default`},
		{Path: "/tmp", Access: view.Read, Link: "private/tmp"},
		{Path: "/private/var/run/mDNSResponder", Access: view.Connect},
	} {
		v.Set(r)
	}
	got := strings.Join(seatbelt.Wrapper(&v), "\n") + "\n"
	if want, err := os.ReadFile("testdata/wrapper.golden"); got != string(want) {
		t.Errorf("the command line differs from testdata/wrapper.golden (%v):\n%s", err, got)
	}
}

func TestProbeDistrustsAWrapperThatDoesNotConfine(t *testing.T) {
	for program, want := range map[string]string{"env": `"write" "read"`, "true": "not enforced", "false": "exit status 1"} {
		err := seatbelt.Probe(func(*view.View) []string { return []string{program} })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v", program, err)
		}
	}
}
