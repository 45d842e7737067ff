package pi_test

import "testing"

func TestSlowChecksOnChangedFilesDoNotHoldPiUp(t *testing.T) {
	w := newWorld(t)
	gate := w.Root + "/signals/go"
	w.Write(w.Root+"/signals/", "")
	check := "while test -e mine && ! test -e " + gate + "; do sleep 0.05; done"
	r := w.Result("run", "--allow-read", w.Root+"/signals", "--check", check, "--command", "echo two >a.txt")
	w.MakeSlow(r.ID)
	w.Write("mine", "")

	s := w.start()
	s.prompt(callOf("locum_apply", object{"id": r.ID}))
	s.choose("Apply")
	has(t, s.result().text(), "it is applied if that passes")
	equal(t, "a.txt during the check", w.Read("a.txt"), "one\n")

	w.Write(gate, "")
	s.awaitText("applied to your files")
	equal(t, "a.txt", w.Read("a.txt"), "two\n")
}
