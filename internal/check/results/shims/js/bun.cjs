// Every bun program that a check starts loads this file first. Under `bun test` it gives the run a report of its own,
// and notes whether the run reached its end, which bun's report does not say.
const { appendFileSync, existsSync, renameSync, symlinkSync } = require("node:fs");

const folder = process.env.LOCUM_RESULTS;
// The workers of a parallel run load this file, and the process that writes the report does not.
const isWorker = Boolean(process.env.BUN_TEST_WORKER_ID);
const run = `bun-${isWorker ? process.ppid : process.pid}`;

/**
 * Notes a step, and points the one path that every run writes to at this run's own report.
 * @param {string} step
 */
function note(step) {
	appendFileSync(`${folder}/${run}.log`, `${step}\n`);
	const link = `${folder}/link-${process.pid}`;
	symlinkSync(`${run}.xml`, link);
	renameSync(link, `${folder}/bun.xml`);
}

/** Asks to note the end, which bun refuses outside its test runner. */
function awaitEnd() {
	try {
		const bunTest = "bun:test";
		require(bunTest).afterAll(() => note("end"));
		return true;
	} catch {
		return false;
	}
}

// Bun.spawn passes on the first environment, so a run that a test starts is also known by its parent.
const startedByTest = !isWorker && existsSync(`${folder}/bun-${process.ppid}.log`);
if (folder && !startedByTest && awaitEnd()) {
	note(`start ${process.cwd()}`);
	delete process.env.LOCUM_RESULTS;
}
