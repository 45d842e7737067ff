package hosts_test

import "testing"

func TestApplyChecksAgainWhenTheFilesHaveChanged(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	r := w.Result("run", "--check", "! { test -e patched && test -e mine; }", "--command", "touch patched")
	w.Write("mine", "")
	c := connect(t, w)
	_, summary := c.call("wait", map[string]any{"id": r.ID}, false)
	c.call("apply", applyWith(summary), true, "the patch now fails")
	c.call("apply", map[string]any{"id": r.ID, "pr": true}, true, "unknown field")
	if w.Exists("patched") {
		t.Error("the patch landed")
	}
}

func TestApplyDoesNotWaitForSlowChecks(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	gate := w.Root + "/signals/go"
	w.Write(w.Root+"/signals/", "")
	check := "while test -e mine && ! test -e " + gate + "; do sleep 0.05; done"
	r := w.Result("run", "--allow-read", w.Root+"/signals", "--check", check, "--command", "touch patched")
	w.MakeSlow(r.ID)
	w.Write("mine", "")

	c := connect(t, w)
	_, summary := c.call("wait", map[string]any{"id": r.ID}, false)
	args := applyWith(summary)
	_, first := c.call("apply", args, false, "nothing was applied yet")
	_, second := c.call("apply", args, false, "nothing was applied yet")
	if first["checking"] != second["checking"] || w.Exists("patched") {
		t.Fatalf("got %v, and then %v", first, second)
	}
	w.Write(gate, "")
	c.call("wait", map[string]any{"id": first["checking"]}, false, "patch_ready")
	c.call("apply", args, false, "patched", first["checking"].(string))
	if !w.Exists("patched") {
		t.Error("the patch did not land")
	}
}
