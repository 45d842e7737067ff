// Reports mocha's results by listening to its runner, so that its one reporter stays as the user chose it.
const fs = require("node:fs");
const path = require("node:path");
const report = require("./report.cjs");

/**
 * @typedef {{type?: string, title: string, file?: string, titlePath: () => string[]}} Runnable
 * @typedef {import("node:events").EventEmitter & {total: number}} Runner
 * @typedef {object} Mocha
 * @property {{bail?: boolean, dryRun?: boolean}} options
 * @property {(on: boolean) => void} bail
 * @property {(...args: unknown[]) => Runner} run
 * @typedef {object} Steps
 * @property {(...args: unknown[]) => Promise<unknown>} handleRequires
 * @property {(mocha: Mocha, options: object) => Promise<unknown>} runMocha
 */

/**
 * Results are held until the exit, because mocha can fail a test that it has already passed.
 * @type {Map<Runnable, {outcome: import("./report.cjs").Outcome, cause?: import("./report.cjs").Cause}>}
 */
const results = new Map();
let running = false;
let finished = false;

/**
 * Wraps two steps of mocha's command. A process that only starts another mocha with Node's flags takes neither.
 * @param {string} program
 */
function watch(program) {
	const root = fs.realpathSync(program).replace(/\/(bin|lib\/cli)\/[^/]+$/, "");
	const files = ["run-helpers.cjs", "run-helpers.js"].map((name) => path.join(root, "lib/cli", name));
	const file = files.find((file) => fs.existsSync(file));
	if (!file) {
		return;
	}
	/** @type {Steps} */
	const steps = require(file);
	const { handleRequires, runMocha } = steps;
	steps.handleRequires = (...args) => {
		report.start("mocha", onExit);
		report.hideFromChildren();
		return handleRequires(...args).catch(onLoadError);
	};
	steps.runMocha = (mocha, options) => {
		mocha.bail(false);
		mocha.options.bail = false;
		const run = mocha.run;
		mocha.run = (...args) => listen(run.apply(mocha, args), mocha.options.dryRun ? "skip" : "pass");
		return runMocha(mocha, options).catch(onLoadError);
	};
}

/** @param {unknown} error */
function onLoadError(error) {
	finished = true;
	report.fault("did_not_build", "", report.causeOf(error));
	throw error;
}

/**
 * @param {Runner} runner
 * @param {import("./report.cjs").Outcome} passed What a pass counts as.
 */
function listen(runner, passed) {
	running = true;
	runner.on("pass", (test) => results.set(test, results.get(test) ?? { outcome: passed }));
	runner.on("pending", (test) => results.set(test, results.get(test) ?? { outcome: "skip" }));
	runner.on("fail", onFail);
	runner.on("end", () => {
		finished = true;
		// A failed hook, or a suite that asks to bail, leaves tests out without a word.
		if (results.size < runner.total) {
			report.fault("stopped_early", "", { message: `mocha ran ${results.size} of ${runner.total} tests.` });
		}
	});
	return runner;
}

/**
 * @param {Runnable} runnable
 * @param {unknown} error
 */
function onFail(runnable, error) {
	const cause = report.causeOf(error, runnable.file);
	if (runnable.type === "test") {
		results.set(runnable, { outcome: "fail", cause });
	} else {
		report.fault("stopped_early", runnable.file ?? "", { ...cause, message: `${runnable.title}: ${cause.message}` });
	}
}

function onExit() {
	for (const [test, { outcome, cause }] of results) {
		report.test(test.file ?? "", test.titlePath(), outcome, cause);
	}
	const exit = report.exitCause();
	// When it finds no file, mocha itself exits before it runs.
	if (!finished && (running || exit.place)) {
		report.fault("stopped_early", "", exit);
	}
}

module.exports = { watch };
