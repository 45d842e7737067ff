package pi_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestEachModeWritesOnlyWithConsent(t *testing.T) {
	w := newWorld(t)
	s, before := w.start(), rig.Digest(t, w.Project)

	plan := s.call("agy_execute", object{"mode": "plan", "tier": "flash", "prompt": "fake: run echo x > a.txt ;; report prompt"})
	has(t, plan.text(), "✓ success", "gemini-3.8-flash-high", "Do not change anything", "Keep your final message short")
	equal(t, "quota", plan.detail("quota_status"), "available")

	kept := s.call("agy_execute", object{"mode": "sandbox", "prompt": `fake: write a.txt "two\n" ;; subagent helper`})
	has(t, kept.text(), "patch_ready, verified", "subagents: ", "Nothing is applied yet")
	equal(t, "the check", kept.detail("verify_cmd"), "./check.sh")
	has(t, s.call("locum_diff", object{"id": kept.detail("id")}).text(), "+two")

	failing := s.call("agy_execute", object{"prompt": "fake: write a.txt bad"})
	refused(t, failing, "checks_failed")
	refused(t, s.call("locum_apply", object{"id": failing.detail("id")}), "not trusted")

	s.prompt(callOf("agy_execute", object{"prompt": "fake: delete a_test.go"}))
	has(t, s.choose("Not now"), "Apply this patch", "warning: ", "a_test.go")
	has(t, s.result().text(), "not applied: the user did not agree", "warning: ")
	rig.Unchanged(t, w.Project, before)

	s.prompt(callOf("locum_apply", object{"id": kept.detail("id")}))
	has(t, s.choose("Apply"), "a.txt  +1 -1", "patch_ready, verified", "./check.sh")
	has(t, s.result().text(), "applied to your files")
	equal(t, "a.txt", w.Read("a.txt"), "two\n")

	// A plan's conversation goes on, and now writes.
	s.prompt(callOf("agy_execute", object{"conversation_id": plan.detail("conversation_id"), "prompt": "fake: write b.txt new ;; report prompt"}))
	s.choose("Apply")
	edited := s.result()
	lacks(t, edited.text(), "Do not change anything")
	equal(t, "conversation", edited.detail("conversation_id"), plan.detail("conversation_id"))
	equal(t, "model", edited.detail("model"), "gemini-3.8-flash-high")
	equal(t, "b.txt", w.Read("b.txt"), "new")
	has(t, s.call("agy_execute", object{"mode": "plan", "new_session": false, "prompt": "fake: report turn"}).text(), "3\n")

	history := s.call("agy_history", object{"limit": 2}).text()
	equal(t, "conversations", strings.Count(history, "\n"), 2)
	equal(t, "the newest", strings.Fields(history)[0], plan.detail("conversation_id"))
	has(t, s.call("locum_runs", object{}).text(), kept.detail("id"), "applied")
}

func TestArgumentsSettingsAndContext(t *testing.T) {
	w := newWorld(t)
	s := w.start()
	refused(t, s.call("agy_execute", object{"prompt": " "}), "blank")
	refused(t, s.call("agy_execute", object{"prompt": "x", "continue": true}), "no agy conversation to continue")
	refused(t, s.call("agy_execute", object{"prompt": "x", "continue": true, "conversation_id": "c"}), "keep one")
	refused(t, s.call("agy_execute", object{"prompt": "x", "continue": true, "new_session": true}), "keep one")
	refused(t, s.call("agy_execute", object{"prompt": "x", "conversation_id": "elsewhere"}), "agy --conversation")
	refused(t, s.call("agy_execute", object{"prompt": "x", "dir": "nowhere"}), "is not a folder")
	refused(t, s.call("agy_tasks", object{"action": "status"}), "needs a handle")
	refused(t, s.call("locum_delegate", object{"task": "x", "engine": "command"}), "only for the command line")
	has(t, s.call("agy_agents", object{}).text(), "scout")
	has(t, s.call("agy_usage", object{"model": "opus"}).text(), "75% left", "available for opus")

	s.say("The password is swordfish.")
	withContext := object{"mode": "plan", "context": "summary", "agent": "scout", "prompt": "fake: report prompt ;; #"}
	s.prompt(callOf("agy_execute", object{"mode": "plan", "context": "recent", "prompt": "look"}))
	has(t, s.confirm(false), "gemini-3.8-flash-medium", "recent, ")
	refused(t, s.result(), "nothing ran")
	has(t, s.call("agy_tasks", object{}).text(), "no agy runs yet")

	s.say("The password is swordfish.")
	w.Write(w.agentFile("agy-config.json"), "\ufeff{\r\n\"defaultModel\": \"pro\"\r\n}\r\n")
	s.prompt(callOf("agy_execute", withContext))
	has(t, s.confirm(true), "gemini-3.1-pro-high", "swordfish")
	forwarded := s.result()
	has(t, forwarded.text(), "User: The password is swordfish.", "gemini-3.1-pro-high")
	equal(t, "agent", forwarded.detail("agent"), "scout")

	w.Write(w.agentFile("agy-config.json"), `{"skipPermissions": "yes", "defaultModelCommand": "echo opus"}`)
	s.prompt(callOf("agy_execute", object{"prompt": "fake: run true"}))
	s.awaitText("skipPermissions must be a bool")
	refused(t, s.result(), "denied: ", "claude-opus")

	w.Write(w.agentFile("agy-config.json"), `{}`)
	flooded := s.call("agy_execute", object{"mode": "plan", "prompt": `fake: say "\x1b[2J\u202e` + strings.Repeat("long ", 5000) + `"`}).text()
	lacks(t, flooded, "\x1b", "\u202e")
	has(t, flooded, "the whole answer is in")
	equal(t, "a short result", len(flooded) < 8000, true)
	refused(t, s.call("agy_execute", object{"timeout_ms": 1000, "prompt": "fake: hang"}), "✗ timeout")

	w.Write(w.agentFile("agy-config.json"), `{"quotaBalancing": true}`)
	has(t, s.call("agy_usage", object{}).text(), "for sonnet")
}

func TestDelegateRunsPiSideBySide(t *testing.T) {
	w := newWorld(t)
	w.Write(".locum/roles/scout.md", "---\nengine: agy\nmodel: opus\n---\nLook around.\n")
	events := parse(w.Run("pi", "--mode", "json", "--model", "mock/other", callOf("locum_delegate", object{"scope": []string{"*.txt"}, "tasks": []object{
		{"task": "shell: echo two > b.txt"},
		{"task": "x", "engine": "nobody"},
		{"task": "fake: say Cast.", "role": "scout"},
		{"task": "fake: write c.md new", "engine": "agy"},
	}})).Want(0).Stdout)
	result := toolResult(t, events)
	has(t, result.text(), "patch_ready, verified", "pi · mock/other", `there is no engine "nobody"`, "out_of_scope_mutation", "agy · claude-opus")
	equal(t, "an error", result.failed, false)
	for _, r := range w.model.Requests() {
		equal(t, "locum's tools on offer", strings.Contains(strings.Join(r.Tools, " "), "locum_"), strings.HasPrefix(r.Prompt(), "call "))
	}
}

func toolResult(t *testing.T, events []event) message {
	t.Helper()
	for _, e := range events {
		if e.Type == "tool_execution_end" {
			e.Result.failed = e.IsError
			return e.Result
		}
	}
	t.Fatalf("no tool was called: %v", events)
	return message{}
}

func TestWithoutUIOnlyVerifiedPatchesApplyAndOnlyIfAllowed(t *testing.T) {
	w := newWorld(t)
	edit := callOf("agy_execute", object{"prompt": "fake: write a.txt two"})
	out := w.Run("pi", "--mode", "json", edit, callOf("locum_apply", object{"id": "last"}),
		callOf("agy_execute", object{"prompt": "x", "context": "recent"}), "/agy plan fake: say Typed.").Want(0, "needs the user's consent", "entry_appended", "Typed.")
	has(t, toolResult(t, parse(out.Stdout)).text(), "pi.apply_verified is not set")
	equal(t, "a.txt", w.Read("a.txt"), "one\n")

	w.Write(w.Home+"/.config/locum/config.yaml", "pi:\n  apply_verified: true\n")
	w.Write(w.Root+"/unchecked/a.txt", "one\n")
	w.Run("pi", "--mode", "json", edit, callOf("agy_execute", object{"dir": "../unchecked", "prompt": "fake: write a.txt two"}),
		callOf("locum_delegate", object{"engine": "agy", "task": "fake: write a.txt bad", "checks": []string{"true"}}), callOf("locum_apply", object{"id": "last"}),
	).Want(0, "no check has verified it", "named in a tool call", `"timeout_ms":7200000`)
	equal(t, "the verified patch", w.Read("a.txt"), "two")
	equal(t, "the unverified patch", w.Read(w.Root+"/unchecked/a.txt"), "one\n")
}
