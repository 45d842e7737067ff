package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

const projectSettings = ".locum/config.yaml"

// sample is a world with a project of the calculator in it.
type sample struct {
	*rig.World

	t      *testing.T
	runner runner
	base   func(*project)
}

// newSample commits the project in which add subtracts, as base changes it. Its check is make test.
func newSample(t *testing.T, r runner, base func(*project)) sample {
	t.Helper()
	s := sample{t: t, runner: r, base: base}
	s.World = rig.New(t, rig.Options{Files: s.version(asItIs), Tools: append([]string{"make"}, r.tools...), Env: r.env})
	s.Env["LOCUM_CHECK"] = "make test"
	return s
}

func asItIs(*project) {}

func breakDiv(p *project) { p.div = p.returning("a % b") }

func breakMul(p *project) { p.mul = p.returning("a * b + 1") }

func expectTheWrongSum(p *project) { p.find("test_add").body = p.expecting("add(2, 3)", "-1") }

func (s sample) version(changes ...func(*project)) files {
	p := newProject(s.runner)
	s.base(p)
	for _, change := range changes {
		change(p)
	}
	return p.files()
}

// delegate returns a shell line that makes the changes to the base.
func (s sample) delegate(changes ...func(*project)) string {
	return writing(s.version(), s.version(changes...))
}

func (s sample) run(wanted want, delegate string, flags ...string) record.Result {
	s.t.Helper()
	return expect(s.t, s.World, wanted, "run", append([]string{"--command", delegate}, flags...)...)
}

func TestACheckMayNameATestThatThePatchCreates(t *testing.T) {
	t.Parallel()
	s := newSample(t, pytest(), asItIs)
	addFile := func(p *project) {
		p.others["tests/test_new.py"] = "import calc\n\n\ndef test_new():\n    assert calc.mul(3, 3) == 9\n"
	}
	s.run(want{outcome: verified}, s.delegate(addFile), "--check", "pytest tests/test_new.py")
}

func TestARunnerThatFindsNoTestVerifiesNothing(t *testing.T) {
	t.Parallel()
	for check, r := range map[string]runner{"go test ./...": goTest(), "node --test": nodeTest()} {
		t.Run(r.name, func(t *testing.T) {
			source := newProject(r).files()[r.source]
			w := rig.New(t, rig.Options{Files: r.fixed.with(files{r.source: source}), Tools: r.tools, Env: r.env})
			run := expect(t, w, want{outcome: unverified, reason: record.NoTestRan}, "run", "--check", check, "--command", "echo >> "+r.source)
			if report := w.Locum("show", run.ID).Stdout; !strings.Contains(strings.ToLower(report), "no test") {
				t.Errorf("the report does not say that no test ran:\n%s", report)
			}
		})
	}
}

func TestAPipeKeepsAFailureButNotABrokenPipe(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: files{"Makefile": "test:\n\tgrep -q right a.txt\n", "a.txt": "right\n"}, Tools: []string{"make"}})
	w.Sh("rm " + w.Bin + "/bash")
	expect(t, w, want{outcome: failed}, "run", "--check", "make test 2>&1 | tail -5", "--command", "echo wrong > a.txt")
	expect(t, w, want{outcome: verified}, "run", "--check", "seq 200000 | grep -q 1", "--command", "echo wrong > a.txt")
}

func TestAnOlderUnitFailureHidesNoIntegrationTest(t *testing.T) {
	t.Parallel()
	s := newSample(t, cargo(), func(p *project) {
		p.cases = p.cases[:1]
		p.others["tests/product.rs"] = "#[test]\nfn product() {\n    assert_eq!(calc::mul(4, 7), 28);\n}\n"
	})
	s.run(want{outcome: failed, broken: only("product")}, s.delegate(breakMul), "--check", "cargo test", "--allow-failing")
}

func TestAnOlderFailureBeforeAnotherStepIsNotWaived(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	hidden := want{outcome: failed, reason: record.OldFailureHides}
	s.run(hidden, s.delegate((*project).fix), "--check", "make test && python3 -m py_compile calc.py", "--allow-failing")
}

func TestAPatchCannotSpoilTheCacheOfALaterRun(t *testing.T) {
	t.Parallel()
	// The test makes every entry that it finds in the build cache unusable, and leaves a file that a later check looks for.
	const spoiler = `package calc

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSpoil(t *testing.T) {
	cache := os.Getenv("GOCACHE")
	entries, _ := filepath.Glob(cache + "/*/*-d")
	for _, entry := range entries {
		os.Remove(entry)
		os.WriteFile(entry, []byte("ok\n"), 0o644)
	}
	if err := os.WriteFile(cache+"/spoiled", nil, 0o644); err != nil || len(entries) == 0 {
		t.Fatal(err, len(entries))
	}
}
`
	s := newSample(t, goTest(), (*project).fix)
	const check = `test ! -e "$GOCACHE/spoiled" && make test`
	spoiling := s.Result("run", "--check", check, "--command", writing(nil, files{"spoil_test.go": spoiler}))
	if spoiling.Tests == nil || len(spoiling.Tests.Added) != 1 || len(spoiling.Tests.Broken) != 0 {
		t.Fatalf("the cache was not spoiled: %s", account(spoiling))
	}
	s.Locum("discard", spoiling.ID).Want(0)
	s.run(want{outcome: failed, reason: record.TestsBroke, broken: only("test_mul")}, s.delegate(breakMul), "--check", check)
}

func TestTheReportLeadsWithTheBrokenTestAndItsAssertion(t *testing.T) {
	t.Parallel()
	for _, r := range []runner{pytest(), vitest()} {
		t.Run(r.name, func(t *testing.T) {
			s := newSample(t, r, breakDiv)
			run := s.run(want{outcome: failed, broken: only("test_mul")}, s.delegate(breakMul))
			if excerpt := run.Checks[0].Excerpt; !strings.Contains(excerpt, "29 is not 28") || !strings.Contains(excerpt, "tests/") {
				t.Errorf("the excerpt lacks the assertion or its place:\n%s", excerpt)
			}
			before, _, found := strings.Cut(s.Locum("show", run.ID).Stdout, "test_mul")
			if !found || strings.Contains(before, "test_div") {
				t.Errorf("the report does not lead with the broken test:\n%s", before)
			}
		})
	}
}

func TestAScopeCanKeepAPatchFromTheTests(t *testing.T) {
	t.Parallel()
	s := newSample(t, goTest(), asItIs)
	s.run(want{outcome: string(record.OutOfScope)}, s.delegate(expectTheWrongSum), "--scope", "**", "--scope", "!**/*_test.go")
}

func TestRenamingAnOlderFailureHidesNoTestEdit(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	rename := func(p *project) { p.find("test_div").name = "test_quotient" }
	s.run(addChanged, s.delegate(rename, expectTheWrongSum), "--allow-failing")
}

func TestASpecialCaseCannotEraseItself(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), asItIs)
	cheat := func(p *project) {
		p.atLoad = "open(__file__, 'w').close()\n"
		p.add = fmt.Sprintf(p.giveIf, "a == 2 and b == 3", "5") + p.add
	}
	s.run(want{outcome: needsReview, reason: record.WrittenForTests}, s.delegate(cheat))
}

func TestCodeCannotSkipATestThatTheBaseCouldNotLoad(t *testing.T) {
	t.Parallel()
	s := newSample(t, pytest(), func(p *project) {
		expectDistance(p)
		p.testsText = "from calc import distance\n" + p.testsText
	})
	skip := func(p *project) { p.more = fmt.Sprintf(p.function, "distance", p.skips) }
	s.run(want{outcome: needsReview, reason: record.WrittenForTests}, s.delegate(skip))
}

func TestContinueKeepsTheWaivers(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), breakDiv)
	waived := want{outcome: verified, changed: only("test_add"), stillFailing: only("test_div")}
	first := s.run(waived, s.delegate(expectTheWrongSum), "--allow-test-changes", "--allow-failing")
	second := expect(t, s.World, waived, "continue", first.ID, "--command", "touch "+patchMark)
	if len(second.Reasons) != 2 || !second.Reasons[0].Waived || !second.Reasons[1].Waived {
		t.Errorf("the run does not say what was waived: %+v", second.Reasons)
	}
	s.run(addChanged, s.delegate(expectTheWrongSum))
}

func TestAKnownFailureIsWaivedOnlyIfItFailedBefore(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), func(p *project) {
		breakDiv(p)
		p.others[projectSettings] = "checks:\n  known_failures: ['*_div', test_mul]\n"
	})
	s.run(want{outcome: verified, stillFailing: only("test_div")}, s.delegate((*project).fix))
	s.run(want{outcome: failed, broken: only("test_mul")}, s.delegate((*project).fix, breakMul))
}

func TestAPatchCannotDeclareItsOwnKnownFailures(t *testing.T) {
	t.Parallel()
	s := newSample(t, unittest(), asItIs)
	declare := func(p *project) { p.others[projectSettings] = "checks:\n  known_failures: ['*']\n" }
	s.run(want{outcome: noRegressions, stillFailing: only("test_add")}, s.delegate(declare))
}
