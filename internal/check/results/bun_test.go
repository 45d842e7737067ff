package results_test

import "testing"

func TestBun(t *testing.T) {
	t.Parallel()
	project := files{
		"a.test.ts": `describe("sum", () => { test("bad", () => {
				expect(1 as number).toBe(5);
			}); test("good", () => {}) });
			test.skip("skipped", () => {}); test.todo("todo");
			test.failing("expected", () => { throw Error() });`,
		"b.test.ts": `test("b", () => {})`,
	}
	failure := "fail a.test.ts::sum > bad @a.test.ts:2 Expected: 5"
	outcomes := []string{
		failure, "pass a.test.ts::sum > good", "pass b.test.ts::b",
		"skip a.test.ts::skipped", "skip a.test.ts::todo", "skip a.test.ts::expected",
	}
	conform(t, runner{
		name: "bun", tools: []string{"bun"}, read: runnerModules(t), command: "bun test", noise: `(?m)( \[[\d.]+m?s\])?$`,
		mixed: jsSample("", project, outcomes...),
		broken: jsSample("", files{"a.test.ts": `import "./broken"`, "broken.ts": "\nlet = = 1"},
			"did_not_build a.test.ts @broken.ts:2"),
		exits:    jsSample("", files{"a.test.ts": `import "./exits"`, "exits.ts": "process.exit(0)"}, "stopped_early  @ bun ended"),
		failFast: jsSample("bun test --bail a.test", project, failure, "stopped_early  @ bun ended"),
		empty:    sample{},
		more: map[string]sample{
			"the user's reporter": jsSample("bun test --dots", project, outcomes...),
			// This flag replaces the JUnit reporter, so the check is judged whole.
			"a reporter in place of ours": {command: "bun test --reporter=dots", files: project, unseen: true},
			"isolated":                    jsSample("bun test --isolate", project, outcomes...),
			"in parallel":                 unsteady(jsSample("bun test --parallel=2 --parallel-delay=60000", project, outcomes...)),
			"two runs":                    jsSample("bun test a.test; bun test b.test", project, outcomes...),
			"another program":             {command: "bun a.ts", files: files{"a.ts": `console.log(1)`}, unseen: true},
			"in a folder": jsSample("cd sub && bun test", files{"sub/a.test.ts": `test("a", () => { throw Error("no") })`},
				"fail sub/a.test.ts::a @sub/a.test.ts:1 no"),
			"a failed hook": jsSample("", files{
				"a.test.ts": `describe("g", () => { beforeAll(() => { throw Error("in hook") }); test("a", () => {}) })`,
			}, "stopped_early a.test.ts @a.test.ts:1 in hook"),
			"a runner that a test starts": jsSample("bun test a.test", project.with(files{
				"a.test.ts": `test("a", () => { Bun.spawnSync(["bun", "test", "b.test"]) })`,
			}), "pass a.test.ts::a"),
		},
	})
}
