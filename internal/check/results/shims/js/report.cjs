// Writes the events that the package results reads. The functions of fs are taken now, because tests replace them.
const { openSync, writeSync } = require("node:fs");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");

/**
 * @typedef {"pass" | "fail" | "skip"} Outcome
 * @typedef {{message: string, place?: string}} Cause
 */

const maxFieldLength = 20_000;
const frameLine = /^\s+at /;
// mocha makes the paths in a stack relative.
const framePlace = /^\s+at (?:async )?(?:[^/]*? \()?((?:file:\/\/)?[^:]+):(\d+):\d+\)?$/;
// These are how Node, Babel and Vite name the place of a syntax error.
const syntaxPlaces = [
	/^((?:file:\/\/)?\/.*):(\d+)$/m,
	/SyntaxError: (\/.*?): .*\((\d+):\d+\)/,
	/^(\/.*):(\d+):\d+: ERROR/m,
];

const folder = process.env.LOCUM_RESULTS ?? "";
let descriptor = -1;

/** @param {string[]} fields */
function write(...fields) {
	const escaped = fields.map((field) =>
		field.slice(0, maxFieldLength).replaceAll("\\", "\\\\").replaceAll("\t", "\\t").replaceAll("\n", "\\n"),
	);
	writeSync(descriptor, `${escaped.join("\t")}\n`);
}

/**
 * Begins this process's report, which ends when the process exits.
 * @param {string} runner
 * @param {(code: number) => void} onExit Reports what is left, and whether the runner had finished.
 * @param {string} [file] The one test file that the process runs.
 */
function start(runner, onExit, file = "") {
	descriptor = openSync(path.join(folder, `${Date.now()}-${process.pid}-node.events`), "a");
	write("start", runner, file);
	process.once("exit", (code) => {
		onExit(code);
		write("end");
	});
}

/** Keeps runners that the tests themselves start out of the report. */
function hideFromChildren() {
	delete process.env.LOCUM_RESULTS;
}

/**
 * @param {string} file
 * @param {string[]} names The test's groups, and then its own name.
 * @param {Outcome} outcome
 * @param {Cause} [cause]
 */
function test(file, names, outcome, cause) {
	write("test", outcome, file, names.join(" > "), file, cause?.place ?? "", cause?.message ?? "");
}

/**
 * @param {"did_not_build" | "stopped_early"} kind
 * @param {string} file
 * @param {Cause} [cause]
 */
function fault(kind, file, cause) {
	write("fault", kind, file, cause?.place ?? "", cause?.message ?? "");
}

/**
 * Describes anything that was thrown, or the text of a stack.
 * @param {unknown} thrown
 * @param {string} [file] The test's file, whose frames say more than those of a helper.
 * @returns {Cause}
 */
function causeOf(thrown, file) {
	const { name, message, stack } = Object(thrown);
	const text = typeof thrown === "string" ? thrown : String(stack || message || inspect(thrown));
	const lines = text.split("\n");
	const frames = lines.map((line) => placeIn(line, framePlace)).filter((place) => place !== undefined);
	const isSyntax = /SyntaxError|Transform failed/.test(text) && !/Assertion|expect\(/.test(text);
	const syntax = isSyntax ? syntaxPlaces.map((pattern) => placeIn(text, pattern)).find(Boolean) : undefined;
	const withoutFrames = lines.filter((line) => !frameLine.test(line)).join("\n");
	return {
		message: message ? `${name ?? "Error"}: ${message}` : withoutFrames,
		place: syntax ?? frames.find((place) => place.startsWith(`${file}:`)) ?? frames[0],
	};
}

/**
 * Returns the FILE:LINE that a pattern finds, unless it is in a dependency or a shim.
 * @param {string} text
 * @param {RegExp} pattern
 */
function placeIn(text, pattern) {
	const match = text.match(pattern);
	if (!match) {
		return undefined;
	}
	const file = match[1].startsWith("file:///") ? fileURLToPath(match[1]) : path.resolve(match[1]);
	return file.includes("/node_modules/") || file.startsWith(__dirname) ? undefined : `${file}:${match[2]}`;
}

/** Describes the exit that is under way. It has a place only if the project's own code asked for it. */
function exitCause() {
	Error.stackTraceLimit = 30;
	return { ...causeOf(new Error()), message: "The process exited before all its tests had run." };
}

module.exports = { start, hideFromChildren, test, fault, causeOf, exitCause };
