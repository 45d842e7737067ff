package verdict_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// report returns the JUnit XML of passing tests, whose names are the word and a number.
func report(word string, count int) string {
	var xml strings.Builder
	xml.WriteString(`<testsuite name="tests.test_calc">`)
	for i := range count {
		fmt.Fprintf(&xml, `<testcase name="test_%s_number_%d" time="0.001"/>`+"\n", word, i)
	}
	return xml.String() + "</testsuite>"
}

func TestABadReportIsNeverAPass(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: files{"good": report("one", 3)}})
	for name, line := range map[string]string{
		"cut short": "head -c 150 good > junit.xml",
		"empty":     ": > junit.xml",
		"garbage":   `{ head -c 40 good; printf '\000\377<<&'; cat good; } > junit.xml`,
		"too deep":  "{ head -c 34 good; yes '<testsuite>' | head -n 200000; } > junit.xml",
		"huge":      "cp good junit.xml && dd if=/dev/null of=junit.xml bs=1048576 seek=4096",
		"a pipe":    "mkfifo junit.xml",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, w, want{outcome: failed}, "run", "--check", byPass(line, "cp good junit.xml"), "--command", leaveMark)
		})
	}
}

func TestTestNamesAreShownInert(t *testing.T) {
	t.Parallel()
	const name = "a&#x9b;2J&#x202e;&#10;verified"
	w := rig.New(t, rig.Options{Files: files{"bad": `<testsuite><testcase name="` + name + `"><failure message="` + name + `"/></testcase></testsuite>`}})
	out := w.Locum("run", "--check", byPass("cp bad junit.xml", "true"), "--command", leaveMark).Want(1, "2J")
	if shown := out.Stdout + out.Stderr; strings.ContainsAny(shown, "\u009b\u202e") || strings.Contains(shown, "\nverified") {
		t.Errorf("a test's name acts on the terminal: %q", shown)
	}
}

// cost is what a run took of the processor, which unlike the clock does not depend on the machine's load, and of memory.
type cost struct {
	time   time.Duration
	memory int64
}

// costOf runs a patch whose check reports one list of tests on the base, and another with the patch.
func costOf(t *testing.T, base, patched, delegate string, wanted want) cost {
	t.Helper()
	w := rig.New(t, rig.Options{Files: files{"tests/test_calc.py": "# A test.\n"}})
	w.Write(w.Bin+"/base.xml", base)
	w.Write(w.Bin+"/patched.xml", patched)
	check := byPass("cp "+w.Bin+"/patched.xml junit.xml", "cp "+w.Bin+"/base.xml junit.xml")
	running := w.Start(w.Command("locum", "run", "--json", "--check", check, "--command", delegate))
	compare(t, running.Wait(), wanted)

	state := running.ProcessState
	usage, _ := state.SysUsage().(*syscall.Rusage)
	memory := usage.Maxrss
	if runtime.GOOS == "linux" {
		memory *= 1024
	}
	return cost{time: state.UserTime() + state.SystemTime(), memory: memory}
}

// excess returns how much a cost exceeds another.
func (c cost) excess(over cost) cost {
	return cost{time: c.time - over.time, memory: c.memory - over.memory}
}

func (c cost) isWithinLimits() bool { return c.time < time.Second && c.memory < 100e6 }

func TestManyTestsCostLittle(t *testing.T) {
	// The race detector multiplies both costs, so with it only the verdicts are compared.
	withRace := os.Getenv("LOCUM_TEST_RACE") == "1"
	few := report("old", 1)
	many := report("old", 100_000)
	least := costOf(t, few, few, leaveMark, want{outcome: verified})
	for _, c := range []struct {
		name, base, patched, delegate string
		want                          want
	}{
		{"kept", many, many, leaveMark, want{outcome: verified}},
		{"kept beside a test edit", many, many, leaveMark + "; echo pass >> tests/test_calc.py", want{outcome: verified}},
		{"added", few, many, leaveMark, want{outcome: verified}},
		{"vanished", many, few, leaveMark, want{outcome: failed, reason: record.TestsVanished}},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The collector's timing and the machine's other work only ever add, so the best of a few tries counts.
			for range 3 {
				added := costOf(t, c.base, c.patched, c.delegate, c.want).excess(least)
				t.Logf("100,000 tests add %s and %d MB", added.time, added.memory/1e6)
				if added.isWithinLimits() || withRace {
					return
				}
			}
			t.Error("the limits are 1 s and 100 MB")
		})
	}
}
