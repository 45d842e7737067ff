package results_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/sandbox"
)

// oldVitest has the shape of vitest 1 and 2, whose core module keeps its class to itself.
var oldVitest = files{
	"old/package.json": `{"type": "module"}`,
	"old/cli.js": `import { c } from "./vitest/dist/chunks/cli-api.a.js";
		process.env.VITEST = "true";
		const vitest = c();
		await import("./vitest/dist/chunks/cli-api.a.js");
		setImmediate(() => vitest.report("onFinished"));`,
	"old/vitest/dist/chunks/cli-api.a.js": `class Vitest {
			state = {
				getFiles: () => [{ filepath: process.cwd() + "/a.test.js", tasks: [{ type: "test", name: "a", result: { state: "pass" } }] }],
				getUnhandledErrors: () => [],
			};
			report() {}
		}
		function createVitest() { process.on("unhandledRejection", () => {}); return new Vitest(); }
		export { createVitest as c };`,
}

func TestVitest(t *testing.T) {
	t.Parallel()
	project := files{"a.test.ts": `interface Unused {
			n: number
		}
		describe("sum", () => { test("bad", () => {
			expect(1 as number).toBe(5);
		}); test("good", () => {}) });
		test.skip("skipped", () => {}); test.todo("todo"); test.fails("expected", () => { throw Error() });`}
	outcomes := []string{
		"pass a.test.ts::sum > good", "fail a.test.ts::sum > bad @a.test.ts:5 expected 1 to be 5",
		"skip a.test.ts::skipped", "skip a.test.ts::todo", "skip a.test.ts::expected",
	}
	conform(t, runner{
		name: "vitest", tools: []string{"node", "pnpm", "vitest"}, read: runnerModules(t), command: "vitest run --globals",
		env: map[string]string{"NO_COLOR": "1"}, noise: `(?m)^ *(Start at|Duration) .*|( \d+ms)?$`,
		mixed: jsSample("", project, outcomes...),
		broken: jsSample("", files{"a.test.ts": `import "./broken"`, "broken.ts": "\nlet = = 1"},
			"did_not_build a.test.ts @broken.ts:2"),
		exits: jsSample("", files{"a.test.ts": `import "./exits"`, "exits.ts": "process.exit(0)"},
			"stopped_early a.test.ts @exits.ts:1"),
		empty: sample{command: "vitest run --passWithNoTests"},
		failFast: jsSample("pnpm test", project.with(files{
			"package.json":      `{"scripts": {"test": "vitest run --bail=1"}}`,
			"vitest.config.mjs": `export default {test: {globals: true, reporters: ["dot"]}}`,
		}), outcomes...),
		more: map[string]sample{
			"errors outside tests": unsteady(jsSample("", files{
				"a.test.ts": `beforeAll(() => { throw Error("in hook") }); test("a", () => {})`,
				"b.test.ts": `test("b", async () => { Promise.reject(Error("stray")); await new Promise(setImmediate) })`,
			},
				"stopped_early  @b.test.ts:1 stray", "pass b.test.ts::b",
				"stopped_early a.test.ts @a.test.ts:1 in hook", "skip a.test.ts::a")),
			"a version that does not export its class": jsSample("node old/cli.js", oldVitest, "pass a.test.js::a"),
			"a crash": unsteady(jsSample("", files{"a.test.js": `test("a", () => process.kill(process.pid, "SIGKILL"))`},
				"stopped_early  @ Worker", "stopped_early a.test.js @ did not finish")),
		},
	})
}

func TestExcerptOfVitestBehindPnpm(t *testing.T) {
	t.Parallel()
	enforcer, err := sandbox.Pick("")
	must(t, err)
	vitest := runner{name: "vitest", tools: []string{"node", "pnpm", "vitest"}, read: runnerModules(t)}
	noisy := sample{files: files{
		"package.json": `{"scripts": {"test": "sh build.sh && vitest run --globals --reporter=verbose && sh build.sh"}}`,
		"build.sh":     `for i in $(seq 300); do echo "dist/error-$i.js (1.2 kB) built from src/error.ts:$i"; done`,
		"a.test.js":    "test('bad', () => {\nexpect(1).toBe(5) })",
	}}
	box, tree := vitest.open(t, enforcer, noisy)

	options := check.RunOptions{Tree: tree, Log: filepath.Join(tree, "..", "log"), Timeout: rig.Patience}
	trial, err := check.Run(t.Context(), box, check.Check{Command: "pnpm test"}, options)
	must(t, err)

	excerpt := trial.Check.Excerpt
	if !strings.Contains(excerpt, "expected 1 to be 5") || !strings.Contains(excerpt, "a.test.js:2") {
		t.Errorf("the excerpt lacks the assertion or its place:\n%s", excerpt)
	}
	if strings.Contains(excerpt, "dist/error-") {
		t.Errorf("the excerpt has build output:\n%s", excerpt)
	}
}
