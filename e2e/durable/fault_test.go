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

// run reports whether the kill came before the command was over.
func (k *killer) run(args ...string) (killed bool) {
	began := time.Now()
	p := k.w.Start(k.w.Command("locum", args...))
	// The first is left alone, to learn that time.
	if k.usual == 0 {
		p.Wait().Want(0)
		k.usual = time.Since(began)
		return false
	}
	timer := time.AfterFunc(time.Duration(k.random.Float64()*float64(k.usual)), func() { _ = p.Process.Kill() })
	defer timer.Stop()
	if p.Wait().Code == 0 {
		k.usual = time.Since(began)
		return false
	}
	return true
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

// Each round kills an apply, an apply of a part and an undo. Every command in turn is the first to meet what they leave.
func TestKillingAnApplyOrAnUndoAnywhereLeavesAllOrNothing(t *testing.T) {
	t.Parallel()
	w, _, _ := world(t, rig.Options{Files: faultProject()})
	random := rand.New(rand.NewPCG(3, 4))
	killers := map[string]*killer{"apply": {w: w, random: random}, "part": {w: w, random: random}, "undo": {w: w, random: random}}
	r := w.Result("run", "--command", "for f in d*/*; do echo new >$f; done; rm -r d1; mkdir new; echo x >new/f")
	part := []string{"apply", r.ID, "--only", "d1/**", "--only", "d2/**", "--only", "new/f"}
	before := rig.Digest(t, w.Project)
	w.Locum(part...).Want(0)
	partly := rig.Digest(t, w.Project)
	w.Locum("apply", r.ID).Want(0)
	applied := rig.Digest(t, w.Project)
	w.Locum("undo").Want(0)
	w.Locum("undo").Want(0)

	followers := [][]string{{"show", r.ID}, {"gc", "--dry-run"}, {"audit", r.ID}, {"discard", "nothing"}, {"doctor"}, {"list"}, {"diff", r.ID}}
	seen := map[string]int{}
	kills := 0
	// kill kills one command, and runs it again if it was rolled back. The log must agree, or a later undo goes wrong.
	kill := func(kind string, from, to rig.Tree, args ...string) {
		if killers[kind].run(args...) {
			kills++
		}
		follower := followers[random.IntN(len(followers))]
		recovered := strings.Contains(w.Locum(follower...).Stderr, "cut short")
		now := rig.Digest(t, w.Project)
		finished := len(to.Changes(now)) == 0
		if !finished && len(from.Changes(now)) > 0 {
			t.Fatalf("a killed %s, and then %s, left %q", kind, follower[0], from.Changes(now))
		}
		seen[fmt.Sprintf("%s finished: %v, recovered: %v", kind, finished, recovered)]++
		if !finished {
			w.Locum(args...).Want(0)
		}
		rig.Unchanged(t, w.Project, to)
	}
	for kills < faults() {
		kill("part", before, partly, part...)
		kill("apply", partly, applied, "apply", r.ID)
		kill("undo", applied, partly, "undo")
		w.Locum("undo").Want(0)
		rig.Unchanged(t, w.Project, before)
	}
	w.Locum("undo").Want(1, "nothing to undo")
	t.Log(kills, "kills:", seen)
}
