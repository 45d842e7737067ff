// Package bench_test times whole locum processes beside the git commands that they are measured against.
// Run it with scripts/bench. It asserts only that each command did its job, never how long it took.
package bench_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// BenchmarkLocum prints one table. Sections can be chosen with -bench Locum/NAME.
func BenchmarkLocum(b *testing.B) {
	var all table
	section := func(name string, run func(*testing.B, *table)) {
		b.Run(name, func(b *testing.B) {
			from := len(all.rows)
			run(b, &all)
			fmt.Print("\n", table{rows: all.rows[from:]}.markdown())
		})
	}
	for _, s := range suites(b) {
		section("wait/"+s.Name, func(b *testing.B, out *table) { waits(b, out, s) })
	}
	for _, t := range trees() {
		section("tree/"+t.name, func(b *testing.B, out *table) { wholeRuns(b, out, t) })
	}
	section("dependencies", dependencies)
	section("patches", largePatches)
	section("switch", branchSwitches)
	section("parallel", parallelRuns)
	section("race", races)
	section("memory", memory)
	section("latency", latencies)
	section("screen", screen)
	section("seal", seal)
	section("doors", doors)
	section("start", startUps)
	section("provider", provider)
	section("features", features)
	section("commands", commands)
	if path := os.Getenv("LOCUM_BENCH_CHART"); path != "" {
		if err := os.WriteFile(path, []byte(all.chart()), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

// contender is one thing to time. Its before and after, if set, are not counted.
type contender struct {
	before, run, after func()
}

func timed(run func()) contender { return contender{run: run} }

// race returns each contender's median time. They take turns, so that a slow spell of the machine hits all alike.
func race(rounds int, contenders ...contender) []time.Duration {
	samples := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, c := range contenders {
			if c.before != nil {
				c.before()
			}
			began := time.Now()
			c.run()
			samples[i] = append(samples[i], time.Since(began))
			if c.after != nil {
				c.after()
			}
		}
	}
	medians := make([]time.Duration, len(contenders))
	for i, s := range samples {
		medians[i] = median(s)
	}
	return medians
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// row is one line of the report.
type row struct{ input, measure, figure, against, target string }

type table struct {
	rows []row
	bars []bars
}

// ratio adds locum's time against another's. limit is the largest ratio that meets the target, or 0 for none.
func (t *table) ratio(input, measure string, ours time.Duration, other string, theirs time.Duration, limit float64) {
	ratio := float64(ours) / float64(theirs)
	t.rows = append(t.rows, row{input, measure, short(ours), fmt.Sprintf("%.3g × %s (%s)", ratio, other, short(theirs)), verdict(limit > 0, ratio <= limit, fmt.Sprintf("≤ %g ×", limit))})
}

// bound adds a time that has a target of its own, or with 0 none.
func (t *table) bound(input, measure string, ours, limit time.Duration) {
	t.rows = append(t.rows, row{input, measure, short(ours), "", verdict(limit > 0, ours <= limit, "≤ "+short(limit))})
}

func (t *table) megabytes(input, measure string, kilobytes, limit int64) {
	t.rows = append(t.rows, row{input, measure, fmt.Sprint(kilobytes*1024/1e6, " MB"), "", verdict(true, kilobytes*1024/1e6 < limit, fmt.Sprint("< ", limit, " MB"))})
}

func verdict(has, met bool, target string) string {
	switch {
	case !has:
		return ""
	case met:
		return target + ", met"
	}
	return target + ", **missed**"
}

func short(d time.Duration) string {
	if d.Abs() < time.Second {
		return fmt.Sprintf("%.3g ms", float64(d.Microseconds())/1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func (t table) markdown() string {
	var b strings.Builder
	for _, r := range t.rows {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", r.input, r.measure, r.figure, r.against, r.target)
	}
	return b.String()
}
