package pi_test

import "testing"

func TestARaceInTheBackgroundWakesTheModelWithItsWinner(t *testing.T) {
	w := newWorld(t)
	w.Env["LOCUM_CHECK"] = "true"
	s := w.start()
	wait, open := w.gate()
	started := s.call("locum_delegate", object{"background": true, "race": []string{"agy", "agy"}, "task": "fake: write a.txt two ;; " + wait})
	has(t, started.text(), "agy#1", "still going", "You get a message when it ends")
	open()
	s.reply()
	has(t, w.model.Requests()[len(w.model.Requests())-1].Prompt(), wakeText, "Winner: agy#1", "has the race's patch", "locum_apply")
	equal(t, "wakes", w.wakes(), 1)
	has(t, s.call("locum_diff", object{"id": started.detail("id")}).text(), "+two")
}
