package seccomp

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// Call is a system call that waits for its answer.
type Call struct {
	Number uint32
	// Thread is the caller's id, as the listener's process sees it.
	Thread int
	Args   [6]uint64
	// Is32Bit says that pointers in the caller's memory have 32 bits. Number is the native one even then.
	Is32Bit bool
}

// Int returns an argument that C declares as int.
func (c Call) Int(index int) int { return int(int32(c.Args[index])) }

// Read returns size bytes of the caller's memory.
func (c Call) Read(address uint64, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	data := make([]byte, size)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	n, err := unix.ProcessVMReadv(c.Thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err != nil {
		return nil, err
	}
	if n < size {
		return nil, unix.EFAULT
	}
	return data, nil
}

// ReadPath returns the C string at an address in the caller's memory.
func (c Call) ReadPath(address uint64) (string, error) {
	// Aligned pieces never reach into the next page, which may not exist.
	const piece = 512
	var path []byte
	for len(path) < unix.PathMax {
		next := address + uint64(len(path))
		data, err := c.Read(next, int(piece-next%piece))
		if err != nil {
			return "", err
		}
		data, _, ended := bytes.Cut(data, []byte{0})
		path = append(path, data...)
		if ended {
			return string(path), nil
		}
	}
	return "", unix.ENAMETOOLONG
}
