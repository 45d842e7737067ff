package pi_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const wakeText = "A run that you delegated has ended"

// wakes counts the announcements in what the model last read.
func (w world) wakes() int {
	requests := w.model.Requests()
	return strings.Count(strings.Join(requests[len(requests)-1].Prompts, "\n"), wakeText)
}

func TestBackgroundRunsWakeTheModelOnce(t *testing.T) {
	w := newWorld(t)
	s := w.start()
	wait, open := w.gate()
	handle := s.call("agy_execute", object{"background": true, "prompt": "fake: write a.txt two ;; " + wait + " ;; say Secret."}).detail("handle")
	rig.Eventually(t, "the edit", func() bool { return strings.Contains(w.Locum("logs", handle).Stdout, "a.txt") })
	status := s.call("agy_tasks", object{"action": "status", "handle": handle})
	has(t, status.text(), "running", "editing ")
	has(t, s.call("agy_tasks", object{}).detail("tasks"), "handle:"+handle, "state:running")
	refused(t, s.call("agy_tasks", object{"action": "collect", "handle": handle}), "still going")
	open()
	has(t, s.choose("Apply"), "a.txt  +1 -1")
	s.reply()
	has(t, w.model.Requests()[len(w.model.Requests())-1].Prompt(), wakeText, "Secret.", "applied to your files")
	equal(t, "a.txt", w.Read("a.txt"), "two")
	lacks(t, s.call("agy_tasks", object{"action": "status", "handle": handle}).text(), "Secret.")
	has(t, s.call("agy_tasks", object{"action": "collect", "handle": handle}).text(), "Secret.")

	// An ending that the model fetches or causes is not announced.
	handle = s.call("agy_execute", object{"background": true, "prompt": "fake: hang"}).detail("handle")
	equal(t, "cancelled", s.call("agy_tasks", object{"action": "cancel", "handle": handle}).detail("cancelled"), "true")
	handle = s.call("locum_delegate", object{"background": true, "engine": "agy", "task": "fake: hang"}).detail("id")
	has(t, s.call("locum_cancel", object{"id": handle}).text(), "cancelled")
	wait, open = w.gate()
	handle = s.call("locum_delegate", object{"background": true, "engine": "agy", "read_only": true, "task": "fake: " + wait + " ;; say Fetched."}).detail("id")
	s.prompt(callOf("locum_wait", object{"id": handle}))
	s.await("tool_execution_update")
	open()
	has(t, s.result().text(), "Fetched.")

	// An abort cancels the run in the foreground, and keeps its work.
	s.prompt(callOf("agy_execute", object{"prompt": "fake: write b.txt half ;; hang"}))
	s.awaitText("editing ")
	s.send(object{"type": "abort"})
	refused(t, s.result(), "cancelled", "can be continued")
	s.say("Anything else?")
	equal(t, "wakes", w.wakes(), 1)

	// If the process behind the extension dies, the next request starts another, which takes up the runs.
	wait, open = w.gate()
	s.call("agy_execute", object{"background": true, "mode": "plan", "prompt": "fake: " + wait})
	locum := w.extensionProcess()
	must(t, syscall.Kill(locum, syscall.SIGKILL))
	rig.Eventually(t, "Pi to notice", func() bool { return syscall.Kill(locum, 0) != nil })
	s.say("Still there?")
	open()
	s.reply()
	equal(t, "wakes", w.wakes(), 2)
}

func TestRunsOutlivePi(t *testing.T) {
	w := newWorld(t)
	s := w.start("--session-id", "job")
	wait, open := w.gate()
	first := s.call("agy_execute", object{"background": true, "mode": "plan", "prompt": "fake: " + wait + " ;; say First."}).detail("id")
	ids := []string{"wait", first}
	for i, exit := range []func(){
		func() { must(t, s.process.Process.Kill()) },
		func() { must(t, s.process.Process.Signal(syscall.SIGHUP)) },
		func() { must(t, s.in.Close()) },
	} {
		mode := "sandbox"
		if i == 0 {
			mode = "accept-edits"
		} else {
			s = w.start("--session-id", "job")
		}
		s.prompt(callOf("agy_execute", object{"mode": mode, "prompt": "fake: write a.txt two ;; " + wait}))
		s.until("the edit", func(e event) bool { return e.Type == "tool_execution_update" && strings.Contains(e.raw, "editing ") })
		exit()
		s.process.Wait()
		ids = append(ids, w.Result("show", "last").ID)
	}
	open()
	w.Locum(ids...).Want(0, "First.", "patch_ready")
	equal(t, "a.txt", w.Read("a.txt"), "one\n")

	// An offer that is never answered is made again.
	s = w.start("--session-id", "job")
	s.until("the offer", event.isDialog)
	rig.Eventually(t, "the other announcements", func() bool { return w.wakes() == 3 })
	s.quit()
	s = w.start("--session-id", "job")
	s.choose("Apply")
	rig.Eventually(t, "every announcement", func() bool { return w.wakes() == 4 })
	equal(t, "a.txt", w.Read("a.txt"), "two")
	s.quit()

	// Without a UI, the news comes with the session's next prompt.
	wait, open = w.gate()
	w.Run("pi", "-p", "--session-id", "job", callOf("agy_execute", object{"background": true, "mode": "plan", "prompt": "fake: " + wait})).Want(0)
	equal(t, "wakes", w.wakes(), 4)
	open()
	w.Locum("wait", "last").Want(0)
	w.Run("pi", "-p", "--session-id", "job", "Any news?").Want(0)
	equal(t, "wakes", w.wakes(), 5)
	rig.Eventually(t, "no process to be left", func() bool { return len(rig.Survivors(t, w.Root+"/")) == 0 })
}

func TestPiShowsTheWorkSoFarAndSteers(t *testing.T) {
	w := newWorld(t)
	s := w.start()
	id := s.call("locum_delegate", object{"background": true, "engine": "agy", "task": "fake: turn 1 ;; write a.txt two ;; say Written. ;; hang"}).detail("id")
	rig.Eventually(t, "the edit", func() bool { return strings.Contains(w.Locum("logs", id).Stdout, "Written.") })
	has(t, s.command("/agy diff").text(), "running", "+two")
	has(t, s.call("locum_steer", object{"id": id, "text": "fake: turn 2 ;; write b.txt more"}).text(), "Steered")
	equal(t, "the files", strings.Join(w.Result("wait", id).ChangedPaths, " "), "a.txt b.txt")
}
