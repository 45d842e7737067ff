// Package results learns how each test of a check fared, without changing the check's command or its console output.
//
// A runner is often behind make or npm, so the way in is the environment. [Begin] lets every runner prepare the check,
// and [Session.Finish] gathers what they found into one report, with stable names and bounded causes.
//
// # Adding a runner
//
// Add one file, whose init function calls register with a function that prepares a [Session]. Every check pays for
// that function, so it only writes a small file or two, and starts no process. It can:
//
//   - add to the check's environment, with getenv, setenv, prependPath and appendWords;
//   - put a shim where the check can read it, with drop;
//   - stand in front of a program on PATH, with wrap;
//   - see each line of the console, with watch;
//   - read reports once the check has ended, with afterwards, and add what they say to the report.
//
// Then describe some sample projects in a test, and give them to conform, which runs them with the real runner.
//
// CTest, Maven, Gradle and JUnit XML share one search for the files that the check wrote, so their files are in the
// leftover package.
//
// # Events
//
// A shim needs no Go code to read its results. The variable LOCUM_RESULTS names a folder. If it is not set, the shim
// does nothing. Otherwise the shim takes it out of the environment before any test is loaded, so that a runner that the
// tests start themselves is not reported. It then creates MILLISECONDS-PID-ANYTHING.events in that folder, and writes
// one line for each event as it happens, unbuffered:
//
//	start  RUNNER  SUITE
//	test   pass|fail|skip  SUITE  NAME  FILE  PLACE  MESSAGE
//	fault  did_not_build|stopped_early|bad_report  SUITE  PLACE  MESSAGE
//	end
//
// Tabs separate the fields, and empty ones at the end may be left out. Within a field a backslash, a tab and a line
// feed are written \\, \t and \n. A file that starts and never ends is a fault of the suite in its start line, which is
// empty if the process runs several. Paths are absolute, also in a SUITE: that keeps two projects in one check apart.
// A PLACE is FILE:LINE.
//
// # Limits
//
// The reports of one check may hold 500,000 tests in 128 MiB, and an event 1 MiB. More is a fault.
package results
