package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestANameWorksWhereAnIDDoes(t *testing.T) {
	w := newWorld(t)
	first := finished(w, "Change the letter", "echo b > a.txt")
	if again := finished(w, "Change the letter", "echo c > a.txt"); again.Name != "change-letter-2" {
		t.Errorf("the same task is named %q", again.Name)
	}
	next := w.Result("continue", "change-letter", "go on")
	if next.Continues != first.ID || next.Name != "change-letter.2" {
		t.Errorf("%q continues %q, want change-letter.2 and %s", next.Name, next.Continues, first.ID)
	}
	w.Locum("diff", "change-letter-2").Want(0, "+c")
	w.Locum("apply", "change-letter.2").Want(0)
	if got := w.Read("a.txt"); got != "b\n" {
		t.Errorf("a.txt is %q", got)
	}
}

func TestAChosenNameIsRefusedWhileItIsTaken(t *testing.T) {
	w := newWorld(t)
	run := []string{"run", "--name", "mine", "--command", "echo b > a.txt"}
	w.Locum(run...).Want(0, "mine")
	w.Locum(run...).Want(2, "the name is taken")
	w.Locum(append(run, "--background")...).Want(2, "the name is taken")
	w.Locum("continue", "mine", "go on").Want(0, "mine.2")
	w.Locum("discard", "mine").Want(0)
	w.Locum(run...).Want(0, "mine")
	w.Locum("run", "--name", "../x", "--command", "true").Want(2, "cannot name a run")
}

func TestFiveRunsAreToldApartAt80Columns(t *testing.T) {
	w := newWorld(t)
	for _, page := range []string{"login", "signup", "billing", "search", "profile"} {
		going(w, "Add input validation to every field of the "+page+" page")
	}
	term := w.Terminal("stty cols 80; locum list; echo listed; locum wait --all >/dev/null; echo exit $?")
	names := []string{"add-input-validation", "signup-page", "billing-page", "search-page", "profile-page"}
	var list string
	for _, name := range names {
		list, _, _ = strings.Cut(term.WaitFor("listed"), "listed")
		if !strings.Contains(list, name) {
			t.Errorf("the list lacks %s:\n%s", name, list)
		}
	}
	for line := range strings.SplitSeq(list, "\n") {
		if len([]rune(strings.TrimRight(line, " "))) > 80 {
			t.Errorf("this line is too long: %s", line)
		}
	}
	// Any frame of the spinner will do.
	spinning := regexp.MustCompile(`\p{Braille} add-input-validation`)
	rig.Eventually(t, "the wait to begin", func() bool { return spinning.MatchString(term.Screen()) })
	w.Locum("cancel", "--all").Want(0, names...)
	term.WaitFor("exit 1")
	w.Locum("wait", "--all").Want(0, "no run is going")
}

func TestWaitForAnyLeavesTheOthersGoing(t *testing.T) {
	w := newWorld(t)
	slow := going(w, "slow")
	w.Locum("wait", "--any", "--timeout", "50ms").Want(3)
	w.Result("run", "--background", "--command", "echo b > a.txt", "quick")
	if first := w.Result("wait", "--any", "slow", "quick"); first.Name != "quick" {
		t.Errorf("the first to end is %q", first.Name)
	}
	var live []record.Result
	w.Locum("list", "--json", "--status", "live").Want(0).JSON(&live)
	if len(live) != 1 || live[0].ID != slow.ID {
		t.Errorf("the live runs are %v", live)
	}
	w.Locum("list", "--status", "timeout").Want(0, "No run has that status")
	w.Locum("list", "--status", "done").Want(2, "not a status")
}

func TestWaitingForAllNamesEvenOneRun(t *testing.T) {
	w := newWorld(t)
	going(w, "lonely work")
	w.Terminal("locum wait --all").WaitFor("lonely-work")
}

func TestFlagsThatExcludeEachOtherAreBadUsage(t *testing.T) {
	w := newWorld(t)
	for _, line := range []string{
		"wait --all --any", "diff --stat --tests", "logs --follow --raw", "trust --yes --revoke", "config unset engine --local --project",
	} {
		var failure struct {
			ExitCode int `json:"exit_code"`
		}
		w.Locum(strings.Fields(line+" --json")...).Want(2, "cannot go together", "--help").JSON(&failure)
		if failure.ExitCode != 2 {
			t.Errorf("the JSON of %q has the exit code %d", line, failure.ExitCode)
		}
	}
}
