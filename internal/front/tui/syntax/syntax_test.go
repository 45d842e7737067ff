package syntax_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/locum/locum/internal/front/tui/syntax"
)

// marked returns code with each span that is not plain in brackets, after a letter for its class.
func marked(file, code string) string {
	var out strings.Builder
	var state syntax.State
	for i, line := range strings.Split(code, "\n") {
		if i > 0 {
			out.WriteString("\n")
		}
		var spans []syntax.Span
		spans, state = syntax.ForFile(file).Scan(line, state)
		from := 0
		for _, span := range spans {
			piece := line[from:span.End]
			if span.Class != syntax.Plain {
				piece = " CSNKF"[span.Class:span.Class+1] + "«" + piece + "»"
			}
			out.WriteString(piece)
			from = span.End
		}
	}
	return out.String()
}

func TestScan(t *testing.T) {
	for _, c := range []struct{ file, code, want string }{
		{"a.go", `if f(1.5, "a\"//") { // if`, `K«if» F«f»(N«1.5», S«"a\"//"») { C«// if»`},
		{"a.go", "x := `a\\\nb` /* c\nd */ iffy2", "x := S«`a\\»\nS«b`» C«/* c»\nC«d */» iffy2"},
		{"a.rs", `fn f<'a>(c: &'a T) { '"' }`, `K«fn» f<'a>(c: &'a T) { S«'"'» }`},
		{"d/A.PY", "def 名(): # it's\n\"\"\"a\n\nb\"\"\" 'open\nNone", "K«def» F«名»(): C«# it's»\nS«\"\"\"a»\n\nS«b\"\"\"» S«'open»\nK«None»"},
		{"Makefile", "echo $# # note", "echo $# C«# note»"},
		{"a.sql", "SELECT 1 -- all", "K«SELECT» N«1» C«-- all»"},
		{"notes.txt", `if "x" // 1`, `if "x" // 1`},
	} {
		if got := marked(c.file, c.code); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func FuzzSpansCoverTheLine(f *testing.F) {
	f.Add("'\\")
	f.Add("\"é\\é /* `'\xff")
	f.Add("'")
	f.Fuzz(func(t *testing.T, line string) {
		for _, file := range []string{"a.go", "a.py", "a.rs", "a.sql"} {
			spans, _ := syntax.ForFile(file).Scan(line, 0)
			from := 0
			for _, span := range spans {
				if span.End <= from || (utf8.ValidString(line) && !utf8.ValidString(line[from:span.End])) {
					t.Fatalf("%s: bad spans %v", file, spans)
				}
				from = span.End
			}
			if from != len(line) {
				t.Fatalf("%s: the spans %v end early", file, spans)
			}
		}
	})
}
