package edits_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/record"
)

// Splitting what is left after the code finds no more code, and ends at the same tree as the whole patch.
func TestCodeAndThenTestEditsRebuildThePatch(t *testing.T) {
	t.Parallel()
	templates := files{
		"calc.py":           "x = CODE\n",
		"tests/test_a.py":   "assert x == TEST\n",
		"testdata/a.golden": "TEST",
		"conftest.py":       "TEST",
		"src/lib.rs":        "fn f() { CODE }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { TEST }\n}\nfn g() { CODE }\n",
		"Makefile":          "app:\n\tcc CODE\ntest: app\n\t./app TEST\n",
		"pyproject.toml":    "[tool.pytest]\na = TEST\n[project]\nb = CODE\n",
		"package.json":      `{"jest": {"a": TEST}, "version": CODE}`,
	}
	for seed := range 40 {
		var base, patched files
		rapid.Custom(func(r *rapid.T) bool {
			base = files{}
			patched = files{}
			for _, name := range slices.Sorted(maps.Keys(templates)) {
				template := templates[name]
				if rapid.Bool().Draw(r, "crlf") {
					template = "\uFEFF" + strings.ReplaceAll(template, "\n", "\r\n")
				}
				isMixed := strings.Contains(template, "CODE") && strings.Contains(template, "TEST")
				for _, side := range []files{base, patched} {
					value := rapid.SampledFrom([]string{"1", "2"})
					if isMixed || rapid.Bool().Draw(r, "exists") {
						side[name] = strings.NewReplacer("CODE", value.Draw(r, "code"), "TEST", value.Draw(r, "test")).Replace(template)
					}
				}
			}
			return true
		}).Example(seed)

		first := separate(t, base, between(base, patched), "make test")
		withCode := base.with(changesOf(t, first.Code))
		rest := separate(t, withCode, between(withCode, patched), "make test")
		if code := changesOf(t, rest.Code); len(code) > 0 {
			t.Errorf("seed %d: code is left over: %q", seed, code)
		}
		if got := withCode.with(changesOf(t, rest.Tests)); !maps.Equal(got, patched) || !slices.Equal(rest.Paths, first.Paths) {
			t.Errorf("seed %d: got %q from %q, want %q from %q", seed, got, rest.Paths, patched, first.Paths)
		}
		withTests := base.with(changesOf(t, first.Tests))
		if left := separate(t, withTests, between(withTests, patched), "make test").Paths; left != nil {
			t.Errorf("seed %d: test edits are left over in %q", seed, left)
		}
	}
}

// between returns the changes that lead from one tree to another.
func between(from, to files) files {
	changes := files{}
	for name := range from {
		changes[name] = gone
	}
	maps.Copy(changes, to)
	return changes
}

// BenchmarkSeparate shows that the time for each file does not grow with the patch.
func BenchmarkSeparate(b *testing.B) {
	for _, shape := range []string{"code", "tests"} {
		for _, size := range []int{500, 5000} {
			b.Run(fmt.Sprint(shape, size), func(b *testing.B) {
				base := files{}
				changes := files{}
				var vanished, appeared []record.Test
				for i := range size {
					name := fmt.Sprintf("pkg/m%d.py", i)
					if shape == "tests" && i%2 == 0 {
						name = fmt.Sprintf("pkg/test_m%d.py", i)
					}
					base[name] = fmt.Sprintf("def test_old%d():\n    assert f(%d)\n", i, i)
					changes[name] = strings.Replace(base[name], "old", "new", 1)
					vanished = append(vanished, record.Test{Name: fmt.Sprint("test_old", i), File: name})
					appeared = append(appeared, record.Test{Name: fmt.Sprint("test_new", i), File: name})
				}
				in := prepare(b, base, changes, "")
				for b.Loop() {
					split, err := edits.Separate(context.Background(), in)
					must(b, err)
					split.Renames(vanished, appeared)
				}
			})
		}
	}
}
