package verdict

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestWhatTheTestsRanWithout(t *testing.T) {
	token := record.Need{Kind: record.VariableWithheld, Name: "API_TOKEN"}
	database := record.Need{Kind: record.HostWithheld, Name: "localhost:5432"}
	readByAdd := Want{Need: token, Files: []string{"tests/add.py"}}
	readByHelper := Want{Need: token, Files: []string{"tests/conftest.py"}, Shared: true}
	shownByAdd := Want{Need: database, Tests: []string{"add"}, InOutput: true}
	dismissing := Policy{Without: []string{"API_*", "localhost:5432"}}
	with := func(w Want, base, patched record.Trial) Checked {
		return Checked{Base: ran(base), Patched: ran(patched), Wants: []Want{w}}
	}
	same := func(w Want, trial record.Trial) Checked { return with(w, trial, trial) }

	checkPasses(t, []passesCase{
		{"tests that silently do nothing", usual, same(readByAdd, tests("add")), "patch_ready variable_withheld"},
		{"and are dismissed", dismissing, same(readByAdd, tests("add")), "verified waived:variable_withheld"},
		{"a skip that names a server", usual, same(shownByAdd, tests("~add", "mul")), "patch_ready host_withheld"},
		{"a failure in the file that reads it", allowFailing, same(readByAdd, tests("!add", "mul")),
			"checks_failed something_withheld variable_withheld still=add"},
		{"a failure under a helper that reads it", usual, same(readByHelper, tests("add", "!mul")),
			"checks_failed something_withheld variable_withheld still=mul"},
		{"an old failure elsewhere", usual, same(readByAdd, tests("add", "!mul")), "no_regressions still_failing variable_withheld repair still=mul"},
		{"a dismissed failure", dismissing, same(shownByAdd, tests("!add", "mul")), "verified waived:still_failing waived:host_withheld still=add"},
		{"dismissing hides no other failure", dismissing, same(readByHelper, tests("add", "!mul")),
			"no_regressions still_failing waived:variable_withheld repair still=mul"},
		{"a want that the patch brings", usual, with(shownByAdd, tests("add"), tests("!add")), "checks_failed tests_broke repair broken=add"},
		{"a whole check that lacks a variable", usual, same(readByHelper, whole(1)), "checks_failed check_lacked variable_withheld"},
		{"a whole check that lacks a server", usual, same(shownByAdd, whole(1)), "checks_failed check_lacked host_withheld"},
		{"a whole check that the patch breaks", usual, with(readByHelper, whole(0), whole(1)), "checks_failed check_failed variable_withheld repair"},
		{"tests that do not load without it", usual, same(readByHelper, unbuilt), "checks_failed build_fails variable_withheld"},
	})
}
