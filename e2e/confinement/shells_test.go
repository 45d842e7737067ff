package confinement_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestAHereDocumentWorksInZsh(t *testing.T) {
	o := rig.Options{Tools: []string{"zsh"}, Files: files{"a.txt": "old\n", "edit.zsh": "cat > a.txt <<END\nnew\nEND\n"}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		passes(w, "zsh -f edit.zsh", "a.txt", "--check", "grep new a.txt")
	})
}

const (
	javaTempFile = `class Temp { public static void main(String[] a) throws Exception { java.io.File.createTempFile("own", ""); } }`
	// The C library's tmpfile always asks for /tmp.
	cTempFile = `import ctypes
libc = ctypes.CDLL(None)
libc.tmpfile.restype = ctypes.c_void_p
file = ctypes.c_void_p(libc.tmpfile())
assert file and libc.fputs(b"x", file) >= 0 and libc.fclose(file) == 0
`
)

func TestProgramsThatIgnoreTMPDIRMakeTemporaryFiles(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Enforcer: "landlock", Unprivileged: true, Tools: []string{"java", "python3"}, Env: map[string]string{"LOCUM_LANDLOCK_ABI": "4"},
		Files: files{"Temp.java": javaTempFile, "tmpfile.py": cTempFile},
	})
	passes(w, "java Temp.java && touch made", "made", "--check", "python3 -B tmpfile.py")
}

func TestPythonsManagerWorksWithALongTMPDIR(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		// Newer versions of Python fall back on /tmp, which may be closed, and older ones fail.
		const script = "import multiprocessing\nif __name__ == '__main__':\n    multiprocessing.Manager().shutdown()\n"
		w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"python3"}, Files: files{"manage.py": script}})
		w.Env["TMPDIR"] = w.Root + "/folders/zz/" + strings.Repeat("x", 30) + "/T"
		w.Write(w.Env["TMPDIR"]+"/", "")
		passes(w, "touch made", "made", "--check", "python3 -B manage.py")
	})
}
