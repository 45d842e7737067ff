package model_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEachHostFollowsOneScript(t *testing.T) {
	t.Parallel()
	for _, host := range model.Hosts {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Unprivileged: true, Files: map[string]string{"a.txt": "a\n"}})
			server := model.Start(t, model.Steps(
				model.Write("new.txt", "one\ntwo\n"),
				model.Shell("tr a-z A-Z < new.txt").Saying("Looking."),
				model.Say("All done."),
			))
			server.Setup(w, host)
			w.Run(host, model.Headless(host, "shout")...).Want(0, "All done.")

			requests := server.Requests()
			if len(requests) != 3 {
				t.Fatalf("%d requests, want 3", len(requests))
			}
			r := requests[2]
			if len(r.Prompts) != 1 || r.Prompt() != "shout" || !strings.Contains(r.Result(), "TWO") || r.Key != model.Key || len(r.Tools) == 0 {
				t.Errorf("prompts %q, results %q, key %q, tools %q", r.Prompts, r.Results, r.Key, r.Tools)
			}
		})
	}
}

func TestAHeldErrorArrivesOnRelease(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	release := make(chan struct{})
	server := model.Start(t, model.Steps(model.Fail(401, "who are you").After(release)))
	server.Setup(w, "pi")
	pi := w.Start(w.Command("pi", model.Headless("pi", "hello")...))
	if got := server.Await(1).Prompt(); got != "hello" {
		t.Errorf("the prompt is %q", got)
	}
	close(release)
	pi.Wait().Want(1, "401", "who are you")
}
