package limits

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// These tests use plain folders in the shape of cgroups, since few machines delegate real ones to a test.

func TestFindCgroupHome(t *testing.T) {
	for name, c := range map[string]struct {
		membership, controllers, ownLimit string
		found                             bool
	}{
		"delegated":            {"0::/apps/shell\n", "cpu memory pids\n", "max\n", true},
		"no memory controller": {"0::/apps/shell\n", "pids\n", "max\n", false},
		"already limited":      {"0::/apps/shell\n", "memory pids\n", "1000000\n", false},
		"version 1":            {"4:memory:/apps/shell\n0::/apps/shell\n", "memory pids\n", "max\n", false},
		"a container's root":   {"0::/\n", "memory pids\n", "max\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			write(t, root+"/apps/cgroup.subtree_control", c.controllers)
			write(t, root+"/apps/shell/memory.max", c.ownLimit)
			if os.Geteuid() == 0 {
				if findCgroupHome(root, c.membership) != "" {
					t.Error("root took a cgroup that was not delegated")
				}
				if err := unix.Setxattr(root+"/apps", "user.delegate", []byte("1"), 0); err != nil {
					t.Skip(err)
				}
			}
			if got := findCgroupHome(root, c.membership); (got == root+"/apps") != c.found {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestCgroupReportsWhatTheKernelEnforced(t *testing.T) {
	group, err := makeCgroup(t.TempDir(), Caps{Memory: 1 << 20, Processes: 4})
	if err != nil {
		t.Fatal(err)
	}
	defer group.remove()
	dir := group.dir.Name()
	if got := slices.Concat(readWords(dir, "memory.max"), readWords(dir, "pids.max")); !slices.Equal(got, []string{"17825792", "20"}) {
		t.Errorf("the limits are %q", got)
	}
	for _, c := range []struct {
		memory, pids string
		want         Resource
	}{
		// Reaching the limit only makes the kernel drop cached files.
		{"max 9\noom 0\noom_kill 0\n", "max 0\n", ""},
		{"max 9\noom 1\noom_kill 1\n", "max 0\n", Memory},
		{"max 0\noom 0\noom_kill 0\n", "max 2\n", Processes},
	} {
		write(t, filepath.Join(dir, "memory.events"), c.memory)
		write(t, filepath.Join(dir, "pids.events"), c.pids)
		if got := group.heldBack(); got != c.want {
			t.Errorf("%q and %q gave %q", c.memory, c.pids, got)
		}
	}
}

func TestACommandStartsWithoutTheCgroupThatRefusesIt(t *testing.T) {
	group, err := makeCgroup(t.TempDir(), Caps{})
	if err != nil {
		t.Fatal(err)
	}
	defer group.remove()
	var enclosed []bool
	err = (&Watch{cgroup: group}).Enclose(syscall.SysProcAttr{}, func(attr syscall.SysProcAttr) error {
		enclosed = append(enclosed, attr.UseCgroupFD)
		if attr.UseCgroupFD {
			return errors.New("refused")
		}
		return nil
	})
	if err != nil || !slices.Equal(enclosed, []bool{true, false}) {
		t.Errorf("tries: %v, error: %v", enclosed, err)
	}
}
