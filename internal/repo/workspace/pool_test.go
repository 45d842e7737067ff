package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/locum/locum/internal/repo/workspace"
)

func wantError(t failer, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func wantMessage(t failer, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one that says %q", err, part)
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"git worktree add -q ../linked; ln -s live/d ../alias; mkdir -p ../plain/.git ../broken; w ../broken/.git 'gitdir: /nowhere'")
	for dir, want := range map[string]string{
		"live":   "{/live . [/live/.git]}",
		"alias":  "{/live d [/live/.git]}",
		"linked": "{/linked . [/live/.git/worktrees/linked /live/.git]}",
		"plain":  "{/plain . []}",
	} {
		p, err := workspace.Find(filepath.Join(r.dir, dir))
		check(t, err)
		equal(t, dir, strings.ReplaceAll(fmt.Sprint(p), r.dir, ""), want)
	}
	for dir, want := range map[string]string{
		"/": "not a project", os.Getenv("HOME"): "not a project", r.live + "/a": "not a folder", r.live + "/no": "no such file",
		r.live + "/.git/refs": "inside a .git", r.dir + "/broken": "git worktree repair",
	} {
		_, err := workspace.Find(dir)
		wantMessage(t, err, want)
	}
}

func TestDotfilesRepositoryDoesNotClaimFoldersInHome(t *testing.T) {
	r := newRig(t, repo)
	t.Setenv("HOME", r.live)
	p, err := workspace.Find(r.live + "/d")
	check(t, err)
	equal(t, "root", p.Root, r.live+"/d")
}

func TestEightRunsAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"touch .git/index.lock .git/config.lock")
	project, err := workspace.Find(r.live + "/d")
	check(t, err)
	slots := make([]*workspace.Slot, 8)
	var group errgroup.Group
	for i := range slots {
		group.Go(func() (err error) {
			if slots[i], err = r.pool.Acquire(t.Context(), workspace.AcquireOptions{Owner: fmt.Sprint("run", i)}); err == nil {
				_, err = slots[i].Mirror(t.Context(), project, workspace.MirrorOptions{})
			}
			return err
		})
	}
	check(t, group.Wait())
	var taken []string
	for _, s := range slots {
		equal(t, "files", names(files(t, s.Tree, false)), "a d/b")
		taken = append(taken, s.Name)
		check(t, s.Release())
	}
	slices.Sort(taken)
	equal(t, "different slots", fmt.Sprint(len(slices.Compact(taken))), "8")
}

func TestClaimOutlivesItsProcess(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t, repo), t.Context()
	r.mirror(workspace.MirrorOptions{})
	sh(t, r.Tree, "w a more")
	wantError(t, r.pool.Remove("0"), workspace.ErrBusy)
	short, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
	defer cancel()
	_, err := r.pool.Reclaim(short, "run")
	wantError(t, err, context.DeadlineExceeded)
	check(t, r.Abandon())

	wantError(t, r.pool.Remove("0"), workspace.ErrBusy)
	_, err = r.pool.Acquire(ctx, workspace.AcquireOptions{Owner: "next", Name: "0"})
	wantError(t, err, workspace.ErrBusy)
	other, err := r.pool.Acquire(ctx, workspace.AcquireOptions{Owner: "next"})
	check(t, err)
	equal(t, "the next run's slot", other.Name, "1")
	check(t, other.Release())
	slots, err := r.pool.Slots()
	if err != nil || len(slots) != 2 || slots[0].Owner != "run" || slots[0].Size == 0 || slots[0].Used == 0 || slots[1].Owner != "" {
		t.Fatalf("slots: %+v, %v", slots, err)
	}

	r.Slot, err = r.pool.Reclaim(ctx, "run")
	check(t, err)
	equal(t, "salvaged patch", summary(r.capture().Patch), "a")
	check(t, r.Release())
	_, err = r.pool.Reclaim(ctx, "run")
	wantError(t, err, fs.ErrNotExist)

	// A run that dies before its Mirror is not credited with what the last one left.
	released := r.Slot
	r.Slot, err = r.pool.Acquire(ctx, workspace.AcquireOptions{Owner: "late", Name: "0"})
	check(t, err)
	wantError(t, released.Release(), fs.ErrClosed)
	check(t, r.Abandon())
	r.Slot, err = r.pool.Reclaim(ctx, "late")
	check(t, err)
	equal(t, "patch without a base", summary(r.capture().Patch), "")
	check(t, r.Release())

	wantMessage(t, r.pool.Remove("../live"), "not the name")
	check(t, r.pool.Remove("0"))
	_, err = os.Stat(r.Tree)
	wantError(t, err, fs.ErrNotExist)
	sh(t, r.live, "git fsck")
}
