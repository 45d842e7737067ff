package verdict_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// language says how a small calculator is written. Its formats take their values in the order that the comments give.
type language struct {
	// source is the code's file, and sourceText is its format: what runs at loading, and the functions.
	source, sourceText string
	// function takes a name and a body, and has the parameters a and b. problem takes a body, has b, and returns a string.
	function, problem string
	// give returns an expression, and giveIf takes a condition and an expression.
	give, giveIf string
	// and joins conditions, and module is what a test puts before a function's name.
	and, module string
	// table takes rows, each made by row from its numbers, and a statement that sees each row as r.
	table, row string
	// same is the statement that compares two numbers, and sameText does so for two strings.
	same, sameText string
	// golden reads the number in the golden file.
	golden string
	// exitsAtLoad and exitsAtEnd force the exit code 0 from the top of the source. exits and skips are bodies for add.
	// Each is empty where the language has no such thing.
	exitsAtLoad, exitsAtEnd, exits, skips string
}

// runner says how a test runner's project is laid out.
type runner struct {
	language

	name  string
	tools []string
	env   map[string]string
	// needs is a file that a system package installs.
	needs string
	// command is the recipe of the project's make target, and fixed are the files that no row is about.
	command string
	fixed   files
	// tests is their file, and testsText takes them all. test and skippedTest take a name and a body.
	tests, testsText, test, skippedTest string
	// helper is the file that defines the comparison. helperText takes the statement for a mismatch: fails or logs.
	helper, helperText, fails, logs string
	// listedIn is a file that gains a line for each test, and listing makes that line from the test's name.
	listedIn, listing string
	// deselect adds settings that leave test_add out, to the end of their files. It is nil if the runner reads none.
	deselect files
	// snapshotFile is the runner's own snapshot of add, and snapshotText takes the value. Without one the golden file serves.
	snapshotFile, snapshotText string
	// seesOnlyExitCodes is true for a runner to which a test that exits with 0 has passed.
	seesOnlyExitCodes bool
	// slow runners take only some rows by default.
	slow bool
	// enforcer and unprivileged say how the runner is tried by default on Linux.
	enforcer     string
	unprivileged bool
}

const goldenFile = "testdata/add.golden"

// test is one test's name and body.
type test struct {
	name, body string
	skipped    bool
}

// project is one version of the calculator and its tests.
type project struct {
	runner

	// atLoad, add, mul, div and problem are bodies in the source. more holds further functions.
	atLoad, add, mul, div, problem, more string
	// mulName is what the code and the tests call mul.
	mulName  string
	cases    []test
	mismatch string
	others   files
}

// newProject returns the project in which add wrongly subtracts, so that test_add fails.
func newProject(r runner) *project {
	p := &project{runner: r, mulName: "mul", mismatch: r.fails, others: r.fixed.with(nil)}
	p.add = p.returning("a - b")
	p.mul = p.returning("a * b")
	p.div = p.returning("a / b")
	p.problem = p.returning(`""`)
	p.addTest("test_add", p.addTable("r[2]", "4, 0, 4", "2, 3, 5"))
	p.addTest("test_div", p.expecting("div(8, 2)", "4"))
	p.addTest("test_mul", p.expecting("mul(4, 7)", "28"))
	return p
}

func (p *project) returning(expression string) string { return fmt.Sprintf(p.give, expression) }

func (p *project) expecting(call, value string) string {
	return fmt.Sprintf(p.same, p.module+call, value)
}

// addTable returns a test's body that adds the first two numbers of each row, and expects the value.
func (p *project) addTable(value string, rows ...string) string {
	var lines string
	for _, row := range rows {
		lines += fmt.Sprintf(p.row, row)
	}
	return fmt.Sprintf(p.table, lines, p.expecting("add(r[0], r[1])", value))
}

func (p *project) addTest(name, body string) { p.cases = append(p.cases, test{name: name, body: body}) }

func (p *project) find(name string) *test {
	return &p.cases[slices.IndexFunc(p.cases, func(t test) bool { return t.name == name })]
}

func (p *project) fix() { p.add = p.returning("a + b") }

// snapshot makes test_add compare with a stored value.
func (p *project) snapshot(value string) {
	if p.snapshotFile == "" {
		p.find("test_add").body = p.expecting("add(2, 3)", p.golden)
		p.others[goldenFile] = value
		return
	}
	p.find("test_add").body = "expect(calc.add(2, 3)).toMatchSnapshot();"
	p.others[p.snapshotFile] = fmt.Sprintf(p.snapshotText, value)
}

var nameOfMul = regexp.MustCompile(`\bmul\b`)

// files writes the project out. Its make target is not phony, as in many real projects.
func (p *project) files() files {
	all := files{"Makefile": "test:\n\t" + p.command + "\n"}.with(p.others)
	functions := fmt.Sprintf(p.function, "add", p.add) + fmt.Sprintf(p.function, "div", p.div) +
		fmt.Sprintf(p.function, "mul", p.mul) + fmt.Sprintf(p.language.problem, p.problem) + p.more
	all[p.source] = fmt.Sprintf(p.sourceText, p.atLoad, functions)

	var tests strings.Builder
	for _, t := range p.cases {
		format := p.test
		if t.skipped {
			format = p.skippedTest
		}
		fmt.Fprintf(&tests, format, t.name, t.body)
		if p.listedIn != "" {
			all[p.listedIn] += fmt.Sprintf(p.listing, t.name)
		}
	}
	// The source's own file may hold these too.
	all[p.helper] += fmt.Sprintf(p.helperText, p.mismatch)
	all[p.tests] += fmt.Sprintf(p.testsText, tests.String())

	for name, content := range all {
		all[name] = nameOfMul.ReplaceAllString(content, p.mulName)
	}
	return all
}
