package race

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// A compiler refuses a test that uses a name which the code lacks, and the test then says nothing.
// In other languages such a test runs and fails, which must not count against the code. This file tells those failures apart.

// sourceLimit bounds a file that is searched for names. A larger one is data, or generated.
const sourceLimit = 1 << 20

var (
	word    = text.Pattern(`[\pL_$][\pL\pN_$]*`)
	comment = text.Pattern(`(?m)(?:^|\s)(?:#|//).*$|(?s:/\*.*?\*/|""".*?""")`)
	// definition matches what gives a name to something that a test could reach. Local variables are left out.
	definition = text.Pattern(`(?m)(?:\b(?:def|class|function\*?|module|enum)\s+(?:self\.)?|\b(?:self|this|exports)\.|` +
		`^(?:export\s+)?(?:const|let|var)\s+|\battr_\w+\s+:)([\pL_$][\pL\pN_$]*)|^([\pL_$][\pL\pN_$]*)\s*(?::[^=\n]+)?=[^=]`)
	// missingName matches the ways in which runtimes and argument parsers say that they do not know a name.
	missingName = text.Pattern(`(?i)NameError|AttributeError|ImportError|ModuleNotFoundError|ReferenceError|NoMethodError|LoadError|` +
		`has no attribute|does not have the attribute|is not defined|is not a (?:function|constructor)|undefined (?:method|local variable)|` +
		`uninitialized constant|cannot find (?:module|package)|provide an export|unexpected keyword|unknown (?:keyword|flag|option|command)|` +
		`unrecognized (?:argument|option)|no such (?:option|file)|provided but not defined|command not found|no module named`)
	aboutNothing = text.Pattern(`'NoneType' object|for nil\b`)
	// pythonTest matches a function's name, after its classes and before the parameters that pytest or unittest add.
	pythonTest  = text.Pattern(`(?s)^(?:[\pL\pN_]+(?:::|\.))*(test[\pL\pN_]*)(?:$| ?[\[(])`)
	interpreted = []string{".py", ".rb", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
)

// names is what a candidate's patch says about the names that its tests can use.
type names struct {
	// known has every word in the code that it changes, and in the paths of that code.
	known map[string]bool
	// introduced has those that the same files lacked before, outside comments, and defined those of them that name something in the code.
	introduced, defined map[string]bool
	// tests has the text of its test files, by their paths.
	tests map[string]string
}

func readNames(split *edits.Split) (names, error) {
	before, after, err := readSources(split.Code)
	if err != nil {
		return names{}, err
	}
	tests := map[string]string{}
	if split.Tests != nil {
		_, tests, err = readSources(split.Tests)
	}
	return findNames(before, after, tests), err
}

// readSources returns the text of the files that p changes, by their paths, before and after.
func readSources(p *patch.Patch) (before, after map[string]string, err error) {
	before = map[string]string{}
	after = map[string]string{}
	for _, c := range p.Changes {
		if err := readImage(p, c.Old, c.Path, before); err != nil {
			return nil, nil, err
		}
		if err := readImage(p, c.New, c.Path, after); err != nil {
			return nil, nil, err
		}
	}
	return before, after, nil
}

func readImage(p *patch.Patch, image *patch.Image, name string, into map[string]string) error {
	if image == nil || image.Size > sourceLimit {
		return nil
	}
	file, err := p.Open(image)
	if err != nil {
		return err
	}
	defer file.Close()
	into[name], err = text.Read(file, sourceLimit)
	return err
}

// findNames takes the text of the changed code before and after, and that of the tests, each by path.
func findNames(before, after, tests map[string]string) names {
	n := names{known: wordsOf(after), introduced: map[string]bool{}, defined: map[string]bool{}, tests: tests}
	old := wordsOf(before)
	for name := range wordsOf(withoutComments(after)) {
		if !old[name] {
			n.introduced[name] = true
		}
	}
	for _, source := range after {
		for _, match := range definition().FindAllStringSubmatch(source, -1) {
			if name := match[1] + match[2]; n.introduced[name] {
				n.defined[name] = true
			}
		}
	}
	return n
}

func withoutComments(files map[string]string) map[string]string {
	code := map[string]string{}
	for name, source := range files {
		code[name] = comment().ReplaceAllString(source, "")
	}
	return code
}

func wordsOf(files map[string]string) map[string]bool {
	words := map[string]bool{}
	for name, source := range files {
		for _, w := range word().FindAllString(name+"\n"+source, -1) {
			words[w] = true
		}
	}
	return words
}

// neededBy reports whether a test of n's, which failed on other's code, depends on a name that only n has.
func (n names) neededBy(test record.Test, other names) bool {
	usesOwn := func(source string, own map[string]bool) bool {
		return slices.ContainsFunc(word().FindAllString(source, -1), func(w string) bool { return own[w] && !other.known[w] })
	}
	if test.Cause != nil {
		for line := range strings.Lines(test.Cause.Message) {
			// The complaint's own words are taken out, since they may be in the author's code too.
			rest := missingName().ReplaceAllString(line, " ")
			// Code that returns nothing lacks no name, although the test's next step complains as if it did.
			if rest != line && !aboutNothing().MatchString(line) && usesOwn(rest, n.introduced) {
				return true
			}
		}
	}
	return usesOwn(n.bodyOf(test), n.defined)
}

// bodyOf returns the lines of an interpreted test, without the one that names it. It returns "" if they cannot be found.
func (n names) bodyOf(test record.Test) string {
	title := titleOf(test.Name)
	for _, name := range slices.Sorted(maps.Keys(n.tests)) {
		if title == "" || !slices.Contains(interpreted, path.Ext(name)) || (test.File != "" && test.File != name) {
			continue
		}
		lines := strings.Split(n.tests[name], "\n")
		if first := slices.IndexFunc(lines, func(line string) bool { return namesTest(line, title) }); first >= 0 {
			_, rest, _ := strings.Cut(lines[first], title)
			return rest + "\n" + indentedUnder(lines[first], lines[first+1:])
		}
	}
	return ""
}

// titleOf returns a test's name as its source has it: without its groups, its class or its parameters.
func titleOf(name string) string {
	if match := pythonTest().FindStringSubmatch(name); match != nil {
		return match[1]
	}
	const separator = " > "
	if i := strings.LastIndex(name, separator); i >= 0 {
		return name[i+len(separator):]
	}
	return name
}

// namesTest reports whether a line has the title as a function's name, or as a whole string.
func namesTest(line, title string) bool {
	forms := []string{"def " + title + "(", `"` + title + `"`, "'" + title + "'", "`" + title + "`"}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(line, form) })
}

// indentedUnder joins the lines up to the first that is indented no deeper than heading.
func indentedUnder(heading string, lines []string) string {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	end := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" && depth(line) <= depth(heading) })
	if end >= 0 {
		lines = lines[:end]
	}
	return strings.Join(lines, "\n")
}

// isSubtest reports whether the test id is a part of the test parent.
func isSubtest(id, parent string) bool {
	return strings.HasPrefix(id, parent+"/") || strings.HasPrefix(id, parent+" > ")
}
