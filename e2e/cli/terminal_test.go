package cli_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestAtATerminal(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}, Tools: []string{"agy", "less"}})
	term := w.Terminal(`locum run 'fake: write a.txt "two\n" ;; hang'; echo "exit $?"; locum diff last; NO_COLOR=1 locum show last`)
	term.WaitFor("How should agy sign in?")
	term.Type("sign-in")
	term.Press("Enter")
	term.WaitFor("agy is working · 1 file touched")
	rig.Eventually(t, "the edit is made", func() bool { return w.Run("sh", "-c", "grep -qx two $(find ~/.cache/locum -name a.txt)").Code == 0 })
	// Unlike the test's shell line, a person's shell survives Ctrl-C.
	w.Locum("cancel", "last").Want(0)
	screen := term.WaitFor("bundle:")
	for _, want := range []string{"✗ cancelled", "exit 1", "+two", "Next: locum continue"} {
		if !strings.Contains(screen, want) {
			t.Errorf("the screen lacks %q:\n%s", want, screen)
		}
	}
	if strings.Contains(screen, "is working") {
		t.Errorf("the progress line was not wiped:\n%s", screen)
	}
	before, plain, _ := strings.Cut(term.Tmux("capture-pane", "-p", "-e", "-S", "-"), "Task:")
	if !strings.Contains(before, "\x1b[32m+two") || strings.Contains(plain, "\x1b[3") {
		t.Errorf("want a coloured diff, then plain text under NO_COLOR:\n%q\n%q", before, plain)
	}
	if !strings.Contains(w.Read(w.Home+"/.config/locum/config.yaml"), "auth: sign-in") {
		t.Error("the sign-in choice was not remembered")
	}
}
