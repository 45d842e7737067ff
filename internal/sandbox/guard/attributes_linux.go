package guard

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/seccomp"
	"github.com/locum/locum/internal/sandbox/view"
)

// naming is how a call's arguments name its file.
type naming int

const (
	// byDescriptor has an open file first.
	byDescriptor naming = iota
	// byPath has a path first, and follows a link at its end. byLink does not follow it.
	byPath
	byLink
	// byFolder has an open folder first, and then a path from there.
	byFolder
)

// change describes a call that changes a file's mode, owner, times or other attributes.
type change struct {
	naming naming
	// flagsAt is the index of the argument that holds the AT_ flags, or 0 if there is none.
	flagsAt int
	// onlyTimes is true for a call that changes nothing else.
	onlyTimes bool
}

// changes holds every such call but ioctl.
var changes = map[uint32]change{
	seccomp.Chmod:          {naming: byPath},
	seccomp.Chown:          {naming: byPath},
	seccomp.Lchown:         {naming: byLink},
	seccomp.Utime:          {naming: byPath, onlyTimes: true},
	seccomp.Utimes:         {naming: byPath, onlyTimes: true},
	seccomp.Futimesat:      {naming: byFolder, onlyTimes: true},
	unix.SYS_FCHMOD:        {naming: byDescriptor},
	unix.SYS_FCHMODAT:      {naming: byFolder},
	unix.SYS_FCHMODAT2:     {naming: byFolder, flagsAt: 3},
	unix.SYS_FCHOWN:        {naming: byDescriptor},
	unix.SYS_FCHOWNAT:      {naming: byFolder, flagsAt: 4},
	unix.SYS_UTIMENSAT:     {naming: byFolder, flagsAt: 3, onlyTimes: true},
	unix.SYS_SETXATTR:      {naming: byPath},
	unix.SYS_LSETXATTR:     {naming: byLink},
	unix.SYS_FSETXATTR:     {naming: byDescriptor},
	unix.SYS_SETXATTRAT:    {naming: byFolder, flagsAt: 2},
	unix.SYS_REMOVEXATTR:   {naming: byPath},
	unix.SYS_LREMOVEXATTR:  {naming: byLink},
	unix.SYS_FREMOVEXATTR:  {naming: byDescriptor},
	unix.SYS_REMOVEXATTRAT: {naming: byFolder, flagsAt: 2},
	unix.SYS_FILE_SETATTR:  {naming: byFolder, flagsAt: 4},
}

// setExtendedFlags is the ioctl FS_IOC_FSSETXATTR. Like FS_IOC_SETFLAGS, it is what chattr uses.
const setExtendedFlags = 0x401c5820

// setFlags32 is FS_IOC_SETFLAGS as a 32-bit program spells it.
const setFlags32 = 0x40046602

func attributeRules() []seccomp.Rule {
	rules := ask(slices.Sorted(maps.Keys(changes))...)
	for _, request := range []uint32{unix.FS_IOC_SETFLAGS, setFlags32, setExtendedFlags} {
		rules = append(rules, seccomp.Rule{Call: unix.SYS_IOCTL, When: when(1, request), Action: seccomp.Ask})
	}
	return rules
}

// describe returns what a call changes. An ioctl is not in the table, and names its file by descriptor.
func describe(call uint32) change {
	if known, ok := changes[call]; ok {
		return known
	}
	return change{naming: byDescriptor}
}

// mayChange returns nil if the call's file is in a writable folder, or in no folder at all, as a pipe is.
func (g *guard) mayChange(c seccomp.Call) error {
	change := describe(c.Number)
	path, err := change.file(c)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "/memfd:") {
		return nil
	}
	rule := g.view.At(path)
	// A device such as /dev/null may be written and touched, but it belongs to the whole machine.
	shared := rule.Path == path && strings.HasPrefix(path, "/dev/") && !change.onlyTimes
	if rule.Access != view.Write || shared {
		return unix.EACCES
	}
	return nil
}

// file returns the real path of the file that c is about to change.
func (ch change) file(c seccomp.Call) (string, error) {
	if ch.naming == byDescriptor || ch.naming == byFolder && c.Args[1] == 0 {
		return openFile(c, c.Int(0))
	}
	if ch.naming != byFolder {
		path, err := c.ReadPath(c.Args[0])
		if err != nil {
			return "", err
		}
		return resolve(c, unix.AT_FDCWD, path, ch.naming == byPath)
	}

	path, err := c.ReadPath(c.Args[1])
	if err != nil {
		return "", err
	}
	flags := 0
	if ch.flagsAt != 0 {
		flags = c.Int(ch.flagsAt)
	}
	if path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return openFile(c, c.Int(0))
	}
	return resolve(c, c.Int(0), path, flags&unix.AT_SYMLINK_NOFOLLOW == 0)
}
