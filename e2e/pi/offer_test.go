package pi_test

import (
	"strings"
	"testing"
)

func TestTheOfferContinuesAndDiscards(t *testing.T) {
	w := newWorld(t)
	s := w.start()
	s.prompt("/agy accept-edits flash fake: write a.txt two")
	has(t, s.choose("View the diff"), "fake: write a.txt two", "a.txt  +1 -1", "patch_ready, verified", `"options":["Not now",`)
	has(t, s.entry().text(), "-one", "+two")
	s.choose("Continue")
	s.choose("fake: write b.txt new")
	first := s.entry()
	has(t, first.text(), "the user asked for changes")

	has(t, s.choose("Discard"), "2 files changed")
	s.confirm(true)
	second := s.entry()
	has(t, second.text(), "the user discarded it")
	lacks(t, w.Locum("list").Stdout, second.detail("id"))
	equal(t, "a.txt", w.Read("a.txt"), "one\n")

	has(t, s.command("/agy diff "+first.detail("id")).text(), "+two")
	has(t, s.command("/agy apply nothing").text(), "put -- before it")
	equal(t, "turns of Pi's model", len(w.model.Requests()), 0)
}

func TestAPatchThatNeedsReviewIsOfferedWithItsTestEdits(t *testing.T) {
	w := newWorld(t)
	w.Write(".locum/config.yaml", "checks: sh expect.sh\n")
	w.Write("expect.sh", "grep one a.txt\n")
	s := w.start()
	s.prompt(callOf("agy_execute", object{"prompt": "fake: write a.txt two ;; write expect.sh grep two a.txt"}))
	has(t, s.choose("Apply"), "needs_review", "its test edits:", "-grep one a.txt", "+grep two a.txt")
	result := s.result()
	has(t, result.text(), "applied to your files")
	equal(t, "an error", result.failed, false)
	equal(t, "a.txt", w.Read("a.txt"), "two")
}

func TestEachLiveRunHasARow(t *testing.T) {
	w := newWorld(t)
	s := w.start()
	s.prompt(callOf("locum_delegate", object{"background": true, "engine": "agy", "tasks": []object{
		{"task": "fake: say First ;; hang"}, {"task": "fake: say Second ;; hang"},
	}}))
	s.until("a row for each run", func(e event) bool {
		return e.Method == "setWidget" && strings.Contains(e.raw, "say First") && strings.Contains(e.raw, "say Second")
	})
}
