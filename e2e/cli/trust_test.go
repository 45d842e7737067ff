package cli_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestTrustIsAskedForOnceAtATerminal(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{".worktreeinclude": ".env\n"}})
	term := w.Terminal(`for i in 1 2; do locum run --no-check --command 'touch a'; echo "ended $i"; done`)
	term.WaitFor("Allow this?")
	term.Type("n")
	term.Press("Enter")
	screen := term.WaitFor("ended 2")
	if strings.Count(screen, "Allow this?") != 1 || strings.Count(screen, "not trusted") != 2 {
		t.Errorf("want one question, and two runs without trust:\n%s", screen)
	}
}
