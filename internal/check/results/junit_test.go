package results_test

import (
	"path/filepath"
	"testing"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

const junitReport = `<testsuites><testsuite name="calc">
<testcase name="zero" file="calc.t"/>
<testcase name="add" file="calc.t" line="1"><failure message="got -1, want 5">at /lib/assert.t:9, calc.t:4</failure></testcase>
<testcase name="later"><skipped/></testcase>
</testsuite></testsuites>`

func TestJUnit(t *testing.T) {
	t.Parallel()
	mixed := sample{
		passed:  []string{"calc::zero"},
		failed:  []string{"calc::add"},
		skipped: []string{"calc::later"},
		causes:  map[string]record.Cause{"calc::add": {Place: "calc.t:4", Message: "got -1, want 5"}},
		defined: map[string]string{"calc::zero": "calc.t"},
	}
	conform(t, runner{
		name: "junit", command: "mkdir -p a/b && cat old.xml > a/b/new.xml",
		files: files{"old.xml": junitReport, "calc.t": ""},
		mixed: mixed,
		broken: sample{
			files:  files{"old.xml": `<testsuite name="calc"><error message="calc.t:2: bad syntax"/></testsuite>`},
			faults: fault(record.DidNotBuild, "", "calc.t:2", "bad syntax"),
		},
		exits: sample{files: files{"old.xml": "<testsuite><testcase"}, faults: fault(record.BadReport, "", "", "a/b/new.xml")},
		empty: sample{files: files{"old.xml": "<testsuites/>"}},
		more: map[string]sample{
			"an old report":   {command: "chmod 600 old.xml", unseen: true},
			"a link":          {command: `cat old.xml > "$TMPDIR/r.xml"; ln -s "$TMPDIR/r.xml" junit.xml`, unseen: true},
			"other XML":       {command: "echo '<coverage/>' > report.xml; : > a.xml", unseen: true},
			"an empty report": {command: ": > junit.xml", faults: fault(record.BadReport, "", "", "junit.xml")},
		},
	})
}

func TestJUnitBesideARunnerThatReportsItself(t *testing.T) {
	t.Parallel()
	r := runner{name: "pytest", tools: []string{"pytest"}, files: files{
		"test_a.py": "class TestA:\n    def test_one(self): pass\ndef test_two(): pass\n",
		"other":     `<testsuite name="c"><testcase name="test_two"><failure/></testcase></testsuite>`,
	}}
	own := []string{"test_a.py::TestA::test_one", "test_a.py::test_two"}
	r.try(t, strongest(t), sample{command: "pytest --junitxml=junit.xml", passed: own, changesOutput: true})
	r.try(t, strongest(t), sample{
		command: "pytest --junitxml=junit.xml; cat other > c.xml", changesOutput: true,
		runners: []string{"junit", "pytest"}, passed: own, failed: []string{"c::test_two"},
	})
}

func TestNamedReportsCountOnlyIfTheCheckWroteThem(t *testing.T) {
	t.Parallel()
	r := runner{name: "junit", files: files{"testdata/old.txt": junitReport}}
	box, tree := r.open(t, strongest(t), sample{})
	options := check.RunOptions{Tree: tree, Log: filepath.Join(t.TempDir(), "log"), Reports: []string{"**/*.txt"}}
	trial, err := check.Run(t.Context(), box, check.Check{Command: "cp testdata/old.txt testdata/new.txt"}, options)
	must(t, err)
	r.compareReport(t, sample{passed: []string{"calc::zero"}, failed: []string{"calc::add"}, skipped: []string{"calc::later"}}, trial.Report)
}

func strongest(t *testing.T) sandbox.Enforcer {
	t.Helper()
	enforcer, err := sandbox.Pick("")
	must(t, err)
	return enforcer
}
