package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestACommentOnALiveDiffSteersTheDelegate(t *testing.T) {
	w := newWorld(t)
	r := steerable(w, "count the turns")
	term := openScreen(w)
	term.Press("5")
	term.WaitFor("so far · 1/")
	term.Press("G", "c")
	term.Type("mor")
	term.Press("Home")
	term.Type("once ")
	term.Press("End", "e", "Enter")
	term.WaitFor("s send 1 comment")
	term.Press("s", "Enter")
	term.WaitFor("Steered count-turns")
	term.WaitFor("2 │+turn")

	term.Press("s")
	term.Type("enough")
	term.Press("Enter")
	term.WaitFor("patch_ready")
	rig.Eventually(t, "the finished diff", func() bool {
		screen := term.Screen()
		return strings.Contains(screen, "3 │+turn") && !strings.Contains(screen, "so far ·")
	})
	if told := w.Result("show", r.ID).Steers; len(told) != 2 || !strings.Contains(told[0], "turns.txt:1\n> turn\nonce more") {
		t.Errorf("the delegate was told %q", told)
	}
}

func TestADirectionThatComesTooLateIsKeptForContinuing(t *testing.T) {
	w := newWorld(t)
	r := going(w, "endless")
	term := openScreen(w)
	term.Press("s")
	term.Type("mind the tabs")
	term.WaitFor("Steer: mind the tabs")
	w.Locum("cancel", r.ID).Want(0)
	term.Press("Enter")
	term.WaitFor("locum continue")
	term.WaitFor("r continue")
	term.Press("r")
	term.WaitFor("Continue: mind the tabs")
}

func TestAnIDOpensThatRun(t *testing.T) {
	w := newWorld(t)
	finished(w, "first", "echo b > a.txt")
	finished(w, "second", "echo c > a.txt")
	term := w.Terminal("locum ui first")
	term.WaitFor("1 Verdict")
	term.Press("5")
	term.WaitFor("+b")
	term.Press("Escape")
	term.WaitFor("▸ first")
}

func TestCodeHasSyntaxColoursOnATintThatSuitsTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.Env["COLORTERM"] = "truecolor"
	finished(w, "add code", `printf 'package a\n\nconst name = "宽"\n' > a.go`)
	// Each tint is a little green in that background.
	for background, tint := range map[string]string{"#000000": "6;28;12", "#ffffff": "223;245;228"} {
		term := w.Terminal("read _; unset TMUX; TERM=xterm-256color locum ui last")
		term.Tmux("set", "window-style", "bg="+background)
		term.Press("Enter")
		term.WaitFor("1 Verdict")
		term.Press("5")
		term.WaitFor(`+const name = "宽"`)
		coloured := regexp.MustCompile(`(?s)48;2;` + tint + `m.*\[35mconst.*\[33m"宽"`)
		rig.Eventually(t, "the colours on "+background, func() bool { return coloured.MatchString(term.Tmux("capture-pane", "-p", "-e")) })
	}
}
