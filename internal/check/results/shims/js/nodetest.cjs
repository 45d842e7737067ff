// Reports node:test's results by listening to its stream of events, so that its reporters stay as the user chose them.
const fs = require("node:fs");
const path = require("node:path");
const { Readable } = require("node:stream");
const report = require("./report.cjs");

/**
 * @typedef {object} TestEvent
 * @property {string} name
 * @property {number} nesting
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [message]
 * @property {unknown} [skip]
 * @property {unknown} [todo]
 * @property {unknown} [expectFailure]
 * @property {{type?: string, error?: Error & {failureType?: string}}} [details]
 */

// A file without node:test counts as a test only if it has some way to fail on purpose.
const assertion = /\b(assert\w*|expect|should|throw|process\.exit(Code)?|tape?|uvu)\b/;
const loadFailure = /^(SyntaxError|(ERR_)?MODULE_NOT_FOUND|ERR_REQUIRE_|ERR_UNKNOWN_FILE_|ERR_\w+_TYPESCRIPT_)/;

/** The test file that this process runs. It is empty in a process that is given several. */
let ownFile = "";
let started = false;
let hasHarness = false;
let finished = false;
let failed = false;
/** @type {NodeJS.ErrnoException | undefined} */
let uncaught;
/** @type {string[]} The names of the groups around the test that is being reported. */
const names = [];

/**
 * Watches a process that `node --test` started for one file.
 * @param {string} file
 */
function watchFile(file) {
	ownFile = file;
	start();
	report.hideFromChildren();
}

function start() {
	started = true;
	report.start("node:test", onExit, ownFile);
	process.on("uncaughtExceptionMonitor", (error) => {
		uncaught ??= error;
	});
}

/** Waits for the first event of the harness that is being set up, whose stream no public API gives. */
function watchHarness() {
	hasHarness = true;
	if (!started) {
		if (!process.execArgv.includes("--test")) {
			ownFile = process.argv[1] ?? "";
		}
		start();
	}
	const emit = Readable.prototype.emit;
	/** @type {(this: Readable, type: string, ...args: unknown[]) => boolean} */
	Readable.prototype.emit = function (type, ...args) {
		if (typeof type === "string" && type.startsWith("test:") && this.constructor.name === "TestsStream") {
			Reflect.deleteProperty(Readable.prototype, "emit");
			listen(this, /** @type {TestEvent} */ (args[0]));
		}
		return emit.call(this, type, ...args);
	};
}

/**
 * @param {Readable} stream
 * @param {TestEvent} first
 */
function listen(stream, first) {
	stream.on("test:plan", (/** @type {TestEvent} */ event) => {
		finished ||= event.nesting === 0;
	});
	const sharesProcess = /test-isolation[= ]none/.test(process.execArgv.join(" "));
	if (!process.env.NODE_TEST_CONTEXT && standsForFile(first) && !sharesProcess) {
		// Each file runs in a process of its own, which reports for itself.
		return;
	}
	report.hideFromChildren();
	stream.on("test:start", (/** @type {TestEvent} */ event) => {
		names[event.nesting] = event.name;
	});
	stream.on("test:pass", onResult);
	stream.on("test:fail", onResult);
	stream.on("test:diagnostic", onDiagnostic);
}

/** @param {TestEvent} event */
function standsForFile(event) {
	return event.name !== undefined && event.nesting === 0 && path.resolve(event.name) === event.file;
}

/** @param {TestEvent} event */
function onResult(event) {
	const file = ownFile || (event.file ?? "");
	const error = event.details?.error;
	const excused = event.skip !== undefined || event.todo !== undefined || (event.expectFailure && !error);
	failed ||= Boolean(error) && !excused;
	const cause = error && report.causeOf(error.cause ?? error, file);
	if (cause && event.file) {
		cause.place ??= `${event.file}:${event.line}`;
	}
	if (event.details?.type === "suite" || standsForFile(event)) {
		if (error && !excused && error.failureType !== "subtestsFailed") {
			report.fault(error.failureType === "hookFailed" ? "stopped_early" : "did_not_build", file, cause);
		}
		return;
	}
	const name = [...names.slice(0, event.nesting), event.name];
	if (excused) {
		report.test(file, name, "skip");
	} else {
		report.test(file, name, error ? "fail" : "pass", cause);
	}
}

/**
 * The harness gives an error that belongs to no running test only as a remark.
 * @param {TestEvent} event
 */
function onDiagnostic(event) {
	if (event.nesting === 0 && /^(Error|Warning): .* generated asynchronous activity/s.test(event.message ?? "")) {
		failed = true;
		report.fault("stopped_early", ownFile, { ...report.causeOf(uncaught), message: event.message ?? "" });
	}
}

/** @param {number} code */
function onExit(code) {
	if (finished) {
		if (code !== 0 && !failed && process.env.NODE_TEST_CONTEXT) {
			report.fault("stopped_early", ownFile, { message: `The file's process exited with code ${code}.` });
		}
		return;
	}
	const source = fs.existsSync(ownFile) ? fs.readFileSync(ownFile, "utf8") : "";
	const isScript = !hasHarness && !source.includes("node:test") && assertion.test(source);
	const exit = report.exitCause();
	if (uncaught && (!isScript || loadFailure.test(uncaught.code ?? uncaught.name))) {
		report.fault("did_not_build", ownFile, report.causeOf(uncaught, ownFile));
	} else if (uncaught) {
		reportScript(report.causeOf(uncaught, ownFile));
	} else if (hasHarness || (exit.place && !(isScript && exit.place.startsWith(`${ownFile}:`)))) {
		report.fault("stopped_early", ownFile, exit);
	} else if (isScript) {
		reportScript(code === 0 ? undefined : { ...exit, message: `The script exited with code ${code}.` });
	} else if (code !== 0) {
		report.fault("stopped_early", ownFile, exit);
	}
}

/**
 * Reports a plain script of assertions as one test under the file's name.
 * @param {import("./report.cjs").Cause} [failure]
 */
function reportScript(failure) {
	report.test(ownFile, [path.basename(ownFile)], failure ? "fail" : "pass", failure);
}

module.exports = { watchFile, watchHarness };
