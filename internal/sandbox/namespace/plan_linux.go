package namespace

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// maxRebuilt bounds the entries of a folder that is rebuilt, since each is a mount.
const maxRebuilt = 512

// HideSockets hides every listening socket that v leaves merely readable: a read-only mount does not stop connect.
// It must run in the user's network namespace, whose sockets the kernel lists.
func HideSockets(v *view.View) {
	table, _ := os.ReadFile("/proc/net/unix") // The well-known sockets are hidden by name in any case.
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		_, rest, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !named || seen[rest] {
			continue
		}
		seen[rest] = true
		path := dirs.Real("/" + rest)
		if r := v.At(path); r.Access == view.Read && r.Source == "" {
			v.Set(view.Rule{Path: path})
		}
	}
}

// plan returns the rules that need a mount or a link, parents first.
// A Source that is not a path names a new file system of that type.
func plan(given *view.View) []view.Rule {
	v := given.Clone()
	for _, r := range given.Rules {
		if r.Access == view.Hidden && isRegular(r.Path) && v.Around(r.Path).Access == view.Read {
			rebuild(v, filepath.Dir(r.Path))
		}
	}
	for _, r := range given.Rules {
		if r.StandIn != "" {
			v.Set(view.Rule{Path: r.Path, Access: view.Read, Source: r.StandIn})
		}
	}
	addSystem(v)
	// A mount point cannot be renamed.
	for _, dir := range v.Pinned() {
		v.Set(view.Rule{Path: dir, Access: view.Write})
	}

	var needed []view.Rule
	for _, r := range v.Rules {
		outer := v.Around(r.Path)
		readable := func(r view.Rule) bool { return r.Source == "" && (r.Access == view.Read || r.Access == view.Connect) }
		if readable(r) && readable(outer) || r.Access == view.Hidden && outer.Access == view.Hidden {
			continue
		}
		needed = append(needed, r)
	}
	return needed
}

// rebuild replaces dir by a folder of its visible entries. A mount on top of one file would not do: it comes off
// when the file's owner saves it by renaming, as agents and git do with their logins.
func rebuild(v *view.View, dir string) {
	entries, err := os.ReadDir(dir)
	var files unix.Rlimit
	if err != nil || dir == "/" || unix.Getrlimit(unix.RLIMIT_NOFILE, &files) != nil || uint64(len(entries)) > min(maxRebuilt, files.Cur/2) {
		return
	}
	v.Set(view.Rule{Path: dir})
	for _, e := range entries {
		r := view.Rule{Path: filepath.Join(dir, e.Name()), Access: view.Read}
		if e.Type() == os.ModeSymlink {
			r.Link, _ = os.Readlink(r.Path) // One that has gone is skipped later.
		}
		if v.At(r.Path).Path != r.Path && e.Type() != os.ModeSocket {
			v.Set(r)
		}
	}
}

// addSystem gives the process its own /proc, terminals and shared memory.
func addSystem(v *view.View) {
	proc := view.Rule{Path: "/proc", Access: view.Write, Source: "proc"}
	if os.Geteuid() == 0 {
		proc.Access = view.Read // Root owns the kernel's settings, even without capabilities.
	}
	v.Set(proc)
	v.Set(view.Rule{Path: "/dev/pts", Access: view.Write, Source: "devpts"})
	v.Set(view.Rule{Path: "/dev/shm", Access: view.Write, Source: "tmpfs"})
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		v.Set(view.Rule{Path: "/dev/" + name, Access: view.Read, Link: target})
	}
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
