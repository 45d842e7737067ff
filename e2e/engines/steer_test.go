package engines

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestEveryEngineCanBeSteered(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"gemini", "pi", "claude", "codex", "agy"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: project})
			marker := rig.Marker()
			d.will(turn{create: "first.txt", shell: "sleep " + marker, answer: "Too late."})
			id := d.Result("run", "--background", "--check", "grep steered a.txt", "begin").ID
			rig.Eventually(t, "the delegate's command", func() bool { return len(rig.Survivors(t, marker)) > 0 })
			rig.Eventually(t, "its log", func() bool { return strings.Contains(d.Locum("logs", id).Stdout, "sleep "+marker) })
			if engine == "pi" || engine == "claude" || engine == "agy" {
				if live := d.Result("show", id); live.Usage.InputTokens == 0 {
					t.Errorf("the live run shows no tokens: %+v", live)
				}
			}

			d.will(turn{shell: "cat first.txt && echo steered > a.txt", answer: "Turned round."})
			d.Locum("steer", id, "go the other way").Want(0, "Steered begin")
			r := d.Result("wait", id)
			want(t, r, record.PatchReady, "a.txt", "first.txt")
			if !r.Verified || r.Answer != "Turned round." || len(r.Repairs) > 0 || len(r.Warnings) > 0 {
				t.Errorf("it ended as %+v", r)
			}
			if left := rig.Survivors(t, marker); len(left) > 0 {
				t.Errorf("processes %d outlived their turn", left)
			}
			wantOneConversation(t, d, r)
			if d.server == nil {
				return
			}
			request := d.lastRequest()
			if !strings.Contains(request.Prompt(), "go the other way") || !strings.Contains(request.Body, "Creating first.txt") {
				t.Errorf("the model was told %q, after %q", request.Prompts, request.Answers)
			}
			if r.Usage.OutputTokens < 2*model.OutputTokens {
				t.Errorf("the usage is %+v", r.Usage)
			}
		})
	}
}

// wantOneConversation fails the test if the run's log names any conversation but its result's.
func wantOneConversation(t *testing.T, d *delegate, r record.Result) {
	t.Helper()
	for line := range strings.Lines(d.Locum("logs", "--json", r.ID).Stdout) {
		if strings.Contains(line, `"kind":"session"`) && (r.Conversation == "" || !strings.Contains(line, r.Conversation)) {
			t.Errorf("the conversation is %q, but the log has %s", r.Conversation, line)
		}
	}
}
