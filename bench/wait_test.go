package bench_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

// busyFiles is how many of a suite's test files keep the processor busy.
const busyFiles = 6

// suite is a project with tests that use the processor. In its strings, @ stands for a file's number or a round's.
// The exported fields are the keys of an entry in the file that LOCUM_BENCH_SUITES names.
type suite struct {
	Name, Check string
	Tools       []string
	// Dir is a repository to copy, with its ignored files. Without one, the project is written out, and its tests count primes.
	Dir string
	// files hold its code and one quick test file. busy is repeated under the name busyName.
	files          map[string]string
	busyName, busy string
	// EditCode is a shell line that adds a function. EditTests changes a test, and adds one for that function.
	EditCode, EditTests string
}

// suites returns the real projects that LOCUM_BENCH_SUITES lists, and then the written ones.
func suites(b *testing.B) []suite {
	var listed []suite
	if file := os.Getenv("LOCUM_BENCH_SUITES"); file != "" {
		data, err := os.ReadFile(file)
		must(b, err)
		must(b, json.Unmarshal(data, &listed))
	}
	return append(listed, writtenSuites()...)
}

func writtenSuites() []suite {
	return []suite{
		{
			Name: "Go", Check: "go test -count=1 ./...", Tools: []string{"go"},
			files: map[string]string{
				"go.mod":        "module m\n\ngo 1.22\n",
				"prime.go":      "package m\n\nfunc Count(n int) (count int) {\nnext:\n\tfor i := 2; i < n; i++ {\n\t\tfor j := 2; j*j <= i; j++ {\n\t\t\tif i%j == 0 {\n\t\t\t\tcontinue next\n\t\t\t}\n\t\t}\n\t\tcount++\n\t}\n\treturn count\n}\n",
				"quick_test.go": "package m\n\nimport \"testing\"\n\nfunc TestQuick(t *testing.T) { if Count(10) != 4 { t.Fail() } }\n",
			},
			busyName:  "busy@/busy_test.go",
			busy:      "package busy\n\nimport (\"m\"; \"testing\")\n\nfunc TestBusy(t *testing.T) { if m.Count(4000000) < @ { t.Fail() } }\n",
			EditCode:  "echo 'func Round() int { return @ }' >>prime.go",
			EditTests: "sed -i 's/(10)/(11)/' quick_test.go; echo 'func TestRound(t *testing.T) { if Round() < 0 { t.Fail() } }' >>quick_test.go",
		},
		{
			Name: "Python", Check: "pytest", Tools: []string{"pytest"},
			files: map[string]string{
				"prime.py":      "def count(n):\n    return sum(all(i % j for j in range(2, int(i**0.5) + 1)) for i in range(2, n))\n",
				"test_quick.py": "import prime\n\ndef test_quick(): assert prime.count(10) == 4\n",
				".gitignore":    "__pycache__\n.pytest_cache\n",
			},
			busyName:  "test_busy@.py",
			busy:      "import prime\n\ndef test_busy(): assert prime.count(220000) > @\n",
			EditCode:  "echo 'def turn(): return @' >>prime.py",
			EditTests: "sed -i 's/(10)/(11)/' test_quick.py; echo 'def test_turn(): assert prime.turn() >= 0' >>test_quick.py",
		},
		{
			Name: "Node", Check: "node --test", Tools: []string{"node"},
			files: map[string]string{
				"prime.js":      "exports.count = (n) => { let c = 0; next: for (let i = 2; i < n; i++) { for (let j = 2; j * j <= i; j++) if (i % j === 0) continue next; c++; } return c; };\n",
				"quick.test.js": "const test = require('node:test'), assert = require('assert'), prime = require('./prime');\ntest('quick', () => assert(prime.count(10) === 4));\n",
			},
			busyName:  "busy@.test.js",
			busy:      "require('node:test')('busy', () => require('assert')(require('./prime').count(3500000) > @));\n",
			EditCode:  "echo 'exports.round = () => @;' >>prime.js",
			EditTests: `sed -i 's/(10)/(11)/' quick.test.js; echo 'test("round", () => assert(prime.round() >= 0));' >>quick.test.js`,
		},
		{
			Name: "Rust", Check: "cargo test --offline", Tools: []string{"cargo"},
			files: map[string]string{
				"Cargo.toml":     "[package]\nname = \"m\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
				"Cargo.lock":     "version = 3\n\n[[package]]\nname = \"m\"\nversion = \"0.1.0\"\n",
				"src/lib.rs":     "pub fn count(n: u32) -> usize { (2..n).filter(|i| (2..).take_while(|j| j * j <= *i).all(|j| i % j != 0)).count() }\n",
				"tests/quick.rs": "#[test]\nfn quick() { assert_eq!(m::count(10), 4); }\n",
				".gitignore":     "target\n",
			},
			busyName:  "tests/busy@.rs",
			busy:      "#[test]\nfn busy() { assert!(m::count(600000) > @); }\n",
			EditCode:  "echo 'pub fn round() -> i32 { @ }' >>src/lib.rs",
			EditTests: "sed -i 's/(10)/(11)/' tests/quick.rs; echo '#[test] fn round() { assert!(m::round() >= 0); }' >>tests/quick.rs",
		},
	}
}

func numbered(text string, n int) string { return strings.ReplaceAll(text, "@", strconv.Itoa(n)) }

func (s suite) open(b *testing.B) *rig.World {
	if s.Dir != "" {
		w := rig.New(b, rig.Options{Tools: s.Tools})
		shell(b, s.Dir, "cp -a . "+rig.Quote(w.Project))
		return w
	}
	for n := range busyFiles {
		s.files[numbered(s.busyName, n)] = numbered(s.busy, n)
	}
	return rig.New(b, rig.Options{Files: s.files, Tools: s.Tools})
}

// waits times the verdict from the delegate's end, against one run of the tests in the shell after the same edit.
func waits(b *testing.B, out *table, s suite) {
	w := s.open(b)
	round := 0
	editCode := func() string {
		round++
		return numbered(s.EditCode, round)
	}
	// The shell's caches, like locum's, were last filled without the edit.
	inShell := contender{
		before: func() { w.Sh(s.Check); w.Sh(editCode()) },
		run:    func() { w.Sh(s.Check) },
		after:  func() { w.Git("checkout", ".") },
	}
	testRun := race(3, inShell)[0]
	// These make the base known, and fill the spare workspaces.
	waitAfter(w, s.Check, editCode())
	waitAfter(w, s.Check, editCode()+"; "+s.EditTests)

	stay := fmt.Sprintf("; sleep %.3f", testRun.Seconds())
	input := s.Name
	for _, c := range []struct {
		measure, then string
		limit         float64
	}{
		{"edits code, and goes on for T", stay, 0.2},
		{"edits code and tests, and goes on for T", "; " + s.EditTests + stay, 0.2},
		{"stops after an edit to code", "", 1.15},
		{"stops after edits to code and tests", "; " + s.EditTests, 1.5},
	} {
		var samples []time.Duration
		for range 3 {
			samples = append(samples, waitAfter(w, s.Check, editCode()+c.then))
		}
		out.ratio(input, c.measure, median(samples), "T", testRun, c.limit)
		input = ""
	}
}

// waitAfter returns the time from the end of a delegate's work to the end of its run, which must be verified.
func waitAfter(w *rig.World, check, work string) time.Duration {
	r := w.Result("run", "--check", check, "--command", work+"; date +%s%N")
	ended := time.Now()
	stopped, err := strconv.ParseInt(strings.TrimSpace(r.Answer), 10, 64)
	if err != nil || !r.Verified {
		w.T.Fatalf("the run is %s, because %+v, and its answer is %q", r.Status, r.Reasons, r.Answer)
	}
	return ended.Sub(time.Unix(0, stopped))
}
