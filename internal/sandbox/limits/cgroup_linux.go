package limits

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cgroupPrefix starts a cgroup's name, with the id of the supervisor that made it.
	cgroupPrefix = "locum-%d-"
	// keeperThreads and keeperMemory are room for the keeper, which is in the cgroup too.
	keeperThreads = 16
	keeperMemory  = 16 << 20
)

// cgroup is a version 2 control group for one command. The methods heldBack and remove also take nil.
type cgroup struct {
	dir *os.File
}

// cgroupHome is the folder in which this process makes cgroups, or "".
var cgroupHome = sync.OnceValue(func() string {
	membership, _ := os.ReadFile("/proc/self/cgroup") // Without it there is no home.
	home := findCgroupHome(cgroupRoot, string(membership))
	if home != "" {
		removeDeserted(home)
	}
	return home
})

// findCgroupHome returns the parent of this process's cgroup, if that is delegated to the user and has both controllers.
// The process's own cannot serve, because a cgroup that holds processes cannot limit its children.
func findCgroupHome(root, membership string) string {
	// With any other first line, the controllers belong to version 1.
	own, unified := strings.CutPrefix(strings.TrimSpace(membership), "0::")
	if !unified || own == "/" {
		return ""
	}
	own = filepath.Join(root, own)
	parent := filepath.Dir(own)
	controllers := readWords(parent, "cgroup.subtree_control")
	if !slices.Contains(controllers, "memory") || !slices.Contains(controllers, "pids") || !isDelegated(parent) {
		return ""
	}
	// A command must not leave behind a limit that someone has put on locum itself.
	for _, file := range []string{"memory.max", "memory.high", "cpu.max"} {
		if words := readWords(own, file); len(words) > 0 && words[0] != "max" {
			return ""
		}
	}
	return parent
}

// isDelegated goes by the owner. Root owns every cgroup, so it goes by the attribute that systemd sets.
func isDelegated(dir string) bool {
	if os.Geteuid() == 0 {
		_, err := unix.Getxattr(dir, "user.delegate", nil)
		return err == nil
	}
	var stat unix.Stat_t
	return unix.Stat(dir, &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// removeDeserted removes the cgroups of supervisors that were killed. The kernel refuses for one that is still in use.
func removeDeserted(home string) {
	entries, _ := os.ReadDir(home) // The next run tries again.
	for _, entry := range entries {
		var supervisor int
		_, err := fmt.Sscanf(entry.Name(), cgroupPrefix, &supervisor)
		if err == nil && errors.Is(unix.Kill(supervisor, 0), unix.ESRCH) {
			_ = os.Remove(filepath.Join(home, entry.Name()))
		}
	}
}

// newCgroup returns nil where none can be made. The watch then works alone.
func newCgroup(caps Caps) *cgroup {
	home := cgroupHome()
	if home == "" {
		return nil
	}
	group, _ := makeCgroup(home, caps)
	return group
}

func makeCgroup(home string, caps Caps) (*cgroup, error) {
	path, err := os.MkdirTemp(home, fmt.Sprintf(cgroupPrefix, os.Getpid()))
	if err != nil {
		return nil, fmt.Errorf("make a cgroup: %w", err)
	}
	for file, limit := range map[string]int64{"memory.max": caps.Memory + keeperMemory, "pids.max": caps.Processes + keeperThreads} {
		if err := os.WriteFile(filepath.Join(path, file), strconv.AppendInt(nil, limit, 10), 0o600); err != nil {
			return nil, errors.Join(fmt.Errorf("limit a cgroup: %w", err), os.Remove(path))
		}
	}
	// With swap, a command at its cap would crawl on instead of ending. A kernel that has none lacks the file.
	_ = os.WriteFile(filepath.Join(path, "memory.swap.max"), []byte("0"), 0o600)
	dir, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open a cgroup: %w", err), os.Remove(path))
	}
	return &cgroup{dir: dir}, nil
}

// enclose has the process born in the cgroup, since moving one there takes the kernel milliseconds.
func (c *cgroup) enclose(attr syscall.SysProcAttr) syscall.SysProcAttr {
	attr.UseCgroupFD = true
	attr.CgroupFD = int(c.dir.Fd())
	return attr
}

// heldBack returns the resource whose cap the kernel has had to enforce, or "".
func (c *cgroup) heldBack() Resource {
	switch {
	case c == nil:
		return ""
	case c.happened("memory.events", "oom"):
		return Memory
	case c.happened("pids.events", "max"):
		return Processes
	default:
		return ""
	}
}

// happened reads a file in which each event is followed by its count.
func (c *cgroup) happened(file, event string) bool {
	words := readWords(c.dir.Name(), file)
	i := slices.Index(words, event)
	return i >= 0 && i+1 < len(words) && words[i+1] != "0"
}

// remove leaves a cgroup that is not yet empty to removeDeserted.
func (c *cgroup) remove() {
	if c != nil {
		_ = c.dir.Close()
		_ = os.Remove(c.dir.Name())
	}
}

// readWords returns none for a file that cannot be read.
func readWords(dir, file string) []string {
	data, _ := os.ReadFile(filepath.Join(dir, file))
	return strings.Fields(string(data))
}
