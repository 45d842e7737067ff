package ui_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func configure(w *rig.World, settings string) {
	w.Write(filepath.Join(w.Home, ".config/locum/config.yaml"), settings)
}

func TestTheNotifyCommandGetsABackgroundRunAsText(t *testing.T) {
	w := newWorld(t)
	configure(w, `notify:
  command: cd; cat > result; echo "$LOCUM_RUN_SUMMARY / $LOCUM_RUN_TASK" >> heard; touch "done-$LOCUM_RUN_ID"
`)
	finished(w, "in the foreground", "echo b > a.txt")
	const hostile = `"; touch pwned; $(touch pwned)`
	w.Write("answer", hostile)
	r := w.Result("run", "--background", "--name", "job", "--check", "true", "--command", "cat answer; echo b > a.txt", hostile+"\x1b[2J")
	rig.Eventually(t, "the command", func() bool { return w.Exists(w.Home + "/done-" + r.ID) })

	if heard := w.Read(w.Home + "/heard"); heard != "run job: patch_ready, verified / "+hostile+`\x1b[2J`+"\n" || w.Exists(w.Home+"/pwned") {
		t.Errorf("the command heard %q", heard)
	}
	var told record.Result
	if err := json.Unmarshal([]byte(w.Read(w.Home+"/result")), &told); err != nil || told.Answer != hostile {
		t.Errorf("its input has the answer %q: %v", told.Answer, err)
	}
}

func TestANotifyCommandThatFailsLeavesItsReasonAndTheVerdict(t *testing.T) {
	w := newWorld(t)
	configure(w, "notify: {command: no-such-notifier}\n")
	r := w.Result("run", "--background", "--command", "echo b > a.txt")
	log := filepath.Join(r.Bundle, "../../notify.log")
	rig.Eventually(t, "the log", func() bool { return w.Exists(log) && strings.Contains(w.Read(log), "exit status 127") })
	w.Locum("wait", r.ID).Want(0, "patch_ready")
}

func TestAProjectCannotNameANotifyCommand(t *testing.T) {
	w := newWorld(t)
	w.Write(".locum/config.yaml", "notify: {command: touch pwned}\n")
	w.Locum("run", "--background", "--command", "true").Want(2, `a project cannot set "notify"`)
}

func TestTheBellRingsWhereTheRunBegan(t *testing.T) {
	w := newWorld(t)
	configure(w, "notify: {bell: true}\n")
	term := w.Terminal("locum run --background --command 'sleep 600' >/dev/null; echo started; read _")
	term.WaitFor("started")
	rung := func() bool { return term.Tmux("display", "-p", "#{window_bell_flag}") == "1\n" }
	if rung() {
		t.Fatal("it rang before the run ended")
	}
	w.Locum("cancel", "last").Want(0)
	rig.Eventually(t, "the bell", rung)
}

func TestARunAtATerminalEndsWithTheNextSteps(t *testing.T) {
	w := newWorld(t)
	screen := w.Terminal("locum run --check true --command 'echo b > a.txt'; echo exit $?").WaitFor("exit 0")
	id := w.Result("show", "last").ID
	inOrder(t, screen, "Next: locum ui "+id, "review it", "locum diff "+id, "locum apply "+id, "write it into your files")
}
