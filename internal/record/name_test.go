package record_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

func TestSuggestNames(t *testing.T) {
	for task, want := range map[string][]string{
		"Fix the failing test":                       {"fix-failing-test"},
		"Add input validation to the signup handler": {"add-input-validation", "add-signup-handler"},
		"修复解析器":                                      {"修复解析器"},
		"../../etc":                                  {"etc"},
		"last":                                       {"task"},
		"?!":                                         {"task"},
		strings.Repeat("x", 50):                      {strings.Repeat("x", 20)},
	} {
		if got := record.SuggestNames(task); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", task, got, want)
		}
	}
}

func TestEverySuggestedNameIsValid(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		for _, name := range record.SuggestNames(rapid.String().Draw(t, "task")) {
			if !record.ValidName(name) {
				t.Fatalf("%q is not valid", name)
			}
		}
	})
}

func TestInvalidNames(t *testing.T) {
	for _, name := range []string{"", "last", "-x", "a b", "a/b", "..", "a.2", "Big", "\x1b[m", strings.Repeat("x", 41)} {
		if record.ValidName(name) {
			t.Errorf("%q is valid", name)
		}
	}
}
