package sandbox_test

import (
	"debug/elf"
	"encoding/binary"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox"
)

// program32 returns a 32-bit executable that only exits with 0.
func program32(t *testing.T) []byte {
	t.Helper()
	const base, headerSize, segmentSize = 0x8048000, 52, 32
	// The instructions are "mov eax, 1; xor ebx, ebx; int 0x80".
	code := [...]byte{0xb8, 1, 0, 0, 0, 0x31, 0xdb, 0xcd, 0x80}
	size := uint32(headerSize + segmentSize + len(code))
	program, err := binary.Append(nil, binary.LittleEndian, struct {
		Header  elf.Header32
		Segment elf.Prog32
		Code    [len(code)]byte
	}{
		elf.Header32{
			Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1,
			Entry: base + headerSize + segmentSize, Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 1,
		},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X), Align: 4096},
		code,
	})
	must(t, err)
	return program
}

func TestLandlockClosesThe32BitEntry(t *testing.T) {
	w := newWorld(t, sandbox.Landlock)
	w.write(w.Workspace+"/old", string(program32(t)))
	if err := exec.CommandContext(t.Context(), w.Workspace+"/old").Run(); err != nil {
		t.Skip("this kernel runs no 32-bit program: ", err)
	}
	if out, code := w.run(w.box(), "ulimit -c 0; ./old"); code != 128+int(unix.SIGSYS) {
		t.Errorf("exit %d with %q", code, out)
	}
}
