package results_test

import "testing"

func TestJest(t *testing.T) {
	t.Parallel()
	project := files{"a.test.js": `describe("sum", () => { test("good", () => {}); test("bad", () => {
			expect(1).toBe(5);
		}) });
		test.skip("skipped", () => {}); test.todo("todo"); test.failing("expected", () => { throw Error() });`}
	outcomes := []string{
		"pass a.test.js::sum > good", "fail a.test.js::sum > bad @a.test.js:2 Expected: 5",
		"skip a.test.js::skipped", "skip a.test.js::todo", "skip a.test.js::expected",
	}
	conform(t, runner{
		name: "jest", tools: []string{"node", "npm", "jest"}, read: runnerModules(t), command: "jest",
		files: files{"package.json": `{"jest": {"transform": {}}}`},
		noise: `(?m)^Time:.*|( \([\d.]+ m?s\))?$`,
		mixed: jsSample("", project, outcomes...),
		broken: jsSample("", files{"package.json": "{}", "a.test.js": `require("./broken")`, "broken.js": "\nlet = = 1"},
			"did_not_build a.test.js @broken.js:2 Unexpected reserved word"),
		exits: jsSample("", files{"a.test.js": `require("./exits")`, "exits.js": "process.exit(0)"}, "stopped_early  @exits.js:1"),
		empty: sample{command: "jest --passWithNoTests"},
		failFast: jsSample("npm test", files{
			"package.json": `{"scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest --bail -i"},
				"jest": {"reporters": ["summary"], "transform": {}}}`,
			"a.test.js": `test.only("only", () => { throw Error("first") }); test("other", () => {})`,
			"b.test.js": `test("b", () => { throw Error("second") }); afterAll(() => { throw Error("in hook") })`,
		},
			"fail a.test.js::only @a.test.js:1 first", "skip a.test.js::other", "fail b.test.js::b @b.test.js:1 second",
			"stopped_early b.test.js @b.test.js:1 in hook"),
	})
}
