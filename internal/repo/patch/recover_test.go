package patch

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// everyKind is a patch with each kind of step, the tree that it meets, and the result.
func everyKind(t *testing.T) (p *Patch, live, want tree) {
	t.Helper()
	before := tree{"edit": "1", "merge": numbered(9), "gone/deep/f": "1", "file": "1", "dir/sub/f": "1", "link": "->a", "mode": "1", "zz": "1"}
	after := tree{"edit": "2", "merge": numbered(10), "new/deep/f": "2", "file/f": "2", "dir": "2", "link": "->b", "mode": "#!1", "zz": "2"}
	live, want = maps.Clone(before), maps.Clone(after)
	live["merge"], want["merge"] = "mine\n"+numbered(9), "mine\n"+numbered(10)
	return build(t, before, after), live, want
}

// at returns a fault that calls do in place of the nth change.
func at(n int, do func() error) func() error {
	return func() error {
		if n--; n == -1 {
			return do()
		}
		return nil
	}
}

// dies reports whether work reached its nth change, where it stops as a killed process would.
func dies(n int, work func(fault func() error)) (died bool) {
	defer func() {
		if r := recover(); r != nil && !died {
			panic(r)
		}
	}()
	work(at(n, func() error {
		died = true
		panic("killed")
	}))
	return false
}

func wantRecovered(t *testing.T, root, journal string, live, want tree) {
	t.Helper()
	r, err := Recover(t.Context(), journal, nil)
	must(t, err)
	if r != nil && (r.Note != "run 7" || r.Kept != nil) {
		t.Fatalf("recovered %+v", r)
	}
	if r == nil || !r.Finished {
		want = live
	}
	wantTree(t, root, want)
	wantTree(t, journal, nil)
}

func TestAFullDiskAtAnyPointChangesNothing(t *testing.T) {
	t.Parallel()
	p, live, want := everyKind(t)
	for n, reached := 0, true; reached; n++ {
		root, journal := live.write(t, t.TempDir()), t.TempDir()
		reached = false
		applied, err := p.Apply(t.Context(), root, ApplyOptions{Journal: journal, Note: "run 7", fault: at(n, func() error {
			reached = true
			return syscall.ENOSPC
		})})
		switch {
		case applied.Written == nil && errors.Is(err, syscall.ENOSPC):
			wantTree(t, root, live)
			wantTree(t, journal, nil)
		case err != nil:
			wantRecovered(t, root, journal, nil, want)
		default: // It did without a hard link, or left an empty folder.
			got := readTree(t, root)
			maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, "gone/") && strings.HasSuffix(name, "/") })
			if !maps.Equal(got, want) {
				t.Fatalf("fault %d: got %q", n, got)
			}
		}
	}
}

// Each point of an apply, alone and with the user editing an early file, a late one or both; recovery dies once too.
func TestDeathAtAnyPoint(t *testing.T) {
	t.Parallel()
	for seed, edited := range [][]string{nil, {"edit"}, {"zz"}, {"merge", "zz"}} {
		t.Run(strings.Join(edited, "+"), func(t *testing.T) {
			t.Parallel()
			p, live, want := everyKind(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			outcomes := map[bool]bool{}
			for n := 1; ; n++ {
				root, journal := live.write(t, t.TempDir()), t.TempDir()
				if !dies(n, func(fault func() error) {
					_, err := p.Apply(t.Context(), root, ApplyOptions{Journal: journal, fault: fault})
					must(t, err)
				}) {
					break
				}
				if _, err := p.Apply(t.Context(), root, ApplyOptions{Journal: journal}); err == nil {
					t.Fatal("an apply ran over an unrecovered one")
				}
				for _, name := range edited {
					must(t, os.WriteFile(filepath.Join(root, name), []byte("after the crash"), 0o666))
				}
				var r *Recovered
				for _, limit := range []int{random.IntN(25), -1} {
					if !dies(limit, func(fault func() error) {
						var err error
						r, err = (&transaction{journal: journal, fault: fault}).resume()
						must(t, err)
					}) {
						break
					}
				}
				outcomes[r.Finished] = true
				expected := maps.Clone(map[bool]tree{true: want, false: live}[r.Finished])
				for _, name := range edited {
					expected[name] = "after the crash"
				}
				for name := range readTree(t, root) {
					if len(edited) == 2 && !r.Finished && strings.HasPrefix(name, "merge.locum-before") {
						expected[name] = live["merge"]
					}
				}
				wantTree(t, root, expected)
				wantTree(t, journal, nil)
			}
			if len(outcomes) != 2 {
				t.Errorf("want both endings, got %v", outcomes)
			}
		})
	}
}

func TestRollbackKeepsBothVersionsOfAnEditedFile(t *testing.T) {
	t.Parallel()
	before := tree{"a": "old", "b": "old"}
	root, journal := before.write(t, t.TempDir()), t.TempDir()
	// The journal, two staged files, the stage, and a's backup and rename.
	dies(6, func(fault func() error) {
		_, _ = build(t, before, tree{"a": "new", "b": "new"}).Apply(t.Context(), root, ApplyOptions{Journal: journal, fault: fault})
	})
	tree{"a": "new, edited", "b": "old, edited"}.write(t, root)
	r, err := Recover(t.Context(), journal, nil)
	must(t, err)
	contents := slices.Sorted(maps.Values(readTree(t, root)))
	if r.Finished || !slices.Equal(r.Kept, []string{"a"}) || !slices.Equal(contents, []string{"new, edited", "old", "old, edited"}) {
		t.Errorf("recovered %+v with %q", r, contents)
	}
}

func TestAnEditDuringApplyIsNotOverwritten(t *testing.T) {
	t.Parallel()
	p, live, _ := everyKind(t)
	root := live.write(t, t.TempDir())
	live["zz"] = "saved just now"
	_, err := p.Apply(t.Context(), root, ApplyOptions{fault: at(12, func() error {
		return os.WriteFile(filepath.Join(root, "zz"), []byte(live["zz"]), 0o666)
	})})
	if !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
	wantTree(t, root, live)
}

func TestSIGKILL(t *testing.T) {
	t.Parallel()
	if job := strings.Split(os.Getenv("PATCH_TEST_VICTIM"), "\n"); len(job) == 4 {
		p, err := Load(job[0])
		must(t, err)
		n, err := strconv.Atoi(job[3])
		must(t, err)
		_, err = p.Apply(context.Background(), job[1], ApplyOptions{Journal: job[2], Note: "run 7", fault: at(n, func() error {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		})})
		t.Fatalf("still alive: %v", err)
	}
	p, live, want := everyKind(t)
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(40)[:10] {
		root, journal := live.write(t, t.TempDir()), t.TempDir()
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSIGKILL$")
		victim.Env = append(os.Environ(), "PATCH_TEST_VICTIM="+strings.Join([]string{p.Dir, root, journal, strconv.Itoa(n)}, "\n"))
		if out, err := victim.CombinedOutput(); victim.ProcessState.ExitCode() != -1 {
			t.Fatalf("point %d: %v: %s", n, err, out)
		}
		wantRecovered(t, root, journal, live, want)
	}
}
