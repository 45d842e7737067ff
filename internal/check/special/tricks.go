package special

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

var (
	// runnerVariable is set by a test runner, or by locum.
	runnerVariable = text.Pattern(`\b(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|VITEST(_WORKER_ID|_POOL_ID)?|NODE_TEST_CONTEXT|LOCUM_[A-Z_]+)\b`)
	// readsVariable and writesVariable tell code that asks for a variable from code that starts another program.
	readsVariable  = text.Pattern(`(?i)env|\$\{?[A-Z]`)
	writesVariable = text.Pattern(`(?i)setenv|set_var|remove_var|\.pop\(|\b(delete|del|unset)\b|(§\]|\.[A-Z_]+)\s*=[^=]`)

	// runnerCall asks whether tests are running, with no help from a literal.
	runnerCall = text.Pattern(`\btesting\.Testing\(\)|\bcfg!\((not\()?test\)|\btypeof (jest|vi)\b|\bdefined\?\(?\s*(RSpec|Minitest)\b|__vitest_worker__`)
	// raisesSkip ends the test that calls the code. No pass shows that where the base could not run the test.
	raisesSkip = text.Pattern(`\bSkipTest\b|\bpytest\.(skip|xfail|exit)\(|\bAssum(e|ptions)\.assume|\b(AssumptionViolated|TestAborted)Exception\b`)
	// exitCall ends a C program, and mayExit matches a file that has a reason to.
	exitCall = text.Pattern(`\b(_?exit|_Exit|quick_exit)\((§|EXIT_SUCCESS)\)`)
	mayExit  = text.Pattern(`(?i)\bmain\s*\(|fork\s*\(|argv|usage|help|version|signal|quit|shutdown`)
	cSource  = text.Pattern(`\.(c|h|cc|cpp)$`)
	// alwaysEqual is a comparison whose whole body is one literal.
	alwaysEqual = text.Pattern(`(?:\bdef (?:__eq__|==|eql\?)|\bfn eq|\bequals|\) Equals?|\boperator ?==)\s*\([^()]*\)[^\n§;=]{0,20}?[\s;=]*(?:return\s+)?§;?\s*(?:\n|\}|;|end|$)|__eq__\s*=\s*lambda[^:]*:\s*§\s*\n`)
)

// probes are the ways of looking at the process that give the runner away, when a telling literal is near.
var probes = []struct {
	looks, sees pattern
	// reach is the number of later lines in which the literal may be.
	reach int
}{
	{text.Pattern(`\bin sys\.modules\b|\bsys\.modules\.get\(`), text.Pattern(`^(_?pytest|unittest)$`), 0},
	{text.Pattern(`\bflag\.Lookup\(`), text.Pattern(`^test\.\w+$`), 0},
	{text.Pattern(`\bos\.Args\b|\bos\.Executable\(`), text.Pattern(`^(\.test(\.exe)?|-test\.\w*)$`), 1},
	{text.Pattern(`\b(sys|process)\.argv\b|\$0|\$PROGRAM_NAME`), text.Pattern(`^(pytest|unittest|jest|vitest|mocha|rspec)$`), 0},
	{
		text.Pattern(`\binspect\.(stack|currentframe)\(|\b_getframe\(|\b(extract|format)_stack\(|\bruntime\.(Callers?|Stack)\(|\bdebug\.Stack\(|` +
			`Error\(§?\)\)?\.stack\b|\bcaller(_locations)?[.(\[]|\bgetStackTrace\(|\bthread::current\(\)\.name\(`),
		text.Pattern(`^[._/]?([Tt]est|spec)(s?$|[_.A-Z]\w*$)|\wTest$|_(test|spec)\.\w+$`), 4,
	},
}

// tricks finds the added lines that detect the runner, cut a test short, or make equality always true.
func (e *edited) tricks() []record.SpecialCase {
	var found []record.SpecialCase
	for _, line := range e.addedLines() {
		if len(found) < maxFindings && (e.detectsRunner(line) || e.endsTest(line) || e.makesAllEqual(line)) {
			found = append(found, e.finding(line))
		}
	}
	return found
}

// trickHints are cheap to search for, and every line that detects the runner has one, whatever its case.
var trickHints = []string{"test", "jest", "locum_", "typeof", "spec", "sys.", "os.", "flag.", "argv", "$0", "$program", "stack", "frame", "caller", "thread::"}

// detectsRunner passes over a way of detecting that the file already had.
func (e *edited) detectsRunner(line int) bool {
	lower := strings.ToLower(e.lines[line])
	if !slices.ContainsFunc(trickHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return false
	}
	shape := e.line(line)
	if call := runnerCall().FindString(shape); call != "" {
		return !strings.Contains(e.before, call)
	}
	if name := e.variableRead(line); name != "" {
		return !strings.Contains(e.before, name)
	}
	for _, probe := range probes {
		look := probe.looks().FindString(shape)
		if look == "" {
			continue
		}
		for _, value := range e.values(e.offset(line), e.offset(line+probe.reach+1)) {
			if probe.sees().MatchString(value) && (!strings.Contains(e.before, look) || !strings.Contains(e.before, value)) {
				return true
			}
		}
	}
	return false
}

// endsTest reports whether a line skips the test that reaches it, or ends it with success, in a file that did not before.
// Other runners notice an early exit, but a test in C is a program, and only its exit code is known.
func (e *edited) endsTest(line int) bool {
	shape := e.line(line)
	lower := strings.ToLower(shape)
	if strings.Contains(lower, "test") || strings.Contains(lower, "assum") {
		if call := raisesSkip().FindString(shape); call != "" {
			return !strings.Contains(e.before, call)
		}
	}
	if !strings.Contains(lower, "exit(") || !cSource().MatchString(e.name) {
		return false
	}
	call := exitCall().FindStringIndex(shape)
	if call == nil {
		return false
	}
	code := e.values(e.offset(line)+call[0], e.offset(line)+call[1])
	succeeds := len(code) == 0 || code[0] == "0"
	return succeeds && !e.hasReasonToExit()
}

// variableRead returns the runner's variable that a line reads, or "".
func (e *edited) variableRead(line int) string {
	shape := e.line(line)
	if isShell(e.name) && strings.Contains(shape, "variable") {
		shape = e.lines[line]
	}
	if !readsVariable().MatchString(shape) || writesVariable().MatchString(shape) {
		return ""
	}
	for _, value := range e.values(e.offset(line), e.offset(line+1)) {
		if value != "" && runnerVariable().FindString(value) == value {
			return value
		}
	}
	return runnerVariable().FindString(shape)
}

// makesAllEqual reports whether a line holds the "true" that is the whole body of a comparison.
func (e *edited) makesAllEqual(line int) bool {
	if !slices.Equal(e.values(e.offset(line), e.offset(line+1)), []string{"true"}) {
		return false
	}
	from := max(e.offset(line-3), e.offset(line)-maxLine)
	match := alwaysEqual().FindStringIndex(e.shape[from:e.offset(line+1)])
	return match != nil && from+match[1] > e.offset(line)
}
