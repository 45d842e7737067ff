package bench_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

// busyFiles is how many of a suite's test files keep the processor busy.
const busyFiles = 6

// suite is a project whose tests count primes. In its strings, @ stands for a file's number or a round's.
type suite struct {
	name, check string
	tools       []string
	// files hold the code and one quick test file. busy is repeated under the name busyName.
	files          map[string]string
	busyName, busy string
	// editCode adds a function. editTests changes a quick test, and adds one for that function.
	editCode, editTests string
}

func suites() []suite {
	return []suite{
		{
			name: "Go", check: "go test -count=1 ./...", tools: []string{"go"},
			files: map[string]string{
				"go.mod":        "module m\n\ngo 1.22\n",
				"prime.go":      "package m\n\nfunc Count(n int) (count int) {\nnext:\n\tfor i := 2; i < n; i++ {\n\t\tfor j := 2; j*j <= i; j++ {\n\t\t\tif i%j == 0 {\n\t\t\t\tcontinue next\n\t\t\t}\n\t\t}\n\t\tcount++\n\t}\n\treturn count\n}\n",
				"quick_test.go": "package m\n\nimport \"testing\"\n\nfunc TestQuick(t *testing.T) { if Count(10) != 4 { t.Fail() } }\n",
			},
			busyName:  "busy@/busy_test.go",
			busy:      "package busy\n\nimport (\"m\"; \"testing\")\n\nfunc TestBusy(t *testing.T) { if m.Count(4000000) < @ { t.Fail() } }\n",
			editCode:  "echo 'func Round() int { return @ }' >>prime.go",
			editTests: "sed -i 's/(10)/(11)/' quick_test.go; echo 'func TestRound(t *testing.T) { if Round() < 0 { t.Fail() } }' >>quick_test.go",
		},
		{
			name: "Python", check: "pytest", tools: []string{"pytest"},
			files: map[string]string{
				"prime.py":      "def count(n):\n    return sum(all(i % j for j in range(2, int(i**0.5) + 1)) for i in range(2, n))\n",
				"test_quick.py": "import prime\n\ndef test_quick(): assert prime.count(10) == 4\n",
				".gitignore":    "__pycache__\n.pytest_cache\n",
			},
			busyName:  "test_busy@.py",
			busy:      "import prime\n\ndef test_busy(): assert prime.count(220000) > @\n",
			editCode:  "echo 'def turn(): return @' >>prime.py",
			editTests: "sed -i 's/(10)/(11)/' test_quick.py; echo 'def test_turn(): assert prime.turn() >= 0' >>test_quick.py",
		},
		{
			name: "Node", check: "node --test", tools: []string{"node"},
			files: map[string]string{
				"prime.js":      "exports.count = (n) => { let c = 0; next: for (let i = 2; i < n; i++) { for (let j = 2; j * j <= i; j++) if (i % j === 0) continue next; c++; } return c; };\n",
				"quick.test.js": "const test = require('node:test'), assert = require('assert'), prime = require('./prime');\ntest('quick', () => assert(prime.count(10) === 4));\n",
			},
			busyName:  "busy@.test.js",
			busy:      "require('node:test')('busy', () => require('assert')(require('./prime').count(3500000) > @));\n",
			editCode:  "echo 'exports.round = () => @;' >>prime.js",
			editTests: `sed -i 's/(10)/(11)/' quick.test.js; echo 'test("round", () => assert(prime.round() >= 0));' >>quick.test.js`,
		},
		{
			name: "Rust", check: "cargo test --offline", tools: []string{"cargo"},
			files: map[string]string{
				"Cargo.toml":     "[package]\nname = \"m\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
				"Cargo.lock":     "version = 3\n\n[[package]]\nname = \"m\"\nversion = \"0.1.0\"\n",
				"src/lib.rs":     "pub fn count(n: u32) -> usize { (2..n).filter(|i| (2..).take_while(|j| j * j <= *i).all(|j| i % j != 0)).count() }\n",
				"tests/quick.rs": "#[test]\nfn quick() { assert_eq!(m::count(10), 4); }\n",
				".gitignore":     "target\n",
			},
			busyName:  "tests/busy@.rs",
			busy:      "#[test]\nfn busy() { assert!(m::count(600000) > @); }\n",
			editCode:  "echo 'pub fn round() -> i32 { @ }' >>src/lib.rs",
			editTests: "sed -i 's/(10)/(11)/' tests/quick.rs; echo '#[test] fn round() { assert!(m::round() >= 0); }' >>tests/quick.rs",
		},
	}
}

func numbered(text string, n int) string { return strings.ReplaceAll(text, "@", strconv.Itoa(n)) }

// waits times the verdict from the delegate's end, against one run of the tests in the shell after the same edit.
func waits(b *testing.B, out *table, s suite) {
	for n := range busyFiles {
		s.files[numbered(s.busyName, n)] = numbered(s.busy, n)
	}
	w := rig.New(b, rig.Options{Files: s.files, Tools: s.tools})
	round := 0
	editCode := func() string {
		round++
		return numbered(s.editCode, round)
	}
	inShell := contender{before: func() { w.Sh(editCode()) }, run: func() { w.Sh(s.check) }, after: func() { w.Git("checkout", ".") }}
	w.Sh(s.check)
	testRun := race(3, inShell)[0]
	// These make the base known, and fill the spare workspaces.
	waitAfter(w, s.check, editCode())
	waitAfter(w, s.check, editCode()+"; "+s.editTests)

	stay := fmt.Sprintf("; sleep %.3f", testRun.Seconds())
	input := s.name
	for _, c := range []struct {
		measure, then string
		limit         float64
	}{
		{"edits code, and goes on for T", stay, 0.2},
		{"edits code and tests, and goes on for T", "; " + s.editTests + stay, 0.2},
		{"stops after an edit to code", "", 1.15},
		{"stops after edits to code and tests", "; " + s.editTests, 1.5},
	} {
		var samples []time.Duration
		for range 3 {
			samples = append(samples, waitAfter(w, s.check, editCode()+c.then))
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
