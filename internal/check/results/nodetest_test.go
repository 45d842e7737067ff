package results_test

import "testing"

const nodeImports = `const {test, describe, after} = require("node:test"); const assert = require("node:assert");`

func TestNodeTest(t *testing.T) {
	t.Parallel()
	project := files{
		"package.json": `{"scripts": {"test": "NODE_OPTIONS=--no-warnings node --test --test-reporter=dot"}}`,
		"a.test.mjs": `import {test, describe} from "node:test"; import assert from "node:assert";
			describe("sum", () => { test("good", () => {}); test("bad", () => {
				assert.equal(1, 5);
			}) });
			test("skipped", {skip: true}, () => {}); test("todo", {todo: true}, () => {});
			process.on("exit", () => { process.exitCode = 0 });`,
	}
	outcomes := []string{
		"pass a.test.mjs::sum > good", "fail a.test.mjs::sum > bad @a.test.mjs:3 1 == 5",
		"skip a.test.mjs::skipped", "skip a.test.mjs::todo",
	}
	conform(t, runner{
		name: "node:test", tools: []string{"node", "npm"}, command: "node --test", noise: `duration_ms:? [\d.]+`,
		mixed: jsSample("", project, outcomes...),
		broken: jsSample("", files{
			"a.test.js":  nodeImports + `require("./broken")`,
			"broken.js":  "\nlet = = 1",
			"b.test.mjs": `import "node:test"; import {nope} from "node:fs"`,
		}, "did_not_build a.test.js @broken.js:2 SyntaxError", "did_not_build b.test.mjs @b.test.mjs:1 nope"),
		exits: jsSample("", files{
			"a.test.js": nodeImports + `require("./exits"); test("a", () => {})`,
			"exits.js":  "process.exit(0)",
			"b.test.js": nodeImports + `test("b", () => process.exit(0))`,
			"c.test.js": nodeImports + `test("c", () => process.kill(process.pid, "SIGKILL"))`,
		}, "stopped_early a.test.js @exits.js:1", "stopped_early b.test.js @b.test.js:1", "stopped_early c.test.js"),
		empty: sample{},
		more: map[string]sample{
			"behind npm, with the user's options and reporter": jsSample("npm test", project, outcomes...),
			"a file run directly":                              jsSample("node a.test.mjs", project, outcomes...),
			"files without tests":                              {files: files{"test/helper.js": "exports.x = 1", "test/empty.js": nodeImports}},
			"another program":                                  {command: "node a.js", files: files{"a.js": `throw Error("no")`}, unseen: true},
			"plain scripts": jsSample("", files{
				"a.test.js": `require("assert").equal(1, 1); process.exit(0)`,
				"b.test.js": `require("assert").equal(1, 5)`,
				"c.test.js": `require("./exits"); require("assert").equal(1, 5)`,
				"exits.js":  "process.exit(0)",
			}, "pass a.test.js::a.test.js", "fail b.test.js::b.test.js @b.test.js:1 1 == 5", "stopped_early c.test.js @exits.js:1"),
			"errors outside tests": jsSample("", files{
				"a.test.js": nodeImports + `describe("g", () => { after(() => { throw Error("in hook") }); test("a", () => {}) })`,
				"b.test.js": nodeImports + `test("b", () => { setTimeout(() => { throw Error("late") }, 1) })`,
				"c.test.js": nodeImports + `after(() => { throw Error("at the top") }); test("c", () => {})`,
			},
				"pass a.test.js::g > a", "stopped_early a.test.js @a.test.js:1 in hook",
				"pass b.test.js::b", "stopped_early b.test.js @b.test.js:1 late",
				"pass c.test.js::c", "stopped_early c.test.js @c.test.js:1 at the top"),
			"runners that a test starts": jsSample("node --test a.test.js", files{
				"a.test.js": nodeImports + `const child = require("child_process"); test("a", () => {
					child.execSync("env -u NODE_TEST_CONTEXT node --test inner.js");
					child.fork("inner.js", {silent: true});
				})`,
				"inner.js": nodeImports + `test("inner", () => {})`,
			}, "pass a.test.js::a"),
			"workspaces": jsSample("npm test --workspaces", files{
				"package.json":   `{"workspaces": ["a", "b"]}`,
				"a/package.json": `{"name": "a", "scripts": {"test": "node --test"}}`,
				"b/package.json": `{"name": "b", "scripts": {"test": "node --test"}}`,
				"a/x.test.js":    nodeImports + `test("x", () => {})`,
				"b/x.test.js":    nodeImports + `test("x", () => {})`,
			}, "pass a/x.test.js::x", "pass b/x.test.js::x"),
		},
	})
}
