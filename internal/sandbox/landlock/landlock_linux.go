// Package landlock confines one thread, and what it starts, with Linux's Landlock.
//
// It makes the system calls itself, because the rules must bind a single thread and must not follow links.
// What Landlock cannot decide is left to package guard.
package landlock

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/guard"
	"github.com/locum/locum/internal/sandbox/view"
)

// The ABI versions that brought what is used here.
const (
	abiTruncate = 3
	abiIoctl    = 5
	abiScopes   = 6
	abiSockets  = 9
)

const (
	resolveUnix = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	everything  = resolveUnix<<1 - 1

	reading    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	changing   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	fileRights = reading | changing | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | resolveUnix
)

var rights = [...]uint64{
	view.Read:    reading,
	view.Connect: reading | resolveUnix,
	view.Write:   everything &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK),
}

// ABIVariable names a Landlock version to use in place of the kernel's newer one, to see how an older system behaves.
const ABIVariable = "LOCUM_LANDLOCK_ABI"

// ABI returns the Landlock version to use, or 0 when the kernel has none.
func ABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	if limit, err := strconv.Atoi(os.Getenv(ABIVariable)); err == nil {
		return min(limit, int(version))
	}
	return int(version)
}

// Available returns nil if this system can confine with Landlock.
func Available() error {
	if abi := ABI(); abi < abiTruncate {
		return fmt.Errorf("the kernel offers Landlock ABI %d, and %d (Linux 6.2) is needed", abi, abiTruncate)
	}
	return guard.Available()
}

// Enter confines the calling thread to v, with what that version of Landlock offers.
// The thread must be locked to its goroutine, and have no_new_privs set.
// onFixedPort is for the guard.
func Enter(v *view.View, abi int, onFixedPort func()) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: everything}
	if abi < abiSockets {
		attr.Handled_access_fs &^= resolveUnix
	}
	if abi < abiIoctl {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if err := restrict(attr, func(s ruleset) error { return s.allowView(v) }); err != nil {
		return err
	}
	return guard.Start(v, guard.Duties{Signals: abi < abiScopes, UnixSockets: abi < abiSockets, OnFixedPort: onFixedPort})
}

// ScopeAbstractSockets cuts the calling thread off from others' abstract sockets, where the kernel can.
// It sets no rule on files, so mounts stay possible.
func ScopeAbstractSockets() error {
	if ABI() < abiScopes {
		return nil
	}
	return restrict(unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}, func(ruleset) error { return nil })
}

type ruleset struct {
	fd      uintptr
	handled uint64
}

func restrict(attr unix.LandlockRulesetAttr, fill func(ruleset) error) error {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(fd))
	if err := fill(ruleset{fd, attr.Handled_access_fs}); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

func (s ruleset) allowView(v *view.View) error {
	// A right on a folder reaches all beneath it, and tools list the parents of their working directory.
	// So names can be listed everywhere, and only contents are hidden.
	if err := errors.Join(s.allowPath("/", unix.LANDLOCK_ACCESS_FS_READ_DIR), s.allowTree(v, "/", view.Read)); err != nil {
		return err
	}
	for _, r := range v.Rules {
		if r.Link == "" {
			if err := s.allowTree(v, r.Path, r.Access); err != nil {
				return err
			}
		}
	}
	return s.allowStreams()
}

// allowTree grants a beneath path. Landlock only adds rights, so it goes entry by entry around whatever has less.
func (s ruleset) allowTree(v *view.View, path string, a view.Access) error {
	if a == view.Hidden {
		return nil
	}
	names := v.Narrowed(path, a)
	if len(names) == 0 {
		return s.allowPath(path, rights[a])
	}
	// A folder such as /home may be passed through but not listed. The names from the rules lead on even then.
	entries, err := os.ReadDir(path)
	if err != nil && !view.Unreachable(err) {
		return err
	}
	for _, e := range entries {
		names = append(names, e.Name())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if child := filepath.Join(path, name); v.At(child).Path != child {
			if err := s.allowTree(v, child, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// allowStreams lets /dev/stdout and its kin be opened when the stream is a file in a hidden folder.
func (s ruleset) allowStreams() error {
	for fd, access := range []uint64{reading, changing, changing} {
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			if err := s.allow(fd, access); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s ruleset) allowPath(path string, access uint64) error {
	fd, kind, err := view.Open(path)
	if view.Unreachable(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	if kind != unix.S_IFDIR {
		access &= fileRights
	}
	if err := s.allow(fd, access); err != nil {
		return fmt.Errorf("allow %s: %w", path, err)
	}
	return nil
}

func (s ruleset) allow(fd int, access uint64) error {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & s.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, s.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	// EBADFD is for the kernel's own objects, such as a mounted namespace, which Landlock does not guard.
	if errno != 0 && errno != unix.EBADFD {
		return os.NewSyscallError("landlock_add_rule", errno)
	}
	return nil
}
