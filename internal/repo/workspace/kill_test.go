package workspace_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/locum/locum/internal/repo/workspace"
)

const victimVariable = "WORKSPACE_TEST_VICTIM"

// victim mirrors, spoils and resets a slot until it is killed. It prints a line before each step.
func victim(dir string) {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	p, err := workspace.Find(filepath.Join(dir, "live"))
	must(err)
	s, err := workspace.Pool{Dir: filepath.Join(dir, "pool")}.Acquire(ctx, workspace.AcquireOptions{Owner: "victim", Name: "0"})
	must(err)
	spoil := func() {
		must(os.RemoveAll(filepath.Join(s.Tree, "d")))
		must(os.WriteFile(filepath.Join(s.Tree, "a"), []byte("spoiled"), 0o644))
	}
	for {
		fmt.Println("mirror")
		_, err = s.Mirror(ctx, p, workspace.MirrorOptions{})
		must(err)
		spoil()
		fmt.Println("reset")
		must(s.Reset(ctx, nil))
		spoil()
	}
}

func TestNextMirrorRepairsAfterAKill(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"for i in $(seq 40); do echo $i >d/$i; done; w .gitignore node_modules; commit; w d/node_modules/m js")
	check(t, r.Release())
	for round := range 10 {
		sh(t, r.live, fmt.Sprintf("w d/%d edit; w d/new%[1]d x", round))
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), victimVariable+"="+r.dir), os.Stderr
		out, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		steps := bufio.NewScanner(out)
		for range 1 + round%2 {
			if !steps.Scan() {
				t.Fatal("the victim ended by itself")
			}
		}
		time.Sleep(time.Duration(round*round) * 300 * time.Microsecond) // any moment must do
		check(t, cmd.Process.Kill())
		wantMessage(t, cmd.Wait(), "killed")

		r.Slot, err = r.pool.Reclaim(t.Context(), "victim")
		check(t, err)
		r.mirror(workspace.MirrorOptions{})
		base := r.seen()
		sameFiles(t, "base", base, files(t, r.live, false))
		sh(t, r.Tree, "git status -s; rm -r d")
		equal(t, "files that the patch leaves", names(patched(t, base, r.capture().Patch)), ".gitignore a d/node_modules/m")
		check(t, r.Release())
	}
}
