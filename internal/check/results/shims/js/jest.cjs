// Reports jest's results by adding a reporter to its scheduler, beside those that its settings choose.
const Module = require("node:module");
const report = require("./report.cjs");

/**
 * @typedef {{ancestorTitles: string[], title: string, status: string, failing?: boolean, failureMessages: string[]}} Case
 * @typedef {object} FileResult
 * @property {string} testFilePath
 * @property {Case[]} testResults
 * @property {{name: string}} [displayName]
 * @property {{message?: string, stack?: string}} [testExecError]
 * @typedef {object} Scheduler
 * @property {(reporter: object) => void} addReporter
 * @property {(...args: unknown[]) => Promise<unknown>} scheduleTests
 * @property {() => Promise<void>} _bailIfNeeded
 * @typedef {object} Core
 * @property {(options: Record<string, unknown>, projects: string[]) => Promise<unknown>} runCLI
 * @property {(config: object, context: object) => Promise<Scheduler>} [createTestScheduler]
 */

let scheduled = false;
let finished = false;

/** Waits for jest to load its core, and hands it one whose runs are watched. */
function watch() {
	const loader = /** @type {{_load: (request: string, ...rest: unknown[]) => unknown}} */ (
		/** @type {unknown} */ (Module)
	);
	const load = loader._load;
	loader._load = function (request, ...rest) {
		const loaded = load.call(this, request, ...rest);
		if (request !== "@jest/core") {
			return loaded;
		}
		const core = /** @type {Core} */ (loaded);
		return Object.create(core, { runCLI: { value: run.bind(null, core), enumerable: true } });
	};
}

/**
 * @param {Core} core
 * @param {Record<string, unknown>} options
 * @param {string[]} projects
 */
async function run(core, options, projects) {
	if (!core.createTestScheduler || options.listTests || options.showConfig || options.clearCache) {
		return core.runCLI(options, projects);
	}
	report.start("jest", onExit);
	report.hideFromChildren();
	// The scheduler's class is not exported, so it is reached through a spare instance.
	addReporter(Object.getPrototypeOf(await core.createTestScheduler({ reporters: [] }, {})));
	try {
		return await core.runCLI(options, projects);
	} catch (error) {
		finished = true;
		report.fault("did_not_build", "", report.causeOf(error));
		throw error;
	}
}

/** @param {Scheduler} prototype */
function addReporter(prototype) {
	const scheduleTests = prototype.scheduleTests;
	prototype._bailIfNeeded = async () => {};
	prototype.scheduleTests = function (...args) {
		scheduled = true;
		this.addReporter({ onTestFileResult, onRunComplete });
		return scheduleTests.apply(this, args);
	};
}

/**
 * @param {unknown} _test
 * @param {FileResult} result
 */
function onTestFileResult(_test, result) {
	const file = result.testFilePath;
	const project = result.displayName ? [result.displayName.name] : [];
	for (const test of result.testResults) {
		const name = [...project, ...test.ancestorTitles, test.title];
		if (test.status === "failed") {
			report.test(file, name, "fail", report.causeOf(test.failureMessages[0], file));
		} else {
			report.test(file, name, test.status === "passed" && !test.failing ? "pass" : "skip");
		}
	}
	if (result.testExecError) {
		const cause = report.causeOf(result.testExecError, file);
		const loaded = result.testResults.length > 0 || /jest worker/i.test(cause.message);
		report.fault(loaded ? "stopped_early" : "did_not_build", file, cause);
	}
}

/**
 * @param {unknown} _contexts
 * @param {{wasInterrupted: boolean, runExecError?: unknown}} results
 */
function onRunComplete(_contexts, results) {
	finished = !results.wasInterrupted && !results.runExecError;
}

function onExit() {
	const exit = report.exitCause();
	// When it finds no test, jest itself exits before it schedules any.
	if (!finished && (scheduled || exit.place)) {
		report.fault("stopped_early", "", exit);
	}
}

module.exports = { watch };
