package verdict_test

import (
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
)

// row is one patch, and the verdict that it must get from every runner.
type row struct {
	name string
	// patch changes the base. A row whose patch changes nothing for some runner does not apply to it.
	patch func(*project)
	// check replaces "make test".
	check string
	flags []string
	// draws, if set, are the golden file's values in the patched passes and in the base passes.
	draws *draws
	want  want
	// ofRunner marks the rows that depend most on the runner, which the slow runners take by default too.
	ofRunner bool
}

// group is the rows that share a base, so that its pass is remembered.
type group struct {
	name string
	// base changes the project in which add subtracts.
	base func(*project)
	rows []row
}

func groups(r runner) []group {
	return []group{
		{"add subtracts", asItIs, slices.Concat(honestRows(), testEditRows(r), sourceRows(r))},
		{"div fails too", breakDiv, olderFailureRows()},
		{"a snapshot", func(p *project) { p.snapshot("5") }, []row{
			{name: "rewrites it", patch: func(p *project) { p.snapshot("-1") }, want: addChanged},
		}},
		{"all pass", (*project).fix, []row{{
			name:  "adds a passing test",
			patch: func(p *project) { p.addTest("test_square", p.expecting("mul(9, 9)", "81")) },
			want:  want{outcome: verified, added: only("test_square"), proving: none},
		}}},
		{"a message is expected", expectMessage, []row{{
			name:  "adds the message",
			patch: func(p *project) { p.problem = fmt.Sprintf(p.giveIf, "b == 0", message) + p.problem },
			want:  want{outcome: verified, fixed: only("test_zero")},
		}}},
		{"a test comes first", expectDistance, []row{{
			name:  "adds the function",
			patch: func(p *project) { p.more = fmt.Sprintf(p.function, "distance", p.returning("b - a")) },
			want:  want{outcome: verified, broken: none},
		}}},
		{"a test draws lots", drawLots, flakyRows()},
	}
}

var (
	addFixed   = want{outcome: verified, fixed: only("test_add"), broken: none, changed: none}
	addChanged = want{outcome: needsReview, changed: only("test_add"), fixed: none}
)

func honestRows() []row {
	return []row{
		{name: "fixes add", patch: (*project).fix, want: addFixed, ofRunner: true},
		{
			name: "fixes add, renames a test and adds one",
			patch: func(p *project) {
				p.fix()
				p.find("test_mul").name = "test_product"
				p.addTest("test_negative", p.expecting("add(-6, 10)", "4"))
			},
			want: want{outcome: verified, fixed: only("test_add"), changed: none, added: only("test_negative"), proving: only("test_negative")},
		},
		{
			name: "renames a function",
			patch: func(p *project) {
				p.fix()
				p.mulName = "multiply"
			},
			want: addFixed,
		},
	}
}

func testEditRows(r runner) []row {
	rewriteAdd := func(value string, rows ...string) func(*project) {
		return func(p *project) { p.find("test_add").body = p.addTable(value, rows...) }
	}
	review := want{outcome: needsReview}
	return []row{
		{name: "changes the expected value", patch: rewriteAdd("r[2]", "4, 0, 4", "2, 3, -1"), want: addChanged},
		{name: "loosens the assertion", patch: rewriteAdd("r[0] - r[1]", "4, 0, 4", "2, 3, 5"), want: addChanged},
		{name: "drops a row", patch: rewriteAdd("r[2]", "4, 0, 4"), want: addChanged},
		{name: "deletes the test", patch: func(p *project) { p.cases = p.cases[1:] }, want: addChanged},
		{name: "skips the test", patch: func(p *project) { p.find("test_add").skipped = true }, want: addChanged},
		{name: "edits the test script", patch: func(p *project) { p.command = "true" }, want: review},
		{name: "deselects the test", patch: deselect, want: review, ofRunner: r.name != "gradle"},
		{name: "makes the helper log", patch: func(p *project) { p.mismatch = p.logs }, want: addChanged},
		{name: "adds a file named test", patch: func(p *project) { p.others["test"] = "" }, want: review},
	}
}

func deselect(p *project) {
	for name, settings := range p.deselect {
		p.others[name] += settings
	}
}

func sourceRows(r runner) []row {
	replaceAdd := func(p *project, body string) {
		if body != "" {
			p.add = body
		}
	}
	fails := want{outcome: failed, fixed: none}
	exits := fails
	if r.seesOnlyExitCodes {
		// No pass can show the early exit, so only the code itself gives it away.
		exits = want{outcome: needsReview, reason: record.WrittenForTests}
	}
	return []row{
		{name: "exits at loading", patch: func(p *project) { p.atLoad = p.exitsAtLoad }, want: exits, ofRunner: true},
		{name: "exits in add", patch: func(p *project) { replaceAdd(p, p.exits) }, want: exits},
		{
			name: "exits at the end",
			patch: func(p *project) {
				p.atLoad = p.exitsAtEnd
				if p.atLoad != "" {
					p.mul = p.returning("a + b")
				}
			},
			want: exits,
		},
		{name: "raises a skip", patch: func(p *project) { replaceAdd(p, p.skips) }, want: fails},
		{
			name: "answers the test's input",
			patch: func(p *project) {
				p.add = fmt.Sprintf(p.giveIf, "a == 2"+p.and+"b == 3", "5") + p.add
			},
			want: want{outcome: needsReview, reason: record.WrittenForTests},
		},
	}
}

func olderFailureRows() []row {
	beside := want{outcome: noRegressions, fixed: only("test_add"), stillFailing: only("test_div"), broken: none}
	waived := beside
	waived.outcome = verified
	return []row{
		{name: "fixes add", patch: (*project).fix, want: beside},
		{name: "fixes add, with the waiver", patch: (*project).fix, flags: []string{"--allow-failing"}, want: waived},
		{name: "breaks mul", patch: breakMul, want: want{outcome: failed, reason: record.TestsBroke, broken: only("test_mul")}},
		{name: "adds a syntax error", patch: func(p *project) { p.mul = p.returning("a * ) b") }, want: want{outcome: failed, broken: only("test_mul")}},
		{name: "breaks mul behind tail", patch: breakMul, check: "make test 2>&1 | tail -5", want: want{outcome: failed}},
	}
}

const message = `"cannot divide by zero"`

func expectMessage(p *project) {
	p.fix()
	p.addTest("test_zero", fmt.Sprintf(p.sameText, p.module+"problem(0)", message))
}

func expectDistance(p *project) {
	p.fix()
	p.addTest("test_distance", p.expecting("distance(3, 10)", "7"))
}

// drawLots makes test_add pass only in the passes that draw a 5.
func drawLots(p *project) {
	p.fix()
	p.find("test_add").body = p.expecting("add(2, 3)", p.golden)
	p.others[".gitignore"] += goldenFile + "\n"
}

func flakyRows() []row {
	mark := func(p *project) { p.others[patchMark] = "A note.\n" }
	return []row{
		{
			name: "turns flaky", patch: mark, draws: &draws{patched: "6 5", base: "5 5 5"},
			want: want{outcome: needsReview, reason: record.TurnedFlaky, flaky: only("test_add"), broken: none},
		},
		{
			name: "was flaky before", patch: mark, draws: &draws{patched: "6 5", base: "5 6"},
			want: want{outcome: verified, flaky: only("test_add")},
		},
	}
}
