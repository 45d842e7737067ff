package scope

import (
	"slices"
	"testing"
)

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
		{".", "!**/*_test.go", "a/b_test.go", false},
		{".", "!**/*_test.go", "a/b.go", true},
		{".", "!/p/src", "src/a.go", false},
		{"sub", "!tests", "sub/tests/a.py", false},
		{"sub", "!tests", "tests/a.py", true},
		{"sub", "!../docs", "docs/a.md", false},
		{".", Literal("!a"), "!a", true},
		{".", Literal("!a"), "b", false},
		{".", "./!a", "b", false},
		{".", "/p/!a/[id]", "!a/[id]/b", true},
		{".", "!!a", "!a", false},
		{"!sub", ".", "!sub/a", true},
		{"!sub", ".", "a", false},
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
	for _, pattern := range []string{"", "../x", "/etc", "/p2", "a/[b", "!", "!../x", "!/etc", "![b"} {
		if _, err := Parse("/p", ".", []string{pattern}); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}

func TestAnExclusionWinsInAnyOrder(t *testing.T) {
	for _, s := range []Scope{{"src", "!src/gen"}, {"!src/gen", "src"}} {
		if got := s.Outside([]string{"a", "src/a", "src/gen/a"}); !slices.Equal(got, []string{"a", "src/gen/a"}) {
			t.Errorf("%v leaves out %v", s, got)
		}
	}
}

func TestAnExclusionIsNeverBeyondALimit(t *testing.T) {
	if got := (Scope{"docs"}).Beyond(Scope{"!src", "lib"}); !slices.Equal(got, []string{"lib"}) {
		t.Errorf("got %v, want only lib", got)
	}
	if got := (Scope{"!docs"}).Beyond(Scope{"src"}); len(got) > 0 {
		t.Errorf("a limit that only excludes docs refuses %v", got)
	}
}

func TestAPartKeepsTheExclusionsOfTheWhole(t *testing.T) {
	for want, part := range map[string]Scope{
		"src (except src/gen)":        nil,
		"src/a (except src/gen)":      {"src/a"},
		"src (except src/b, src/gen)": {"!src/b"},
	} {
		if got := part.Under(Scope{"src", "!src/gen"}).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
