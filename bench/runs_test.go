package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/e2e/rig"
)

// locum runs a command that must succeed.
func locum(w *rig.World, args ...string) func() {
	return func() { w.Locum(args...).Want(0) }
}

func oneLine(w *rig.World) func() { return locum(w, "run", "--no-check", "--command", edit) }

func status(w *rig.World) contender { return timed(func() { w.Git("status") }) }

// heavy is for a contender that writes much: it starts with nothing left to flush.
func heavy(w *rig.World, run func()) contender {
	return contender{before: func() { w.Sh("sync") }, run: run}
}

// worktree is a worktree's life, with some work in it.
func worktree(w *rig.World, work string) contender {
	return heavy(w, func() {
		w.Sh(fmt.Sprintf("project=$PWD; git worktree add -q --detach %s && (cd %[1]s && %s && git diff >/dev/null) && git worktree remove --force %[1]s", w.Root+"/worktree", work))
	})
}

// wrapperReplay is the git steps of the v1 wrapper, without its Python. The wrapper never removes its clone.
func wrapperReplay(w *rig.World) contender {
	c := heavy(w, func() {
		w.Sh(`exec >/dev/null; set -e; git status --porcelain=v1 -z -- . ':(exclude).claude'; base=$(git rev-parse HEAD)
			git clone -q --no-hardlinks . ` + w.Root + `/clone; cd ` + w.Root + `/clone; git remote; git remote remove origin; ` + edit + `
			git ls-files --others --exclude-standard -z; git diff --binary $base; git diff --name-only -z $base; git rev-list $base..HEAD
			git rev-parse HEAD; git status --porcelain=v1 -z; git remote -v; git rev-list $base..HEAD`)
	})
	c.after = func() { w.Sh("rm -rf " + w.Root + "/clone") }
	return c
}

// warm fills the pool, and lets what that wrote reach the disk.
func warm(w *rig.World) {
	oneLine(w)()
	w.Sh("sync")
	oneLine(w)()
}

func wholeRuns(b *testing.B, out *table, t tree) {
	w, input := t.open(b)
	cold := contender{before: func() { w.Sh("locum gc && sync") }, run: oneLine(w)}
	slow := race(3, cold, worktree(w, edit), wrapperReplay(w))
	warm(w)
	checked := locum(w, "run", "--check", "true", "--command", edit)
	checked()
	fast := race(21, status(w), timed(oneLine(w)), timed(checked))
	var limits struct{ toStatus, checkedToStatus, toWorktree, coldToWorktree float64 }
	if t.targeted {
		limits.toStatus = 2
		limits.checkedToStatus = 3.5
		limits.toWorktree = 0.1
		limits.coldToWorktree = 1
	}
	if t.name == "small" {
		limits.toWorktree = 2
	}
	out.ratio(input, "warm run", fast[1], "`git status`", fast[0], limits.toStatus)
	out.ratio("", "warm checked run", fast[2], "`git status`", fast[0], limits.checkedToStatus)
	if t.name == "small" {
		out.bound("", "warm run", fast[1], 60*time.Millisecond)
	}
	out.ratio("", "warm run", fast[1], "worktree", slow[1], limits.toWorktree)
	out.ratio("", "cold run", slow[0], "worktree", slow[1], limits.coldToWorktree)
	if t.targeted {
		out.ratio("", "warm run", fast[1], "v1 replay", slow[2], 0)
	}
	if t.targeted || t.name == "small" {
		out.bars = append(out.bars, bars{input, [5]time.Duration{fast[0], fast[1], slow[0], slow[1], slow[2]}})
	}
}

func dependencies(b *testing.B, out *table) {
	for files, limit := range inOrder(map[int]float64{5000: 0, 50_000: 0.2}) {
		w, _ := monorepo(files).open(b)
		warm(w)
		times := race(3, heavy(w, locum(w, "run", "--command", edit, "--check", "test -d node_modules")), worktree(w, `cp -a "$project/node_modules" . && `+edit))
		out.ratio(humanize.Comma(int64(files))+" files in `node_modules`", "warm checked run", times[0], "worktree and `cp -a`", times[1], limit)
	}
}

// editMany appends a line to the first n files that are text.
func editMany(n int) string {
	return fmt.Sprintf(`git ls-files -- '*.go' '*.c' '*.h' | head -n %d | while read -r f; do [ -L "$f" ] || echo edited >>"$f"; done`, n)
}

func largePatches(b *testing.B, out *table) {
	for n, name := range inOrder(map[int]string{5000: "go", 50_000: "linux"}) {
		w, _ := named(name).open(b)
		warm(w)
		undo := func() { w.Sh("git checkout -qf main && sync") }
		// The larger case takes minutes, and runs once.
		times := race(max(1, 15_000/n),
			heavy(w, locum(w, "run", "--no-check", "--command", editMany(n))),
			worktree(w, editMany(n)),
			contender{run: locum(w, "apply", "last"), after: undo},
			contender{run: func() { w.Sh("locum diff last | git apply --whitespace=nowarn") }, after: undo})
		var toWorktree, toGitApply float64
		if n == 5000 {
			toWorktree = 1
			toGitApply = 2
		}
		out.ratio("A patch of "+humanize.Comma(int64(n))+" files", "run", times[0], "worktree", times[1], toWorktree)
		out.ratio("", "apply", times[2], "`git apply`", times[3], toGitApply)
	}
}

func branchSwitches(b *testing.B, out *table) {
	for _, n := range []int{500, 5000} {
		w, _ := named("go").open(b)
		w.Sh("git checkout -qB other && " + editMany(n) + " && git commit -qam other")
		warm(w)
		times := race(5, heavy(w, func() { w.Git("checkout", "-q", "-") }), heavy(w, oneLine(w)))
		w.Sh("git checkout -q main")
		out.ratio("A branch switch of "+humanize.Comma(int64(n))+" files", "the next run", times[1], "`git checkout`", times[0], 0)
	}
}

func parallelRuns(b *testing.B, out *table) {
	for n, name := range inOrder(map[int]string{16: "go", 160: "small"}) {
		w, input := named(name).open(b)
		together := func(name string, args ...string) contender {
			return heavy(w, func() {
				var all []*rig.Process
				for range n {
					all = append(all, w.Start(w.Command(name, args...)))
				}
				for _, p := range all {
					p.Wait().Want(0)
				}
			})
		}
		runs := together("locum", "run", "--no-check", "--command", edit)
		race(2, runs)
		times := race(3, runs, together("git", "status"))
		out.ratio(input, fmt.Sprint(n, " runs at once"), times[0], "as many `git status`", times[1], 0)
	}
}

// peak returns the largest resident size, in KB, of locum or any of its children.
// GNU time stands between, because a child of this process would inherit its high-water mark.
func peak(w *rig.World, exitCode int, args ...string) (kilobytes int64) {
	report := w.Root + "/peak"
	w.Run("/usr/bin/time", append([]string{"--quiet", "--format=%M", "--output=" + report, "locum"}, args...)...).Want(exitCode)
	if _, err := fmt.Sscan(w.Read(report), &kilobytes); err != nil {
		w.T.Fatal(err)
	}
	return kilobytes
}

func memory(b *testing.B, out *table) {
	w, input := named("linux").open(b)
	for _, c := range []struct{ measure, line string }{
		{"cold run", edit},
		{"warm run", edit},
		{"the delegate writes a 500 MB file", "head -c 500000000 /dev/urandom >big"},
		{"the delegate prints 1 GB", "yes | head -c 1000000000; " + edit},
	} {
		out.megabytes(input, "peak memory, "+c.measure, peak(w, 0, "run", "--no-check", "--command", c.line), 150)
		input = ""
	}
	p := w.Start(w.Command("locum", "run", "--no-check", "--command", "sleep 8; "+edit))
	idle := func() (kilobytes, ticks int64) {
		_, err := fmt.Sscan(w.Sh(fmt.Sprintf(`cd /proc/%d; awk '/VmRSS/ {print $2}' status; awk '{print $14 + $15}' stat`, p.Process.Pid)), &kilobytes, &ticks)
		must(b, err)
		return kilobytes, ticks
	}
	time.Sleep(3 * time.Second)
	_, before := idle()
	time.Sleep(4 * time.Second)
	size, after := idle()
	p.Wait().Want(0)
	out.megabytes("", "an idle supervisor", size, 25)
	out.bound("", "its processor time in 4 s", time.Duration(after-before)*10*time.Millisecond, 0)
}
