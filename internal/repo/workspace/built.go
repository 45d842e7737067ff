package workspace

import (
	"io"
	"path"
	"slices"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// looksBuilt reports whether a file that no rule ignores may yet be a compiler's output.
func looksBuilt(name string, mode patch.Mode) bool {
	switch path.Ext(name) {
	case ".o", ".a", ".so", ".obj", ".class", ".jar", ".beam", ".out":
		return true
	case "":
		return mode == patch.Executable
	}
	return false
}

// isCompiled reports whether a file that looks built is an object file or a program, and not a library or a script,
// from which something else may be built.
func isCompiled(dir fsys.Dir, name string) bool {
	if slices.Contains([]string{".a", ".so", ".jar"}, path.Ext(name)) {
		return false
	}
	f, err := dir.Read(name)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [4]byte
	_, _ = io.ReadFull(f, magic[:]) // A shorter file matches nothing.
	const elf, machO, javaOrUniversal, beam = "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "FOR1"
	return slices.Contains([]string{elf, machO, javaOrUniversal, beam}, string(magic[:]))
}

// longAgo is the mtime of untracked compiled files. Being older than every source, they are built again even where
// a Makefile does not list the header that the patch changed.
func longAgo() int64 { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).UnixNano() }
