package hosts_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestAModelReadsTheWorkSoFarAndSteers(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	id := w.Result("run", "--background", "fake: turn 1 ;; write a.txt two ;; hang").ID
	rig.Eventually(t, "the work so far", func() bool {
		diff, _ := c.call("diff", map[string]any{"id": id}, false, "is still going")
		return strings.Contains(diff, "+two") && strings.Contains(w.Locum("logs", id).Stdout, "a.txt")
	})
	c.call("steer", map[string]any{"id": id, "text": "fake: turn 2 ;; write b.txt more"}, false, id)
	c.call("wait", map[string]any{"id": id}, false, "patch_ready", "a.txt", "b.txt")
	c.call("steer", map[string]any{"id": id, "text": "more"}, true, "is over")
}

func TestAModelCannotSteerARunWithMoreThanItCouldAskFor(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	c := connect(t, w)
	for why, flags := range map[string][]string{
		"shell line":        {"--command", "sleep 600"},
		"applies its patch": {"--apply", "--check", "true"},
		"has a waiver":      {"--allow-test-changes"},
		"has exceptions":    {"--allow-read", w.Bin},
	} {
		id := w.Result("run", append(flags, "--background", "fake: hang")...).ID
		c.call("steer", map[string]any{"id": id, "text": "more"}, true, "only the user can steer", why)
		w.Locum("steer", id, "more").Want(0)
	}
}
