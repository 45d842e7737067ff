package bench_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

func inOrder[V any](m map[int]V) iter.Seq2[int, V] {
	return func(yield func(int, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

func latencies(b *testing.B, out *table) {
	w, input := named("small").open(b)
	w.Env["LOCUM_HOME"] = w.Home + "/locum"
	warm(w)
	times := race(21, contender{run: locum(w, "run", "--background", "--command", edit), after: locum(w, "wait", "last")})
	out.bound(input, "`run --background` returns, snapshot included", times[0], 100*time.Millisecond)

	var late []time.Duration
	for i := range 21 {
		w.Locum("run", "--background", "--command", fmt.Sprintf("sleep 0.1%02d; %s", i, edit)).Want(0)
		late = append(late, time.Since(w.Result("wait", "last").Ended))
	}
	out.bound("", "`wait` returns, after the run's end", median(late), 50*time.Millisecond)

	stored := store.Store{Dir: w.Env["LOCUM_HOME"] + "/store"}
	have := 0
	for n, limit := range inOrder(map[int]time.Duration{5000: 100 * time.Millisecond, 50_000: 0}) {
		for sample := w.Result("show", "last"); have < n; have++ {
			sample.Started, sample.Thread = time.Now(), ""
			live, err := stored.Create(record.Request{}, &sample, func() {})
			must(b, err)
			must(b, live.Close())
		}
		w.Sh("sync")
		out.bound(fmt.Sprint(n, " stored runs"), "`list`", race(11, timed(locum(w, "list")))[0], limit)
	}
}

func features(b *testing.B, out *table) {
	w, input := named("go").open(b)
	warm(w)
	times := race(7, status(w),
		timed(locum(w, "run", "--command", edit, "--check", "true")),
		timed(locum(w, "continue", "last")),
		timed(locum(w, "check", "last")),
		timed(locum(w, "exec", "--", "true")),
		contender{run: locum(w, "run", "--no-check", "--branch=bench", "--command", edit), after: func() { w.Git("branch", "-D", "bench") }},
		timed(locum(w, "agy-delegate", "--launch-agy", "--task", "fake: run "+edit)))
	w.Sh("rm -rf .claude")
	for i, measure := range []string{"checked run", "checked `continue`", "`check`", "`exec`", "run with `--branch`", "`agy-delegate` (fake agy)"} {
		out.ratio(input, measure, times[i+1], "`git status`", times[0], 0)
		input = ""
	}

	plan := "goal: eight tasks\ntasks:\n"
	for i := range 8 {
		plan += fmt.Sprintf("  - {id: t%d, task: write a file, scope: [t%[1]d], command: 'sleep 2; echo x >t%[1]d'}\n", i)
	}
	round := 0
	team := contender{
		// A new plan, or there would be nothing left to do.
		before: func() {
			round++
			w.Write(w.Root+"/plan.yaml", strings.ReplaceAll(plan, "a file", fmt.Sprint("file ", round)))
			w.Sh("sync")
		},
		run: locum(w, "team", "--plan", w.Root+"/plan.yaml", "--no-review", "--no-check"),
	}
	race(1, team)
	out.bound("", "`team` of eight 2-second tasks", race(3, team)[0], 4*time.Second)
	transcript(b, out, w)
}

func transcript(b *testing.B, out *table, w *rig.World) {
	call, err := json.Marshal(map[string]any{"type": "assistant", "message": map[string]any{"content": []any{
		map[string]any{"type": "tool_use", "id": "1", "name": "Bash", "input": map[string]string{"command": "go test ./..."}},
	}}})
	must(b, err)
	result := `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"` + strings.Repeat(`ok  some/package 0.1s\n`, 100) + `"}]}}`
	w.Write(w.Root+"/pair", string(call)+"\n"+result)
	path := w.Root + "/transcript.jsonl"
	w.Sh(fmt.Sprintf(`yes "$(cat %s/pair)" | head -n %d >%s; sync`, w.Root, 2*(200_000_000/(len(call)+len(result))), path))
	var kilobytes int64
	// It holds no delegation, so the audit fails it.
	took := race(3, timed(func() { kilobytes = peak(w, 1, "audit", path) }))[0]
	out.bound("A 200 MB transcript", "`audit`", took, 2*time.Second)
	out.megabytes("", "its peak memory", kilobytes, 60)
}
