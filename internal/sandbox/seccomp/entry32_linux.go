package seccomp

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// entries32 gives the entry point of each architecture's 32-bit programs, and entry32 is this machine's.
var (
	entries32 = map[string]*entryPoint{
		"amd64": {architecture: unix.AUDIT_ARCH_I386, column: 0},
		"arm64": {architecture: unix.AUDIT_ARCH_ARM, column: 1},
	}
	entry32 = entries32[runtime.GOARCH]
)

// socketCall stands for all the calls on sockets, and has their arguments in memory. ARM leaves its number unused.
const socketCall = 102

// numbers32 gives, for a native call, the numbers of those that take the same arguments on i386 and on 32-bit ARM.
// A call has two numbers there if its ids or times were once made wider.
var numbers32 = map[uint32][2][]uint32{
	unix.SYS_BIND:              {{361}, {282}},
	Chmod:                      {{15}, {15}},
	Chown:                      {{182, 212}, {182, 212}},
	unix.SYS_CONNECT:           {{362}, {283}},
	unix.SYS_FCHMOD:            {{94}, {94}},
	unix.SYS_FCHMODAT:          {{306}, {333}},
	unix.SYS_FCHMODAT2:         {{452}, {452}},
	unix.SYS_FCHOWN:            {{95, 207}, {95, 207}},
	unix.SYS_FCHOWNAT:          {{298}, {325}},
	unix.SYS_FILE_SETATTR:      {{469}, {469}},
	unix.SYS_FREMOVEXATTR:      {{237}, {237}},
	unix.SYS_FSETXATTR:         {{228}, {228}},
	Futimesat:                  {{299}, {326}},
	unix.SYS_IOCTL:             {{54}, {54}},
	unix.SYS_IO_URING_SETUP:    {{425}, {425}},
	unix.SYS_KILL:              {{37}, {37}},
	Lchown:                     {{16, 198}, {16, 198}},
	unix.SYS_LISTEN:            {{363}, {284}},
	unix.SYS_LREMOVEXATTR:      {{236}, {236}},
	unix.SYS_LSETXATTR:         {{227}, {227}},
	unix.SYS_OPENAT:            {{295}, {322}},
	unix.SYS_PIDFD_SEND_SIGNAL: {{424}, {424}},
	unix.SYS_PRCTL:             {{172}, {172}},
	unix.SYS_REMOVEXATTR:       {{235}, {235}},
	unix.SYS_REMOVEXATTRAT:     {{466}, {466}},
	unix.SYS_RT_SIGQUEUEINFO:   {{178}, {178}},
	unix.SYS_RT_TGSIGQUEUEINFO: {{335}, {363}},
	unix.SYS_SENDMMSG:          {{345}, {374}},
	unix.SYS_SENDMSG:           {{370}, {296}},
	unix.SYS_SENDTO:            {{369}, {290}},
	unix.SYS_SETXATTR:          {{226}, {226}},
	unix.SYS_SETXATTRAT:        {{463}, {463}},
	unix.SYS_SOCKET:            {{359}, {281}},
	unix.SYS_TGKILL:            {{270}, {268}},
	unix.SYS_TKILL:             {{238}, {238}},
	Utime:                      {{30}, {}},
	unix.SYS_UTIMENSAT:         {{320, 412}, {348, 412}},
	Utimes:                     {{271}, {269}},
}
