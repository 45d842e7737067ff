package verdict_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// patchMark is a file that only the patched tree has, so that a check can tell which pass it is in.
const patchMark = "NOTES.md"

// pipe is a named pipe from a test to the checks. No pass can write anything that a later one sees, so this is how a
// test makes passes differ, or holds one up. It lies in the folder on PATH, which checks may read.
type pipe struct {
	t    *testing.T
	file *os.File
}

func newPipe(t *testing.T, w *rig.World) pipe {
	t.Helper()
	path := filepath.Join(w.Bin, "pipe-"+rig.Marker())
	if err := syscall.Mkfifo(path, 0o644); err != nil {
		t.Fatal(err)
	}
	// While both ends are open here, a reader waits for a line, and unread lines are kept.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return pipe{t: t, file: file}
}

// send gives each of the words to one reader.
func (p pipe) send(words string) {
	p.t.Helper()
	if _, err := p.file.WriteString(strings.ReplaceAll(words, " ", "\n") + "\n"); err != nil {
		p.t.Fatal(err)
	}
}

// receive is a shell command that waits for a word, and puts it in $word.
func (p pipe) receive() string { return "read word < " + p.file.Name() }

// draws are the values that successive passes get, as words.
type draws struct{ patched, base string }

// oneByOne are the flags that a run with draws needs. A pass that begins beside other work may be given up after it has drawn,
// and on the host's network none does.
var oneByOne = []string{"--network", "host"}

// line returns a shell line that puts the pass's value in the golden file.
func (d draws) line(t *testing.T, w *rig.World) string {
	t.Helper()
	// The spare values make a pass too many fail the test, and not hang it.
	const spare = " 0 0 0 0"
	patched := newPipe(t, w)
	patched.send(d.patched + spare)
	base := newPipe(t, w)
	base.send(d.base + spare)
	return fmt.Sprintf("%s && mkdir -p testdata && echo $word > %s", byPass(patched.receive(), base.receive()), goldenFile)
}

// byPass returns a shell command that does one thing on the patched tree, and another on the base.
func byPass(patched, base string) string {
	return fmt.Sprintf("if ls | grep -q NOTES; then %s; else %s; fi", patched, base)
}
