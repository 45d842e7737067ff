package leftover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
)

// newCheck returns a check that wrote the files.
func newCheck(t testing.TB, command string, files map[string]string) *Check {
	t.Helper()
	tree := t.TempDir()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(tree, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return &Check{Tree: tree, Root: "/project", Command: command, Known: slices.Values([]record.Test{})}
}

func TestWhatKeepsTestsFromRunningIsAFault(t *testing.T) {
	const (
		mavenFailed  = "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project a: There are test failures.\n"
		gradleFailed = "* What went wrong:\nExecution failed for task ':test'.\n> There were failing tests.\n* Try:\n"
	)
	for name, c := range map[string]struct {
		command, pom, output, notes string
		kind                        record.FaultKind
		message                     string
	}{
		"Maven skips after a failure": {
			command: "mvn test -Dsurefire.skipAfterFailureCount=1", output: mavenFailed,
			kind: record.StoppedEarly, message: "skip the tests",
		},
		"Maven never gets to its integration tests": {
			command: "mvn verify", pom: "maven-failsafe-plugin", output: mavenFailed,
			kind: record.StoppedEarly, message: "integration tests",
		},
		"Maven lacks a dependency": {
			output: "[ERROR] Failed to execute goal on project a: Could not resolve dependencies\n",
			kind:   record.DidNotBuild, message: "Could not resolve",
		},
		"a Gradle task waits for one that failed": {
			output: gradleFailed, notes: "planned :test\nplanned :slowTest\nreached :test\n",
			kind: record.StoppedEarly, message: ":slowTest",
		},
		"Gradle's worker crashes": {
			output: "* What went wrong:\n> Process 'Gradle Test Executor 1' finished with non-zero exit value 3\n",
			kind:   record.StoppedEarly, message: "exit value 3",
		},
		"Kotlin does not compile": {
			output: "e: file:///project/A.kt:3:5 Unresolved reference\n* What went wrong:\nCompilation error\n",
			kind:   record.DidNotBuild, message: "Unresolved reference",
		},
		"Gradle without the init script fails fast": {
			command: "gradle -g home test --fail-fast", output: gradleFailed,
			kind: record.StoppedEarly, message: "--fail-fast",
		},
		"Gradle without the init script is up to date": {
			output: "> Task :a:test UP-TO-DATE\n",
			kind:   record.StoppedEarly, message: "up to date",
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := newCheck(t, c.command, map[string]string{"pom.xml": "<project>" + c.pom})
			check.GradleNotes = c.notes
			for line := range strings.SplitSeq(c.output, "\n") {
				check.See(line)
			}
			got := check.Read()
			if len(got.Runners) != 1 || len(got.Faults) != 1 || got.Faults[0].Kind != c.kind || !strings.Contains(got.Faults[0].Message, c.message) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAReportThatRepeatsARunnerIsLeftOut(t *testing.T) {
	check := newCheck(t, "jest", map[string]string{
		"junit.xml": `<testsuite><testcase classname="calc adds" name="calc adds"><failure/></testcase></testsuite>`,
	})
	check.Known = slices.Values([]record.Test{{Suite: "calc.test.js", Name: "calc > adds", Outcome: record.TestFailed}})
	if got := check.Read(); len(got.Runners)+len(got.Tests)+len(got.Faults) > 0 {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkRead100000(b *testing.B) {
	var report strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&report, "<testcase classname=\"com.example.Test%d\" name=\"adds[%d]\" time=\"0.001\"/>\n", i/100, i)
	}
	check := newCheck(b, "", map[string]string{"junit.xml": "<testsuite>" + report.String() + "</testsuite>"})
	for b.Loop() {
		if got := len(check.Read().Tests); got != 100_000 {
			b.Fatalf("%d tests", got)
		}
	}
}
