package confinement_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestAHereDocumentWorksInZsh(t *testing.T) {
	o := rig.Options{Tools: []string{"zsh"}, Files: files{"a.txt": "old\n", "edit.zsh": "cat > a.txt <<END\nnew\nEND\n"}}
	everywhere(t, o, func(_ *testing.T, w *rig.World) {
		passes(w, "zsh -f edit.zsh", "a.txt", "--check", "grep new a.txt")
	})
}
