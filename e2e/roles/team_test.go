package roles_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestTheTableIsLiveOnATerminal(t *testing.T) {
	t.Parallel()
	plan := "tasks:\n- {id: quick, command: echo 1 > a}\n- {id: slow, command: sleep " + rig.Marker() + "}\n- {id: later, after: slow, command: echo 1 > b}\n"
	w := rig.New(t, rig.Options{Files: map[string]string{"plan.yaml": plan}})
	term := w.Terminal("locum team --plan plan.yaml --no-review; echo ended $?; sleep 600")
	term.WaitFor("✓ patch_ready", "command is working", "- waiting")
	w.Sh(`locum cancel $(locum list | grep running | cut -d ' ' -f 1)`)
	if screen := term.WaitFor("ended 1"); strings.Count(screen, "STATUS") != 1 || !strings.Contains(screen, "it needs slow") {
		t.Errorf("the last screen:\n%s", screen)
	}
}

func TestTasksThatAllClashAreEachRedoneOnce(t *testing.T) {
	t.Parallel()
	const n = 5
	plan := "tasks:\n"
	for i := range n {
		plan += fmt.Sprintf("- {id: t%d, command: echo t%[1]d >> list.txt}\n", i)
	}
	w := rig.New(t, rig.Options{Files: map[string]string{"plan.yaml": plan, "list.txt": "start\n"}})
	out := w.Locum("team", "--plan", "plan.yaml", "--no-review", "--no-check", "--apply").Want(0)
	// Every task, a redo of all but the first, and the combining.
	if runs := strings.Count(out.Stderr, ": running"); runs != 2*n {
		t.Errorf("%d runs:\n%s", runs, out)
	}
	if list := w.Read("list.txt"); strings.Count(list, "\nt") != n {
		t.Errorf("list.txt: %q", list)
	}
}
