package results_test

import "testing"

func TestMocha(t *testing.T) {
	t.Parallel()
	project := files{
		"test/a.mjs": `import assert from "node:assert"; describe("sum", () => { it("bad", () => {
				assert.equal(1, 5);
			}); it("good", () => {}); it.skip("skipped", () => {}); it("todo") })`,
		"test/b.js": `it("b", () => {})`,
	}
	outcomes := []string{
		"pass test/a.mjs::sum > good", "fail test/a.mjs::sum > bad @test/a.mjs:2 1 == 5",
		"skip test/a.mjs::sum > skipped", "skip test/a.mjs::sum > todo", "pass test/b.js::b",
	}
	conform(t, runner{
		name: "mocha", tools: []string{"node", "mocha"}, read: runnerModules(t), command: "mocha", noise: `(?m)( \(\d+m?s\))?$`,
		mixed: jsSample("", project, outcomes...),
		broken: jsSample("", files{"test/a.js": `require("../broken")`, "broken.js": "\nlet = = 1"},
			"did_not_build  @broken.js:2 SyntaxError"),
		exits:    jsSample("", files{"test/a.js": `require("../exits")`, "exits.js": "process.exit(0)"}, "stopped_early  @exits.js:1"),
		failFast: jsSample("mocha --bail --reporter dot", project, outcomes...),
		empty:    sample{},
		more: map[string]sample{
			"with a flag for Node": jsSample("mocha --no-warnings", project, outcomes...),
			"in parallel":          unsteady(jsSample("mocha --parallel --jobs 2", project, outcomes...)),
			"an exit in a test": jsSample("", files{"test/a.js": `it("a", () => {}); it("b", () => process.exit(0))`},
				"pass test/a.js::a", "stopped_early  @test/a.js:1"),
			"a failed hook": jsSample("", files{"test/a.js": `before(() => { throw Error("in hook") }); it("a", () => {})`},
				"stopped_early  @test/a.js:1 in hook", "stopped_early  @ 0 of 1 tests"),
			"a pass that is taken back": jsSample("", files{"test/a.js": `it("a", (done) => { done(); done() })`},
				"fail test/a.js::a @test/a.js:1 multiple times"),
		},
	})
}
