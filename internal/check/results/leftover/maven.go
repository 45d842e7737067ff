package leftover

import (
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

var (
	mavenTests     = text.Pattern(`\bmvn[wd]?\s(?:[^;&|]*\s)?(?:test|integration-test|verify|package|install)(?:$|[\s;&|])`)
	mavenVerifies  = text.Pattern(`\s(?:integration-test|verify|install)\b`)
	mavenBanner    = text.Pattern(`^\[INFO\] --- (?:maven-)?(?:surefire|failsafe)\b`)
	mavenLeftOut   = text.Pattern(`^\[INFO\] (.+?) \.* ?SKIPPED$`)
	mavenTestGoal  = text.Pattern(`^\S*:maven-(?:surefire|failsafe)-plugin:`)
	mavenForkEnded = text.Pattern(`^\[ERROR\] .*(The forked VM terminated.*|There was a timeout.*|There was an error in the forked process)`)
	mavenFailsFast = text.Pattern(`skipAfterFailureCount[=>]\s*[1-9]`)
)

// maven reads from Maven's output whether it set out to run tests, and what kept it from running them all.
// The tests themselves are in its JUnit XML.
func (r *reader) maven() {
	if strings.Contains(r.Command, "mvn") && mavenTests().MatchString(r.Command) {
		r.started("maven")
	}
	for _, line := range r.lines {
		if !strings.HasPrefix(line, "[INFO] ") && !strings.HasPrefix(line, "[ERROR] ") {
			continue
		}
		if mavenBanner().MatchString(line) {
			r.started("maven")
		}
		if match := mavenForkEnded().FindStringSubmatch(line); match != nil {
			r.started("maven")
			r.fault(record.StoppedEarly, match[1], "")
		}
		if goal, ok := strings.CutPrefix(line, "[ERROR] Failed to execute goal "); ok {
			r.mavenGoalFailed(goal)
		}
		if strings.HasPrefix(line, "[ERROR] The build could not read") {
			r.started("maven")
			r.didNotBuild(strings.TrimPrefix(line, "[ERROR] "))
		}
	}
	if r.testsFailed {
		r.mavenLeftOut()
	}
}

// mavenGoalFailed notes why a goal failed.
func (r *reader) mavenGoalFailed(goal string) {
	r.started("maven")
	switch {
	case !mavenTestGoal().MatchString(goal):
		r.didNotBuild("Failed to execute goal " + goal)
	case strings.Contains(goal, "There are test failures"), strings.HasSuffix(strings.TrimSpace(goal), ":"):
		r.testsFailed = true
	default:
		r.fault(record.StoppedEarly, "Failed to execute goal "+goal, "")
	}
}

// mavenLeftOut notes the tests that a failure kept from running.
func (r *reader) mavenLeftOut() {
	summarised := false
	for _, line := range r.lines {
		summarised = summarised || strings.HasPrefix(line, "[INFO] Reactor Summary")
		if match := mavenLeftOut().FindStringSubmatch(line); summarised && match != nil {
			r.fault(record.StoppedEarly, "Maven skipped the module "+match[1], "")
		}
	}
	pom := r.smallFile("pom.xml")
	if !summarised && !r.printed("BUILD FAILURE") && strings.Contains(pom, "<module>") {
		r.fault(record.StoppedEarly, "Maven stopped at a failure, and with --quiet it does not say which modules it skipped", "")
	}
	if mavenFailsFast().MatchString(r.Command + pom) {
		r.fault(record.StoppedEarly, "Maven is set to skip the tests after a failure", "")
	}
	integrationTests := strings.Contains(pom, "maven-failsafe-plugin") && mavenVerifies().MatchString(r.Command)
	if integrationTests && !r.printed("failsafe") {
		r.fault(record.StoppedEarly, "Maven stopped at a failure, before the integration tests", "")
	}
}
