package lane_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/locum/locum/internal/store/cache/lane"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSet(t testing.TB) lane.Set {
	t.Helper()
	return lane.Set{
		Dir:      t.TempDir(),
		Mounted:  true,
		Movable:  func(name string) bool { return name == "movable" },
		Lasts:    func(path string) bool { return path != "brief" },
		KeptTime: func(_ string, modified time.Time) time.Time { return modified },
	}
}

func acquire(t testing.TB, set lane.Set) *lane.Lane {
	t.Helper()
	l, err := set.Acquire(t.Context())
	must(t, err)
	return l
}

func sh(t testing.TB, l *lane.Lane, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = l.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// pass runs a script in a lane, and returns what it prints.
func pass(t testing.TB, set lane.Set, keep bool, script string) string {
	t.Helper()
	l := acquire(t, set)
	out := sh(t, l, script)
	if keep {
		must(t, l.Keep())
	}
	must(t, l.Release())
	return out
}

func want(t testing.TB, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got:\n%s\nwant:\n%s", got, wanted)
	}
}

const (
	fill = "mkdir -p d/e; echo good > d/f; echo more > d/e/g; chmod +x d/e/g; ln -s d/f link; touch -t 202001010000 d/f"
	// describe prints every name, and what matters of the files that fill makes.
	describe = "find . | sort; cat d/f d/e/g; readlink link; ls -ln d/f d/e/g"
)

func TestWhatAPassWritesIsGoneInTheNext(t *testing.T) {
	for name, script := range map[string]string{
		"a new file":                      "echo x > d/e/new",
		"an edit that keeps size and age": "echo evil > d/f; touch -t 202001010000 d/f",
		"an edit through a hard link":     "ln d/f other; echo evil > other; rm other",
		"another mode":                    "chmod -x d/e/g",
		"another time":                    "touch d/f",
		"swapped files":                   "mv d/f x; mv d/e/g d/f; mv x d/e/g",
		"a link turned elsewhere":         "rm link; ln -s d/e/g link",
		"a link in place of a folder":     "mv d moved; ln -s moved d",
		"a folder in place of a file":     "rm d/f link; mkdir -p d/f/x link",
		"a pipe in place of a file":       "rm d/f; mkfifo d/f",
		"locked folders":                  "mkdir -p new/x; chmod 0 new d/e d .",
		"a link in place of the lane":     `lane=$PWD; mv "$lane" "$lane-moved"; ln -s / "$lane"`,
	} {
		t.Run(name, func(t *testing.T) {
			set := newSet(t)
			kept := pass(t, set, true, fill+";"+describe)
			pass(t, set, false, script)
			want(t, pass(t, set, false, describe), kept)
		})
	}
}

func TestPassesAtOnceShareOnlyWhatWasKept(t *testing.T) {
	set := newSet(t)
	pass(t, set, true, "echo old > f")
	patched := acquire(t, set)
	sh(t, patched, "echo evil > f")

	want(t, pass(t, set, true, "cat f; echo new > f"), "old")
	want(t, sh(t, patched, "cat f"), "evil")
	want(t, pass(t, set, false, "cat f"), "new")
	must(t, patched.Release())
}

func TestBasePassesAtOnceLeaveOneWholeCache(t *testing.T) {
	set := newSet(t)
	pass(t, set, true, "echo shared > s")
	var lanes []*lane.Lane
	for i := range 4 {
		lanes = append(lanes, acquire(t, set))
		sh(t, lanes[i], fmt.Sprintf("echo %d | tee a > b", i))
	}
	sh(t, lanes[0], "echo shared > s")
	var group sync.WaitGroup
	for _, l := range lanes {
		group.Go(func() {
			if err := l.Keep(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	want(t, pass(t, set, false, "cmp a b; cat s; ls ../lasting/blobs | grep -c ."), "shared\n3")
	for _, l := range lanes {
		must(t, l.Release())
	}
}

func TestLaneOfAKilledPassWaitsForItsProcesses(t *testing.T) {
	set := newSet(t)
	killed := acquire(t, set)
	survivor := exec.Command("sh", "-c", "read _; echo late > f")
	survivor.Dir = killed.Dir
	survivor.ExtraFiles = []*os.File{killed.Lock}
	input, err := survivor.StdinPipe()
	must(t, err)
	must(t, survivor.Start())
	must(t, killed.Lock.Close())

	next := acquire(t, set)
	must(t, input.Close())
	must(t, survivor.Wait())
	want(t, sh(t, next, "ls"), "")
	want(t, pass(t, set, false, "basename $PWD; ls"), filepath.Base(killed.Dir))
	must(t, next.Release())
}

func TestWarmLaneIsNotCopiedAgain(t *testing.T) {
	set := newSet(t)
	pass(t, set, true, fill)
	changed := func() time.Time {
		l := acquire(t, set)
		must(t, l.Keep())
		must(t, l.Release())
		info, err := os.Stat(filepath.Join(l.Dir, "d"))
		must(t, err)
		return info.ModTime()
	}
	if first, second := changed(), changed(); !first.Equal(second) {
		t.Error("a file was replaced")
	}
}

func TestAnotherPathGetsOnlyWhatIsMovable(t *testing.T) {
	set := newSet(t)
	set.Mounted = false
	first := acquire(t, set)
	pass(t, set, true, "mkdir movable fixed")
	must(t, first.Release())

	warmest := acquire(t, set)
	want(t, sh(t, warmest, "ls"), "fixed\nmovable")
	want(t, pass(t, set, false, "ls"), "movable")
	must(t, warmest.Release())
}

func TestKeptFilesAreDatedOnceAndFiltered(t *testing.T) {
	set := newSet(t)
	set.KeptTime = func(_ string, modified time.Time) time.Time { return modified.AddDate(-1, 0, 0) }
	pass(t, set, true, "touch -t 202006010000 f; mkdir brief; touch brief/f; mkfifo pipe")
	pass(t, set, true, "true")
	want(t, pass(t, set, false, "date -r f +%Y; find . ! -type d"), "2019\n./f")
}

func TestDamagedCachesStartEmptyAndFillAgain(t *testing.T) {
	for name, damage := range map[string]string{
		"a lost blob":  "rm ../lasting/blobs/*",
		"a short blob": "for f in ../lasting/blobs/*; do : > $f; done",
		"a torn index": "echo torn > ../lasting/index",
	} {
		t.Run(name, func(t *testing.T) {
			set := newSet(t)
			pass(t, set, true, fill)
			pass(t, set, false, "rm d/f;"+damage)
			want(t, pass(t, set, true, "ls; echo again > f"), "")
			want(t, pass(t, set, false, "cat f"), "again")
		})
	}
}

// BenchmarkPass has the shape of a Go build cache of about 500 MB, without its bulk.
func BenchmarkPass(b *testing.B) {
	for _, files := range []int{0, 10_000} {
		set := newSet(b)
		l := acquire(b, set)
		for i := range files {
			dir := filepath.Join(l.Dir, fmt.Sprintf("%02x", i%256))
			must(b, os.MkdirAll(dir, 0o700))
			must(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%064x-d", i)), []byte("x"), 0o600))
		}
		must(b, l.Keep())
		must(b, l.Release())
		for _, keep := range []bool{false, true} {
			b.Run(fmt.Sprintf("files=%d/keep=%t", files, keep), func(b *testing.B) {
				for b.Loop() {
					l := acquire(b, set)
					if keep {
						must(b, l.Keep())
					}
					must(b, l.Release())
				}
			})
		}
	}
}
