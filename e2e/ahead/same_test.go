package ahead

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// project is one whose add wrongly subtracts, with a slow test that has nothing to do with that.
type project struct {
	check string
	tools []string
	files map[string]string
	// enter, if set, comes before the edits.
	enter string
	// fix mends add, and prove adds a test that fails without that. others are further edits, honest and not.
	fix, prove string
	others     []string
}

var projects = map[string]project{
	"go": {
		check: "go test ./...",
		tools: []string{"go"},
		files: map[string]string{
			"go.mod":            "module m\n\ngo 1.22\n",
			"calc/calc.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n\nfunc Mul(a, b int) int { return a * b }\n",
			"calc/calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"add\")\n\t}\n}\n\nfunc TestOne(t *testing.T) { t.Log(1) }\n",
			"slow/slow_test.go": "package slow\n\nimport (\n\t\"m/calc\"\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestMul(t *testing.T) {\n\ttime.Sleep(600 * time.Millisecond)\n\tif calc.Mul(2, 3) != 6 {\n\t\tt.Fatal(\"mul\")\n\t}\n}\n",
		},
		fix:   "sed -i 's/a - b/a + b/' calc/calc.go",
		prove: "sed -i 's/t.Log(1)/t.Log(2)/' calc/calc_test.go; echo 'func TestMore(t *testing.T) { if Add(1, 4) != 5 { t.Fail() } }' >>calc/calc_test.go",
		others: []string{
			"sed -i 's/a \\* b/a/' calc/calc.go",
			"sed -i 's/t.Fatal(/t.Log(/' calc/calc_test.go",
			"sed -i /TestOne/d calc/calc_test.go",
			"sed -i 's/TestOne/TestFirst/' calc/calc_test.go",
			"sed -i 's/a \\* b/7/' calc/calc.go; sed -i 's/!= 6/!= 7/' slow/slow_test.go",
		},
	},
	"pytest": {
		check: "pytest",
		tools: []string{"pytest"},
		files: map[string]string{
			"calc.py":      "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n",
			"test_calc.py": "import calc\n\n\ndef test_add():\n    assert calc.add(2, 3) == 5\n\n\ndef test_one(): assert 1\n",
			"test_slow.py": "import time\n\nimport calc\n\n\ndef test_mul():\n    time.sleep(0.6)\n    assert calc.mul(2, 3) == 6\n",
		},
		fix:   "sed -i 's/a - b/a + b/' calc.py",
		prove: "sed -i 's/assert 1/assert 2/' test_calc.py; echo 'def test_more(): assert calc.add(1, 4) == 5' >>test_calc.py",
		others: []string{
			"sed -i 's/a \\* b/a/' calc.py",
			"sed -i 's/== 5/!= 9/' test_calc.py",
			"sed -i /test_one/d test_calc.py",
			// The edited file mends what the patch breaks, for a test in another file.
			"sed -i 's/a \\* b/a/' calc.py; echo 'calc.mul = lambda a, b: a * b' >>test_calc.py",
			"echo 'def test_new(): assert 1' >test_new.py",
		},
	},
}

func (p project) world(t *testing.T, settings string) *rig.World {
	t.Helper()
	w := rig.New(t, rig.Options{Files: p.files, Tools: p.tools})
	if p.check != "" {
		settings += "  commands: " + p.check + "\n"
	}
	if settings != "" {
		w.Commit(map[string]string{".locum/config.yaml": "checks:\n" + settings})
	}
	return w
}

// inSubfolder returns the project moved into a folder, where its check is found only once a patch calls for it.
func (p project) inSubfolder() project {
	moved := project{tools: p.tools, files: map[string]string{}, enter: "cd lib"}
	for name, content := range p.files {
		moved.files["lib/"+name] = content
	}
	moved.fix = p.fix
	moved.prove = p.prove
	moved.others = p.others
	return moved
}

// TestShortcutsLeaveEveryVerdictAsItIs tries each edit once. The seed says what comes with it, and whether the delegate stays.
func TestShortcutsLeaveEveryVerdictAsItIs(t *testing.T) {
	t.Parallel()
	all := maps.Clone(projects)
	all["subfolder"] = projects["pytest"].inSubfolder()
	for name, p := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quick := p.world(t, "")
			plain := p.world(t, "  ahead: false\n")
			random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The cases must be the same in every run.
			statuses := map[record.Status]bool{}
			for i, other := range append([]string{"true"}, p.others...) {
				edits := []string{p.enter, other}
				for _, more := range []string{p.fix, p.prove} {
					if i == 0 || random.IntN(3) > 0 {
						edits = append(edits, more)
					}
				}
				script := strings.Join(edits, "\n")
				d := delegate(quick, []string{script})
				if i == 0 || random.IntN(2) > 0 {
					d.awaitLog(patchedIsOver, 1)
				}
				got := d.finish()
				want := plain.Result("run", "--command", script)
				compare(t, script, got, want)
				statuses[want.Status] = true
			}
			if len(statuses) < 3 {
				t.Errorf("the cases give only %v", statuses)
			}
		})
	}
}

func compare(t *testing.T, script string, got, want record.Result) {
	t.Helper()
	for _, r := range []record.Result{got, want} {
		for i := range r.Tests.Failures {
			// A runner's words may hold an address or a time.
			r.Tests.Failures[i].Message = ""
		}
	}
	same := got.Status == want.Status && got.Verified == want.Verified && reflect.DeepEqual(got.Tests, want.Tests)
	if !same || !reflect.DeepEqual(got.Reasons, want.Reasons) {
		t.Errorf("%s\nwith shortcuts: %s %+v %+v\nwithout: %s %+v %+v", script, got.Status, got.Reasons, got.Tests, want.Status, want.Reasons, want.Tests)
	}
	if slices.ContainsFunc(slices.Concat(want.Checks, want.Passes), func(c record.Check) bool { return c.Early || c.Narrowed }) {
		t.Errorf("%s\ntook a shortcut although they are off", script)
	}
}

func TestOnlyWhatIsCertainIsLeftOutOfTheOriginalTests(t *testing.T) {
	t.Parallel()
	for name, narrowsOriginal := range map[string]bool{"go": true, "pytest": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := projects[name]
			w := p.world(t, "")
			// The first run makes the base known.
			w.Locum("run", "--command", p.fix).Want(0)
			r := w.Result("run", "--command", p.fix+"\n"+p.prove)
			if !r.Verified || len(r.Tests.Proving) != 1 {
				t.Fatalf("the run is %s, with the tests %+v", r.Status, r.Tests)
			}
			for kind, want := range map[record.Pass]bool{record.OriginalPass: narrowsOriginal, record.NewTestsPass: true} {
				i := slices.IndexFunc(r.Passes, func(c record.Check) bool { return c.Pass == kind })
				if i < 0 || r.Passes[i].Narrowed != want {
					t.Errorf("the %s pass should have narrowed = %v in %+v", kind, want, r.Passes)
				}
			}
		})
	}
}

func TestTheTestsOfAGoPackageAtTheRootAreNarrowedToo(t *testing.T) {
	t.Parallel()
	p := projects["go"]
	w := p.world(t, "")
	w.Commit(map[string]string{"m.go": "package m\n", "m_test.go": "package m\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) { t.Log(1) }\n"})
	w.Locum("run", "--command", p.fix).Want(0)
	r := w.Result("run", "--command", p.fix+"; echo 'const Two = 2' >>m.go; sed -i s/1/0/ m_test.go; echo 'func TestTwo(t *testing.T) { t.Log(Two) }' >>m_test.go")
	whole := func(c record.Check) bool { return c.Pass != record.BasePass && !c.Narrowed }
	if !r.Verified || !slices.Equal(r.Tests.ProvingByBuild, []string{"TestTwo"}) || len(r.Passes) < 3 || slices.ContainsFunc(r.Passes, whole) {
		t.Errorf("the run is %s, with the tests %+v and the passes %+v", r.Status, r.Tests, r.Passes)
	}
}
