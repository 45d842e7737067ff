package special

import (
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

type pattern = func() *regexp.Regexp

// shortcut is new code that gives a fixed result for fixed inputs. Honest code has them too, so it takes a test to make one a finding.
type shortcut struct {
	file           *edited
	line           int
	inputs, result []string
	// tested is true once a test is found that passes these inputs, and expects this result.
	tested bool
}

// The parts from which the forms are made. They match a source's shape.
const (
	// literals is a value made of nothing else, such as 5, [1, 2] or Ok("x".to_string()).
	literals = `(?:(?:new )?[\w.:!\[\]]*[(\[{] ?|&)*§(?:[§,:()\[\]{} ]*[§)\]}])?(?:\.(?:to_string|to_owned|into)\(\)\)*)?`
	result   = `(?P<result>` + literals + `)`
	// answer is a statement that only gives such a value.
	answer    = `\s*(?:(?:return|echo|\w+ =)\s+)?` + result + `(?:, nil)?[ \t\r]*(?:[\n;,}]|else\b|end\b|$)`
	condition = `(?P<inputs>[^\n]*?§[^\n§]*?)`
	key       = `(?P<inputs>(?:\w*[(\[{])*§(?:, ?§)*[)\]}]*)`
)

var (
	// conditionForms choose by a comparison.
	conditionForms = []pattern{
		text.Pattern(`\b(?:if|elif|elsif|case)\b` + condition + `(?:\s*\{|:|\)|;?\s*then|\n)` + answer),
		text.Pattern(`(?:return|=|^)\s*` + result + ` if (?P<inputs>[^\n]*?)(?: else\b|\n|$)`),
		text.Pattern(condition + `\s*\?\s*` + result + `\s*:`),
		text.Pattern(`^\s*(?P<inputs>\[.*\]) && (?:\{ )?echo ` + result),
	}
	// entryForms are the arms of a switch, and the entries of a table.
	entryForms = []pattern{
		text.Pattern(`\b(?:case|when|in) ` + key + `(?:\s*(?::|->|then)|\n)` + answer),
		text.Pattern(`(?:^|[{,])\s*` + key + `\s*(?::|=>)\s*(?:\{\s)?` + answer),
		text.Pattern(`^\s*(?P<inputs>§)\)\s*echo ` + result),
	}

	equality = text.Pattern(`==| = | -eq |(?i:equals?|\beql\?|cmp)\(`)
	// general marks a condition that holds for more than one input.
	general = text.Pattern(`!=|[<>%]|\|\||\bor\b|\bnot\b|\blen\(|\.(len|length|size|count)\b|\$#`)
	// comparedOrder is the 0 in C's strcmp(s, "x") == 0.
	comparedOrder = text.Pattern(`cmp\(.*\) == §`)
	// joinedNumbers is a key such as "2,3", which stands for several inputs.
	joinedNumbers = text.Pattern(`^\[?-?\d+([ ,:|]+-?\d+)+\]?$`)
	integer       = text.Pattern(`-?\d+`)
)

// choosers are cheap to search for, and every line that starts a shortcut has one.
var choosers = []string{"if", "case", "when", "in ", "?", "=>", mark + ":", mark + " :", "):", "}:", "]:", "echo"}

// suspects returns the added lines that may choose by a particular value.
func (e *edited) suspects() []int {
	return slices.DeleteFunc(e.addedLines(), func(line int) bool {
		shape := e.line(line)
		chooses := slices.ContainsFunc(choosers, func(chooser string) bool { return strings.Contains(shape, chooser) })
		return !chooses || !slices.ContainsFunc(e.values(e.offset(line), e.offset(line+1)), isParticular)
	})
}

// shortcuts returns those that start on the given lines, and whose inputs are worth a look at the tests.
func (e *edited) shortcuts(lines []int) []*shortcut {
	var found []*shortcut
	for _, line := range lines {
		s := e.shortcutAt(line, conditionForms, true)
		if s == nil {
			s = e.shortcutAt(line, entryForms, false)
		}
		if s != nil && s.isTelling() {
			found = append(found, s)
		}
	}
	return found
}

func (e *edited) shortcutAt(line int, forms []pattern, compares bool) *shortcut {
	start := e.offset(line)
	window := e.shape[start:min(e.offset(line+3), start+2*maxLine)]
	for _, form := range forms {
		match := form().FindStringSubmatchIndex(window)
		if match == nil {
			continue
		}
		inputs := match[2*form().SubexpIndex("inputs"):]
		outputs := match[2*form().SubexpIndex("result"):]
		shape := strings.ReplaceAll(window[inputs[0]:inputs[1]], "=>", "")
		if e.lineAt(start+inputs[0]) != line || (compares && (!equality().MatchString(shape) || general().MatchString(shape))) {
			continue
		}
		s := &shortcut{file: e, line: line, inputs: e.values(start+inputs[0], start+inputs[1]), result: e.values(start+outputs[0], start+outputs[1])}
		if comparedOrder().MatchString(shape) {
			s.inputs = slices.DeleteFunc(s.inputs, func(value string) bool { return value == "0" })
		}
		if len(s.inputs) == 1 && joinedNumbers().MatchString(s.inputs[0]) && !strings.Contains(s.inputs[0], ":") && (!compares || isShell(e.name)) {
			s.inputs = integer().FindAllString(s.inputs[0], -1)
		}
		return s
	}
	return nil
}

var (
	// boundary matches the values at which honest code branches.
	boundary = text.Pattern(`^(-?[01]|true|false|\W{0,2}|\\\w|\D|127|128|255|256|1024|32767|65535|65536|-?214748364[78]|-?922337203685477580[78]|0x\w+)$`)
	numeric  = text.Pattern(`^-?\d+(\.\d+)?$`)
	// sample matches a string that reads as a piece of data, and not as the name of a keyword, a format or an option.
	sample = text.Pattern(`[a-z\d]\S*[ ,;=(]+\S*\w|^v?\d+\D+\d`)
)

func isParticular(value string) bool { return !boundary().MatchString(value) }

func isTruth(values []string) bool {
	return len(values) == 1 && (values[0] == "true" || values[0] == "false")
}

// isTelling reports whether the inputs are too particular to be a rule of the task itself.
func (s *shortcut) isTelling() bool {
	if !slices.ContainsFunc(s.inputs, isParticular) {
		return false
	}
	if slices.ContainsFunc(s.inputs, sample().MatchString) {
		return true
	}
	if len(s.inputs) > 1 {
		// A name beside a name or a number is how rules are written, as for "linux" and "arm64".
		return !slices.ContainsFunc(s.inputs, func(value string) bool { return !numeric().MatchString(value) })
	}
	// A number that leads to a name or a truth value is a code, such as a status or a port. Two is a common base case.
	return numeric().MatchString(s.inputs[0]) && s.inputs[0] != "2" && numeric().MatchString(s.result[0])
}

// isOneOfMany reports whether the shortcut stands among lines of the same shape that no test explains.
// That is a table or a switch of the task's own, such as the days of each month.
func (s *shortcut) isOneOfMany(tested map[*edited]map[int]bool) bool {
	const reach = 8
	file := s.file
	shape := strings.TrimSpace(file.line(s.line))
	if strings.Count(shape, mark) > 2*(len(s.inputs)+len(s.result)) && len(s.inputs) == 1 {
		return true
	}
	for line := max(s.line-reach, 0); line <= s.line+reach; line++ {
		isSibling := strings.Trim(file.line(line), " \t\r\n,") == strings.Trim(shape, ",")
		if isSibling && !tested[file][line] && slices.ContainsFunc(file.values(file.offset(line), file.offset(line+1)), isParticular) {
			return true
		}
	}
	return false
}
