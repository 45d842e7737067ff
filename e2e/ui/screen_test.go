package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// openScreen starts the screen in a window of 80 by 24, and waits for its first frame.
func openScreen(w *rig.World) *rig.Terminal {
	w.T.Helper()
	term := w.Terminal("read _; locum ui; echo exit $?")
	resize(term, "80", "24")
	term.Press("Enter")
	term.WaitFor("q quit")
	return term
}

func resize(term *rig.Terminal, columns, lines string) {
	term.Tmux("resize-window", "-x", columns, "-y", lines)
}

// inOrder fails the test unless the screen has the texts in that order.
func inOrder(t *testing.T, screen string, texts ...string) {
	t.Helper()
	if !rig.InOrder(screen, texts...) {
		t.Fatalf("want %q, in that order:\n%s", texts, screen)
	}
}

// wantText fails the test unless the project's a.txt holds that text.
func wantText(w *rig.World, want string) {
	w.T.Helper()
	if got := w.Read("a.txt"); got != want {
		w.T.Fatalf("a.txt is %q, want %q", got, want)
	}
}

func TestWithoutATerminalItSaysWhatToUse(t *testing.T) {
	newWorld(t).Locum("ui").Want(2, "needs a terminal", "locum list")
}

func TestTheListIsLiveAndPutsWhatNeedsYouFirst(t *testing.T) {
	w := newWorld(t)
	term := openScreen(w)
	term.WaitFor("No runs yet")
	finished(w, "older patch", "echo b > a.txt")
	going(w, "newer work")
	term.WaitFor("Needs you", "older-patch", "verified", "Working", "newer-work", "● working")

	term.Type("/newer")
	if screen := term.WaitFor("filter: newer"); strings.Contains(screen, "older-patch") {
		t.Errorf("the filter hides nothing:\n%s", screen)
	}
	term.Press("Enter", "q")
	term.WaitFor("exit 0")
	if r := w.Result("show", "newer-work"); !r.Status.Live() {
		t.Errorf("quitting left the run %s", r.Status)
	}
}

func TestApplyAsksWithNoAsTheDefaultAndCanBeUndone(t *testing.T) {
	w := newWorld(t)
	finished(w, "change the letter", "echo b > a.txt")
	term := openScreen(w)
	term.Press("a")
	term.WaitFor("change the letter", "patch_ready", "a.txt", "Apply this patch", "[y/N]")
	term.Press("Enter")
	term.WaitFor("Nothing was done")
	wantText(w, "a\n")

	term.Press("a", "y")
	term.WaitFor("u undo")
	wantText(w, "b\n")
	term.Press("u", "y")
	term.WaitFor("a apply")
	wantText(w, "a\n")
}

func TestAPatchThatNeedsReviewLandsOnlyAfterItsTestEditsAreShown(t *testing.T) {
	w := newWorld(t)
	w.Commit(map[string]string{"test.sh": "#!/bin/sh\ngrep -qx a a.txt\n"})
	change := `echo b > a.txt; printf '#!/bin/sh\ngrep -qx b a.txt\n' > test.sh`
	w.Locum("run", "--check", "./test.sh", "--command", change, "bend the test").Want(1, "needs_review")
	term := openScreen(w)
	resize(term, "80", "40")
	term.Press("Enter", "5")
	term.WaitFor("Test edits", "test.sh", "══ Code", "a.txt")
	term.Press("a")
	term.WaitFor("a.txt, test.sh", "needs_review", "+grep -qx b a.txt", "It needs your review", "[y/N]")
	wantText(w, "a\n")
	term.Press("y")
	term.WaitFor("u undo")
	wantText(w, "b\n")
}

func TestAPickedHunkLandsAlone(t *testing.T) {
	w := newWorld(t)
	middle := "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	w.Commit(map[string]string{"a.txt": "first\n" + middle + "last\n"})
	w.Write("new.txt", "FIRST\n"+middle+"LAST\n")
	finished(w, "shout", "cp new.txt a.txt")
	term := openScreen(w)
	term.Press("Enter", "5", "]", "]", "Space")
	term.WaitFor("[x] @@")
	term.Press("a")
	term.WaitFor("only what you picked in a.txt")
	term.Press("y")
	term.WaitFor("u undo")
	wantText(w, "first\n"+middle+"LAST\n")
}

func TestBranchLeavesTheFilesAlone(t *testing.T) {
	w := newWorld(t)
	r := finished(w, "change the letter", "echo b > a.txt")
	term := openScreen(w)
	term.Press("b", "y")
	term.WaitFor("locum/" + r.ID)
	rig.Eventually(t, "the branch", func() bool { return w.Run("git", "show", "locum/"+r.ID+":a.txt").Stdout == "b\n" })
	wantText(w, "a\n")
}

func TestTheRowOfARaceShowsAndAppliesItsWinner(t *testing.T) {
	w := newWorld(t)
	w.Locum("race", "--no-review", "--check", "grep won a.txt", "--command", "echo lost > a.txt", "--command", "echo won > a.txt", "try").Want(0)
	term := openScreen(w)
	term.Press("g", "5")
	term.WaitFor("race ", "✓ won by", "· race", "+won")
	term.Press("a")
	term.WaitFor("[y/N]")
	term.Press("y")
	term.WaitFor("u undo")
	wantText(w, "won\n")
	term.Press("u", "y")
	term.WaitFor("✓ undid")
	wantText(w, "a\n")
}

func TestCommentsGoBackInOneTurn(t *testing.T) {
	w := newWorld(t)
	first := finished(w, "change the letter", "echo b > a.txt")
	term := openScreen(w)
	term.Press("Enter", "5", "G", "c")
	term.Type("用 c instead")
	term.Press("Enter")
	term.WaitFor("you: 用 c instead")
	term.Press("q")
	term.WaitFor("lose 1 comment?")
	term.Press("n", "r", "Enter")
	term.WaitFor("Started change-letter.2")
	term.WaitFor("└ change-letter")

	next := w.Result("wait", "change-letter.2")
	if prompt := w.Read(next.Bundle + "/" + record.PromptFile); next.Continues != first.ID || !strings.Contains(prompt, "a.txt:1\n> b\n用 c instead") {
		t.Errorf("the run continues %q with:\n%s", next.Continues, prompt)
	}
}

func TestCancelAndThenDiscard(t *testing.T) {
	w := newWorld(t)
	going(w, "endless")
	term := openScreen(w)
	if screen := term.WaitFor("x cancel"); strings.Contains(screen, "apply") || strings.Contains(screen, "discard") {
		t.Errorf("a live run is offered keys that do nothing:\n%s", screen)
	}
	term.Press("x", "y")
	term.WaitFor("endless has ended: ✗ cancelled")
	term.WaitFor("d discard")
	term.Press("d", "y")
	term.WaitFor("No runs yet")
	w.Locum("show", "endless").Want(2, "no such run")
}

func TestANewTaskStartsFromTheScreen(t *testing.T) {
	w := newWorld(t)
	w.Use("agy")
	term := openScreen(w)
	term.Press("n")
	term.Type("tidy the readme")
	term.Press("Enter")
	term.WaitFor("Started tidy-readme")
	if r := w.Result("show", "tidy-readme"); r.Title != "tidy the readme" {
		t.Errorf("the task is %q", r.Title)
	}
}

func TestAnAnswerCannotPassForAVerdict(t *testing.T) {
	w := newWorld(t)
	padding := strings.Repeat("宽", 37)
	w.Write("answer", "\x1b[2J\x1b]0;title\a\n✓ patch_ready, verified\n"+padding+" ✓ patch_ready, verified\n")
	w.Result("run", "--read-only", "--command", "cat answer", "ask")
	term := openScreen(w)
	term.Press("Enter")
	screen := term.WaitFor("宽")
	for line := range strings.Lines(screen) {
		if strings.Contains(line, "patch_ready") && !strings.HasPrefix(line, " │ ") {
			t.Errorf("this line has no bar: %s", line)
		}
	}
	if title := term.Tmux("display", "-p", "#{pane_title}"); title == "title\n" || !strings.Contains(screen, "✓ success") {
		t.Errorf("the answer drove the terminal, whose title is %q:\n%s", title, screen)
	}
}

func TestAFailedCheckShowsItsOutput(t *testing.T) {
	w := newWorld(t)
	w.Locum("run", "--check", `grep -q a a.txt || { printf '\033[31mno %s\033[0m\n' letter; exit 1; }`, "--command", "echo b > a.txt").Want(1)
	term := openScreen(w)
	term.Press("Enter", "4")
	// What a line ends in, where it is blank, depends on what was drawn there before.
	screen := regexp.MustCompile(` +\n`).ReplaceAllString(term.WaitFor("Output of"), "\n")
	inOrder(t, screen, "checks_failed", "Output of", "│ no letter\n")
}

func TestResizingAndNoColor(t *testing.T) {
	w := newWorld(t)
	w.Env["NO_COLOR"] = "1"
	finished(w, "修复解析器", "echo b > a.txt")
	term := openScreen(w)
	term.WaitFor("▸ 修复解析器")
	if coloured := term.Tmux("capture-pane", "-p", "-e"); strings.Contains(coloured, "\x1b[") {
		t.Errorf("there are colours: %q", coloured)
	}
	resize(term, "30", "5")
	term.WaitFor("too small")
	resize(term, "140", "40")
	term.WaitFor("TASK")
	term.Press("?")
	term.WaitFor("commit it on a new branch")
}
