package guard

import "golang.org/x/sys/unix"

// olderChanges holds the calls that newer architectures do without.
var olderChanges = map[uint32]change{
	unix.SYS_CHMOD:     {naming: byPath},
	unix.SYS_CHOWN:     {naming: byPath},
	unix.SYS_LCHOWN:    {naming: byLink},
	unix.SYS_UTIME:     {naming: byPath, onlyTimes: true},
	unix.SYS_UTIMES:    {naming: byPath, onlyTimes: true},
	unix.SYS_FUTIMESAT: {naming: byFolder, onlyTimes: true},
}
