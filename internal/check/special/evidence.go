package special

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

const (
	// maxWalked bounds the entries of the tree that are looked at for test files.
	maxWalked = 100_000
	// maxWork bounds the quick looks at places in tests. A full comparison counts as comparisonCost of them.
	maxWork        = 5_000_000
	comparisonCost = 500
)

// testedShortcuts returns the shortcuts that repeat a test's input and its expected value.
func testedShortcuts(root *os.Root, in Input, shortcuts []*shortcut) []record.SpecialCase {
	if len(shortcuts) == 0 {
		return nil
	}
	markTested(root, testFiles(root, in), shortcuts)
	shortcuts = lists.Filter(shortcuts, func(s *shortcut) bool { return s.tested })
	tested := map[*edited]map[int]bool{}
	for _, s := range shortcuts {
		if tested[s.file] == nil {
			tested[s.file] = map[int]bool{}
		}
		tested[s.file][s.line] = true
	}
	var found []record.SpecialCase
	for _, s := range shortcuts {
		if len(s.inputs) > 1 || !s.isOneOfMany(tested) {
			finding := s.file.finding(s.line)
			finding.Input = strings.Join(s.inputs, ", ")
			found = append(found, finding)
		}
	}
	return found
}

func markTested(root *os.Root, files []string, shortcuts []*shortcut) {
	byFirstInput := map[string][]*shortcut{}
	for _, s := range shortcuts {
		for _, inputs := range s.orders() {
			byFirstInput[inputs[0]] = append(byFirstInput[inputs[0]], s)
		}
	}
	bytes := 0
	work := 0
	for _, name := range files {
		content := readFile(root, name)
		bytes += len(content)
		if bytes > maxTestBytes {
			return
		}
		test := scan(name, testPart(name, content))
		for i, l := range test.literals {
			for _, s := range byFirstInput[l.value] {
				work++
				if work > maxWork {
					return
				}
				if s.tested || !test.mayHold(i, s) {
					continue
				}
				work += comparisonCost
				s.tested = slices.ContainsFunc(s.orders(), func(inputs []string) bool { return test.expects(i, inputs, s.result) })
			}
		}
	}
}

// testPart leaves out the code before the tests that a Rust source keeps inside.
func testPart(name, content string) string {
	if !strings.HasSuffix(name, ".rs") || testPath().MatchString(name) {
		return content
	}
	_, tests, _ := strings.Cut(content, "test]")
	return tests
}

var testPath = text.Pattern(`(^|[/_.-])(tests?|specs?|__tests__)[/_.-]|Tests?\.\w+$|\.bats$`)

// testFiles lists the files that hold tests, with those of the fixed tests first. Unless the runners name them all, it searches the tree.
func testFiles(root *os.Root, in Input) []string {
	var files []string
	seen := map[string]bool{}
	add := func(name string) {
		if name != "" && !seen[name] {
			seen[name] = true
			files = append(files, name)
		}
	}
	allNamed := len(in.Tests) > 0
	for _, tests := range [][]record.Test{in.Fixed, in.Tests} {
		for _, test := range tests {
			add(test.File)
			allNamed = allNamed && test.File != ""
		}
	}
	if allNamed {
		return files
	}
	walked := 0
	// A folder that cannot be read only leaves its tests out.
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		walked++
		switch {
		case walked > maxWalked:
			return fs.SkipAll
		case err != nil, entry.IsDir() && slices.Contains([]string{".git", "node_modules", "target", "vendor", ".venv", "venv"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(name, ".rs"), strings.HasSuffix(name, ".bats"), sourceName().MatchString(name) && testPath().MatchString(name):
			add(name)
		}
		return nil
	})
	return files
}

var (
	// callStart ends where the first argument of a call, or of a shell's command, begins.
	callStart = text.Pattern(`(\w\((\s|[(\[{&]|[\w.\]]+[!({]|\w+ ?[=:])*|\$\([\w./ -]+ |\brun [\w./ -]+ )$`)
	callEnd   = text.Pattern(`^[\s\]},]*\)|^\s*\n`)
	// rowStart and rowEnd enclose a row of a table of cases, which may begin with its name.
	rowStart = text.Pattern(`[(\[{]\s*((\w+: *)?§,\s*)?(\w+ ?[:=] *)?([\w\[\]]*[(\[{])*$`)
	rowEnd   = text.Pattern(`^(,\s*(\w+: *)?(§|nil))?[\s,]*[)\]}]`)
	// separator is what stands between two arguments, or two fields of a row.
	separator = text.Pattern(`^[)\]}]*(,\s*| )(\w+ ?[:=] *)?([\w!\[\]]*[(\[{])*$`)
)

// expects reports whether the literals from the given one on are these inputs, in a test that expects this result.
// They must be all the arguments of a call, or a row of a table together with that result.
func (s *source) expects(first int, inputs, result []string) bool {
	start := s.literals[first].at
	before := s.shape[max(start-80, 0):start]
	if end, ok := s.spells(first, slices.Concat(inputs, result)); ok && rowStart().MatchString(before) && rowEnd().MatchString(s.shape[end:]) {
		return true
	}
	end, ok := s.spells(first, inputs)
	if !ok || !callStart().MatchString(before) || !callEnd().MatchString(s.shape[end:]) {
		return false
	}
	// An assertion of truth often has no literal. The expected value is otherwise the one just before or after the call.
	if isTruth(result) {
		return true
	}
	earlier := s.values(max(s.offset(s.lineAt(start)-1), start-maxLine), start)
	later := s.values(end, min(s.offset(s.lineAt(end)+4), end+maxLine))
	count := len(result)
	return slices.Equal(later[:min(count, len(later))], result) || slices.Equal(earlier[max(len(earlier)-count, 0):], result)
}

// mayHold is a quick test of whether a shortcut's values are all near the given literal.
func (s *source) mayHold(first int, cut *shortcut) bool {
	near := s.literals[max(first-len(cut.result), 0):min(first+len(cut.inputs)+len(cut.result), len(s.literals))]
	has := func(value string) bool {
		return slices.ContainsFunc(near, func(l literal) bool { return l.value == value })
	}
	return has(cut.inputs[len(cut.inputs)-1]) && (isTruth(cut.result) || has(cut.result[0]))
}

// spells reports whether the literals from the given one on are a list of these values, and where that list ends.
func (s *source) spells(first int, values []string) (end int, ok bool) {
	if first+len(values) > len(s.literals) {
		return 0, false
	}
	for i, value := range values {
		l := s.literals[first+i]
		if l.value != value || (i > 0 && !separator().MatchString(s.shape[end:l.at])) {
			return 0, false
		}
		end = l.at + len(mark)
	}
	return end, true
}

// orders returns the inputs as a test may pass them. A condition can name two arguments either way round.
func (s *shortcut) orders() [][]string {
	if len(s.inputs) == 2 {
		return [][]string{s.inputs, {s.inputs[1], s.inputs[0]}}
	}
	return [][]string{s.inputs}
}
