package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

// races times four candidates that take two seconds each, under a check that waits for one.
func races(b *testing.B, out *table) {
	const test = "import time\nimport unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n" +
		"    def test_waits(self):\n        time.sleep(1)\n"
	for _, c := range []struct{ measure, check, more string }{
		{"race", "sleep 1", "true"},
		{"race in which each adds a test", "python3 -m unittest", `printf '\n    def test_%[1]d(self):\n        assert calc.value\n' >> test_calc.py`},
	} {
		w := rig.New(b, rig.Options{Tools: []string{"python3"}, Files: map[string]string{".gitignore": "__pycache__\n", "calc.py": "value = 0\n", "test_calc.py": test}})
		args := []string{"race", "--no-review", "--check", c.check}
		for i := 1; i <= 4; i++ {
			args = append(args, "--command", fmt.Sprintf("sleep 2; echo 'value = %[1]d' > calc.py; "+c.more, i))
		}
		// Each race gets a base that no pass is remembered for.
		round := 0
		newBase := func() {
			round++
			w.Write("round.txt", fmt.Sprint(round))
		}
		times := race(3, contender{before: newBase, run: locum(w, args...)})
		out.bound("Four candidates of 2 s, a check of 1 s", c.measure, times[0], 6*time.Second)
	}
}
