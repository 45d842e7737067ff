package scope

import "testing"

func TestWhatAScopeAllows(t *testing.T) {
	for _, c := range []struct {
		sub, pattern, path string
		allowed            bool
	}{
		{".", "src", "src/a/b.go", true},
		{".", "./src/", "src/a.go", true},
		{".", "src", "src2/a.go", false},
		{".", "src/*", "src/a/b.go", false},
		{".", "src/**", "src/a/b.go", true},
		{".", "*.go", "src/a.go", false},
		{".", "**/*.go", "src/a.go", true},
		{".", "pkg/*/src", "pkg/a/src/b.go", true},
		{".", "app/[id]", "app/[id]/page.tsx", true},
		{".", Literal("a*"), "ab", false},
		{".", Literal("a*"), "a*/b", true},
		{".", ".", "a", true},
		{".", "/p/src", "src/a.go", true},
		{"x[1]", "*.go", "x[1]/a.go", true},
		{"sub", ".", "a.go", false},
		{"sub", "../docs", "docs/a.md", true},
	} {
		s, err := Parse("/p", c.sub, []string{c.pattern})
		if err != nil {
			t.Fatal(err)
		}
		if got := len(s.Outside([]string{c.path})) == 0; got != c.allowed {
			t.Errorf("in %s, %q allows %q: got %v", c.sub, c.pattern, c.path, got)
		}
	}
}

func TestBadScopesAreRefused(t *testing.T) {
	for _, pattern := range []string{"", "../x", "/etc", "/p2", "a/[b"} {
		if _, err := Parse("/p", ".", []string{pattern}); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
