package land_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// oneFile is a check that the patch and the user can each pass, and fail together.
const oneFile = "! { test -e patched && test -e mine; }"

func TestARunThatAppliesItselfMeetsTheEditsMadeMeanwhile(t *testing.T) {
	t.Parallel()
	for edited, lands := range map[string]bool{"mine": false, "harmless": true} {
		t.Run(edited, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
			gate := w.Root + "/signals/go"
			w.Write(w.Root+"/signals/", "")
			line := "until test -e " + gate + "; do sleep 0.05; done; touch patched"
			r := w.Result("run", "--background", "--apply", "--allow-read", w.Root+"/signals", "--check", oneFile, "--command", line)
			w.Write(edited, "")
			w.Write(gate, "")

			r = w.Result("wait", r.ID)
			if r.Recheck == "" || w.Exists("patched") != lands || (r.Error == nil) != lands || r.Applied.IsZero() == lands {
				t.Errorf("recheck %q, applied at %v, error %v", r.Recheck, r.Applied, r.Error)
			}
			w.Locum("audit", r.ID).Want(0)
		})
	}
}

func TestATerminalAsksBeforeSlowChecks(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"y": "the patch now fails", "s": "was not checked again", "n": "locum: nothing was applied"} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}})
			w.MakeSlow(w.Result("run", "--check", oneFile, "--command", "touch patched").ID)
			w.Write("mine", "")
			terminal := w.Terminal("locum apply last")
			terminal.WaitFor("[Y/s/n]")
			terminal.Type(answer)
			terminal.Press("Enter")
			screen := terminal.WaitFor(want)
			if w.Exists("patched") != (answer == "s") || strings.Contains(screen, "checks_failed") != (answer == "y") {
				t.Errorf("the wrong thing was done:\n%s", screen)
			}
		})
	}
}
