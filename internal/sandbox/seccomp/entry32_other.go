//go:build linux && !amd64

package seccomp

// entry32 is nil, since the numbers of this architecture's 32-bit calls are not known here.
var entry32 *entryPoint
