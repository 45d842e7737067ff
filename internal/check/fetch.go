package check

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox/toolchain"
	"github.com/locum/locum/internal/util/text"
)

// Some tools download what a build needs as it runs, which a check cannot do. When one says that it could not,
// a set-up step downloads it, and the check runs again.

// fetcher is one such tool.
type fetcher struct {
	// signs are its words for a download that failed, and manifests the files that mark its project.
	signs, manifests []string
	// command returns the line that downloads for the project in f, and runs no test. line is the check's own.
	command func(f folder, line string) string
}

// noMavenTests selects a method that no test class has. Skipping the tests would skip the download of their runner too.
const noMavenTests = "-U '-Dtest=*#locumFetch' '-Dit.test=*#locumFetch' -DfailIfNoTests=false " +
	"-Dsurefire.failIfNoSpecifiedTests=false -Dfailsafe.failIfNoSpecifiedTests=false"

var fetchers = []fetcher{{
	signs:     []string{"/@v/"},
	manifests: []string{"go.mod", "go.work"},
	command:   func(f folder, _ string) string { return commandOf(installGo(f, "")) },
}, {
	signs:     []string{"--offline was specified", "offline mode (--offline)", "failed to download", "failed to load source for dependency"},
	manifests: []string{"Cargo.toml"},
	command:   func(folder, string) string { return "cargo fetch" },
}, {
	signs:     []string{"Could not transfer artifact", "Could not transfer metadata", "No plugin found for prefix", ": Failed to fetch http", "org.apache.maven.wrapper."},
	manifests: []string{"pom.xml"},
	command:   func(f folder, line string) string { return buildLine(f, line, "mvn", "-B test") + " " + noMavenTests },
}, {
	signs:     []string{"Could not resolve", "Could not download", "could not resolve plugin artifact", "org.gradle.wrapper.Download"},
	manifests: []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"},
	command: func(f folder, line string) string {
		return buildLine(f, line, "gradle", "test") + " " + toolchain.GradleFetch
	},
}}

func commandOf(_ folder, command string) string { return command }

// plainLine matches a line that is one command, to which flags can be added.
var plainLine = text.Pattern(`^[^;&|<>#\n()]+$`)

// buildLine returns the check's own line if that is one call of the program or of its wrapper, since its goals
// decide what is needed. Otherwise it returns a call with the usual goals.
func buildLine(f folder, line, program, usual string) string {
	wrapper := program + "w"
	if first, _, _ := strings.Cut(line, " "); plainLine().MatchString(line) && slices.Contains([]string{program, wrapper}, path.Base(first)) {
		return line
	}
	if f.has(wrapper) {
		return "sh ./" + wrapper + " " + usual
	}
	return program + " " + usual
}

// Fetch returns the set-up step that downloads what a trial of c says it could not, if it says so.
// A trial whose tests ran, some to pass and some to fail, has its result: another try could only hide a flaky one.
func (pl Plan) Fetch(c Check, trial record.Trial) (Check, bool) {
	has := func(outcome record.Outcome) bool {
		return slices.ContainsFunc(trial.Report.Tests, func(t record.Test) bool { return t.Outcome == outcome })
	}
	if pl.top.root == "" || trial.Check.Passed || trial.Check.TimedOut || (has(record.TestPassed) && has(record.TestFailed)) {
		return Check{}, false
	}
	log, _ := os.ReadFile(trial.Check.Log) // A log that cannot be read tells of no download.
	output := string(log)
	for _, tool := range fetchers {
		if !slices.ContainsFunc(tool.signs, func(sign string) bool { return strings.Contains(output, sign) }) {
			continue
		}
		for f := range pl.top.in(workingDir(c)).upwards() {
			if f.first(tool.manifests...) == "" {
				continue
			}
			line := c.Command
			if f.dir != c.Dir {
				line = ""
			}
			fetch := Check{Command: tool.command(f, line), Reason: c.Label() + " lacks downloads", Dir: f.dir}
			return fetch, fetch.Command != ""
		}
	}
	return Check{}, false
}

// workingDir returns the folder that a check works in, after a cd at its start.
func workingDir(c Check) string {
	if all := commands(c.Command); len(all) > 0 && len(all[0]) == 2 && all[0][0] == "cd" {
		return path.Join(c.Dir, all[0][1])
	}
	return c.Dir
}
