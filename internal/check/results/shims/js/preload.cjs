// Every Node program that a check starts loads this file first. It loads a runner's shim only on a sign of that
// runner, and otherwise does nothing.
const { isMainThread } = require("node:worker_threads");

const jestProgram = /\/(jest(\.js)?|(react-scripts|react-app-rewired|craco\/dist)\/scripts\/test\.js)$/;
const mochaProgram = /\/(_?mocha(\.js)?|mocha\/lib\/cli\/cli\.js)$/;

/**
 * Recognises node:test and vitest by a listener that each adds as it starts, whichever program loads them.
 * @param {string | symbol} event
 */
function onNewListener(event) {
	if (event === "beforeExit" && new Error().stack?.includes("node:internal/test_runner/harness")) {
		process.off("newListener", onNewListener);
		require("./nodetest.cjs").watchHarness();
	}
	if (event === "unhandledRejection" && process.env.VITEST) {
		const core = new Error().stack?.match(/file:\/\/.*\/vitest\/dist\/\w+\/cli-api\.[\w-]+\.js/);
		if (core) {
			process.off("newListener", onNewListener);
			require("./vitest.cjs").watch(core[0]);
		}
	}
}

// Under Node's permission model, the shims could be neither read nor heard.
if (process.env.LOCUM_RESULTS && isMainThread && !process.permission) {
	// The wrapper has taken itself off PATH, and the scripts that a package manager starts need it again.
	const wrapper = `${__dirname}-bin`;
	if (process.env.PATH && !process.env.PATH.includes(wrapper)) {
		process.env.PATH = `${wrapper}:${process.env.PATH}`;
	}
	const program = process.argv[1] ?? "";
	if (process.env.NODE_TEST_CONTEXT) {
		require("./nodetest.cjs").watchFile(program);
		process.on("newListener", onNewListener);
	} else if (jestProgram.test(program)) {
		require("./jest.cjs").watch();
	} else if (mochaProgram.test(program)) {
		require("./mocha.cjs").watch(program);
	} else {
		process.on("newListener", onNewListener);
	}
}
