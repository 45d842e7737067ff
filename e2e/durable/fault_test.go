package durable_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

const faultFiles = 40

func faultProject() map[string]string {
	files := map[string]string{}
	for i := range faultFiles {
		files[fmt.Sprintf("d%d/f%d", i%4, i)] = "start\n"
	}
	return files
}

// killer kills commands at a random point of the time that they usually take.
type killer struct {
	w      *rig.World
	random *rand.Rand
	usual  time.Duration
}

func (k *killer) run(args ...string) {
	began := time.Now()
	p := k.w.Start(k.w.Command("locum", args...))
	// The first is left alone, to learn that time.
	if k.usual == 0 {
		p.Wait().Want(0)
		k.usual = time.Since(began)
		return
	}
	timer := time.AfterFunc(time.Duration(k.random.Float64()*float64(k.usual)), func() { _ = p.Process.Kill() })
	defer timer.Stop()
	if p.Wait().Code == 0 {
		k.usual = time.Since(began)
	}
}

func TestKillingARunAnywhereLosesNothing(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w, signals, flags := world(t, rig.Options{Enforcer: enforcer, Files: faultProject()})
		k, seen := &killer{w: w, random: rand.New(rand.NewPCG(1, 2))}, map[string]int{}
		for i := range faults() {
			marker, edited := rig.Marker(), fmt.Sprint(signals, "/edited-", i)
			// Each round has something to copy, and its own mark on every file.
			w.Write("d0/f0", fmt.Sprintln("live", i))
			before, known := rig.Digest(t, w.Project), len(list(w))
			line := fmt.Sprintf("setsid sleep %s & for f in d*/*; do echo round-%d >>$f; done; touch %s", marker, i, edited)
			k.run(append([]string{"run", "--command", line, "--check", "grep round d0/f0"}, flags...)...)

			runs := list(w)
			rig.Eventually(t, "no orphan", func() bool { return len(rig.Survivors(t, marker)) == 0 })
			rig.Unchanged(t, w.Project, before)
			if len(runs) == known {
				if seen["no record"]++; w.Exists(edited) {
					t.Fatalf("round %d: the delegate worked, and there is no record", i)
				}
				continue
			}
			r := w.Result("wait", runs[0].ID)
			seen[fmt.Sprint(r.Status, " with patch: ", r.Patch != nil)]++
			if _, problems, err := store.Verify(r.Bundle); err != nil || len(problems) > 0 || (r.Status != record.Interrupted && r.Status != record.PatchReady) {
				t.Fatalf("round %d: %s, %q, %v", i, r.Status, problems, err)
			}
			changes := slices.DeleteFunc(strings.Split(w.Locum("diff", r.ID).Want(0).Stdout, "\n"), func(line string) bool {
				return !strings.HasPrefix(line, "+round") && !strings.HasPrefix(line, "-live") && !strings.HasPrefix(line, "-start")
			})
			if w.Exists(edited) && len(changes) != faultFiles || slices.ContainsFunc(changes, func(c string) bool { return c != fmt.Sprint("+round-", i) }) {
				t.Fatalf("round %d: %s, and the patch has %q", i, r.Status, changes)
			}
		}
		t.Log(seen)
	})
}

func TestKillingAnApplyAnywhereLeavesAllOrNothing(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{Files: faultProject()})
	k, seen := &killer{w: w, random: rand.New(rand.NewPCG(3, 4))}, map[string]int{}
	for i := range faults() {
		line := fmt.Sprintf("for f in d*/*; do echo %d >$f; done; rm -rf new-*; mkdir new-%[1]d; echo x >new-%[1]d/f", i)
		r := w.Result("run", "--command", line)
		before := rig.Digest(t, w.Project)
		k.run("apply", r.ID)

		recovery := w.Locum("show", r.ID).Want(0).Stderr
		settled := rig.Digest(t, w.Project)
		w.Locum("apply", r.ID).Want(0)
		nothing, all := len(before.Changes(settled)) == 0, len(settled.Changes(rig.Digest(t, w.Project))) == 0
		if nothing == all || w.Read("d3/f39") != fmt.Sprintln(i) {
			t.Fatalf("round %d: the killed apply left %q (%s)", i, before.Changes(settled), recovery)
		}
		seen[fmt.Sprint("applied: ", all, ", recovered: ", recovery != "")]++
	}
	t.Log(seen)
}
