// Reports vitest's results by listening to what it tells its reporters, which stay as the user chose them.
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const report = require("./report.cjs");

/**
 * @typedef {{message?: string, stacks?: {file: string, line: number}[]}} TaskError
 * @typedef {object} Task
 * @property {string} type
 * @property {string} name
 * @property {string} mode
 * @property {boolean} [fails]
 * @property {Task[]} [tasks]
 * @property {{state: string, errors?: TaskError[]}} [result]
 * @typedef {Task & {filepath: string, projectName?: string}} File
 * @typedef {object} Vitest
 * @property {{bail?: number}} config
 * @property {{config: {bail?: number}}[]} projects
 * @property {{getFiles: () => File[], getUnhandledErrors: () => TaskError[]}} state
 * @property {(event: string, ...args: unknown[]) => Promise<void>} report
 */

let finished = false;

/** @param {string} coreURL The module that defines the class Vitest. */
async function watch(coreURL) {
	if (process.argv[2] === "list") {
		return;
	}
	// The module is already loaded, so this is done long before vitest has read its settings.
	const exported = Object.values(await import(coreURL));
	/** @param {string} name */
	const named = (name) => exported.find((value) => value?.name === name);
	const core = named("Vitest") ?? variableOf(named("createVitest"), "Vitest");
	// A version that cannot be listened to is judged by its exit code.
	if (core?.prototype?.report) {
		report.start("vitest", onExit);
		report.hideFromChildren();
		listen(core.prototype);
	}
}

/**
 * Returns a variable that a function uses and that its module does not export, as versions before 3 do with their class.
 * The inspector answers at once within this process, and opens no port.
 * @param {unknown} user
 * @param {string} name
 */
function variableOf(user, name) {
	if (!user || !process.features.inspector) {
		return undefined;
	}
	const session = new (require("node:inspector").Session)();
	session.connect();
	/** @type {(method: string, params: object) => any} */
	const ask = (method, params) => {
		let answer;
		session.post(method, params, (_error, result) => {
			answer = result;
		});
		return answer;
	};
	// The inspector can only start from a global.
	/** @type {{user: unknown, found?: any}} */
	const exchange = { user };
	Reflect.set(globalThis, "locumExchange", exchange);
	const { objectId } = ask("Runtime.evaluate", { expression: "locumExchange.user" }).result;
	for (const property of ask("Runtime.getProperties", { objectId }).internalProperties) {
		if (property.name === "[[Scopes]]") {
			ask("Runtime.callFunctionOn", {
				objectId: property.value.objectId,
				functionDeclaration: "function (name) { locumExchange.found = this[0].object[name]; }",
				arguments: [{ value: name }],
			});
		}
	}
	Reflect.deleteProperty(globalThis, "locumExchange");
	session.disconnect();
	return exchange.found;
}

/** @param {Vitest} prototype */
function listen(prototype) {
	const tellReporters = prototype.report;
	prototype.report = function (event, ...args) {
		if (event === "onInit") {
			for (const { config } of [this, ...this.projects]) {
				config.bail = 0;
			}
		}
		// Older versions have only the second event.
		if (!finished && (event === "onTestRunEnd" || event === "onFinished")) {
			finished = true;
			reportRun(this);
		}
		return tellReporters.call(this, event, ...args);
	};
}

/** @param {Vitest} vitest */
function reportRun(vitest) {
	for (const file of vitest.state.getFiles()) {
		reportGroup(file.filepath, file, file.projectName ? [file.projectName] : []);
	}
	for (const error of vitest.state.getUnhandledErrors()) {
		report.fault("stopped_early", "", causeOf(error));
	}
}

/**
 * @param {string} file
 * @param {Task} group
 * @param {string[]} names
 */
function reportGroup(file, group, names) {
	const tasks = group.tasks ?? [];
	const error = group.result?.errors?.[0];
	if (error) {
		const loaded = tasks.length > 0 || error.message?.startsWith("process.exit");
		report.fault(loaded ? "stopped_early" : "did_not_build", file, causeOf(error, file));
	}
	for (const task of tasks) {
		if (task.type === "suite") {
			reportGroup(file, task, [...names, task.name]);
		} else {
			reportTest(file, task, [...names, task.name]);
		}
	}
}

/**
 * @param {string} file
 * @param {Task} test
 * @param {string[]} name
 */
function reportTest(file, test, name) {
	const state = test.result?.state ?? test.mode;
	if (state === "fail") {
		report.test(file, name, "fail", causeOf(test.result?.errors?.[0] ?? {}, file));
	} else if (state === "pass") {
		report.test(file, name, test.fails ? "skip" : "pass");
	} else if (state === "skip" || state === "todo") {
		report.test(file, name, "skip");
	} else {
		report.fault("stopped_early", file, { message: `The test "${test.name}" did not finish.` });
	}
}

/**
 * Prefers the frames that vitest has mapped back to the source.
 * @param {TaskError} error
 * @param {string} [file]
 */
function causeOf(error, file) {
	const cause = report.causeOf(error, file);
	const frame = error.stacks?.find((frame) => !frame.file.includes("/node_modules/"));
	if (frame) {
		return { ...cause, place: `${frame.file}:${frame.line}` };
	}
	// Vite gives the place of a syntax error only in its message.
	const syntax = stripVTControlCharacters(cause.message).match(/\[ (.+):(\d+):\d+ \]/);
	return syntax ? { ...cause, place: `${path.resolve(syntax[1])}:${syntax[2]}` } : cause;
}

function onExit() {
	if (!finished) {
		report.fault("stopped_early", "", report.exitCause());
	}
}

module.exports = { watch };
