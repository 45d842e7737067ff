package pi_test

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAgyCommand(t *testing.T) {
	w := newWorld(t)
	delete(w.Env, "LOCUM_AGY_AUTH")
	s := w.start()
	lacks(t, s.ask(object{"type": "get_available_models"}), "antigravity")

	s.prompt("/agy setup")
	has(t, s.choose("api-key"), "Google's terms")
	has(t, s.entry().text(), "GEMINI_API_KEY is not set")
	w.scenario("login none")
	s.prompt("/agy setup")
	s.choose("sign-in")
	has(t, s.entry().text(), "signed out")
	w.scenario("agent scout")
	s.prompt("/agy SETUP")
	has(t, s.choose("sign-in"), "(current)")
	has(t, s.entry().text(), "ready: 6 models")
	has(t, w.Read(w.Home+"/.config/locum/config.yaml"), "auth: sign-in")
	has(t, s.ask(object{"type": "get_available_models"}), `"gemini-3-8-flash"`)

	has(t, s.command("/agy sessions").text(), "no agy conversation")
	has(t, s.command("/agy continue go on").text(), "no agy conversation to continue")
	has(t, s.command("/agy timeout=soon x").text(), `timeout cannot be "soon"`)
	has(t, s.command("/agy agents").text(), "scout")
	has(t, s.command("/agy quota sonnet").text(), "available for sonnet")
	has(t, s.command("/agy doctor").text(), "✓ confinement", "./check.sh", "✓ models", "✓ quota", "✓ provider", "✓ bridge")

	w.Write(w.agentFile("agy-config.json"), `{"defaultModel": "opus", "mine": 1}`)
	has(t, s.command("/agy bridge off").text(), "is off")
	has(t, w.Read(w.agentFile("agy-config.json")), `"providerBridge": false`, `"mine": 1`)
	has(t, s.command("/agy bridge").text(), "is off")

	s.prompt("/agy")
	s.choose("accept-edits")
	has(t, s.choose("flash-low"), `["claude-opus-4-6-thinking `, "(default)")
	s.choose("fake: write a.txt two")
	s.choose("Apply")
	first := s.entry()
	has(t, first.text(), "gemini-3.8-flash-low", "applied to your files")
	equal(t, "a.txt", w.Read("a.txt"), "two")

	has(t, s.command("/agy Plan model=gemini-3.1-pro-low agent=scout timeout=90s two\n  lines fake: report prompt").text(), "two\n│   lines", "gemini-3.1-pro-low")
	has(t, s.command("/agy continue plan fake: report argv").text(), `"scout"`, "gemini-3.1-pro", "--conversation")
	s.prompt("/agy sessions")
	s.choose(first.detail("id"))
	s.choose("plan")
	s.choose("fake: report turn")
	equal(t, "conversation", s.entry().detail("conversation_id"), first.detail("conversation_id"))

	must(t, os.Remove(w.Bin+"/agy"))
	has(t, s.command("/agy setup").text(), "missing", "antigravity.google")
	equal(t, "turns of Pi's model", len(w.model.Requests()), 0)
	s.say("Hello.")
	lacks(t, w.model.Requests()[0].Body, "fake: ")
}

func TestTerminal(t *testing.T) {
	w := newWorld(t)
	term := w.terminal()
	show := term.show
	enter := term.enter
	term.Type("/agy s")
	has(t, show("pick a conversation"), "sandbox", "sonnet")
	term.Press("C-u")

	enter("/agy accept-edits flash fake: write a.txt two ;; delete a_test.go ;; say All done.")
	has(t, show("Apply this patch"), "a.txt      +1 -1", "warning: ", "verified")
	term.Press("Escape")
	show("not applied")
	equal(t, "a.txt", w.Read("a.txt"), "one\n")

	enter("/agy sandbox fake: write b.txt half ;; hang")
	show("(default)")
	term.Press("Enter")
	show("editing b.txt (esc to cancel)")
	// An Esc that closes something else leaves the run alone.
	w.scenario("model argon Argon", "model gemini-9-flash-low Flash 9 (Low)", "model gemini-9-flash-high Flash 9 (High)")
	enter("/model")
	show("gemini-9-flash")
	term.Press("Escape")
	rig.Eventually(t, "the list to close", func() bool { return !strings.Contains(term.Screen(), "Model Name") })
	equal(t, "the run", w.Result("show", "last").Status, record.Running)
	term.Press("Escape")
	show("✗ cancelled")

	enter(callOf("agy_execute", object{"prompt": "fake: write a.txt three ;; ask seq 1000 1030"}))
	show("Apply this patch")
	term.Press("Down", "Down", "Enter")
	has(t, show("Finished."), "applied to your files") // a long answer does not hide the verdict
	equal(t, "a.txt", w.Read("a.txt"), "three")

	// /agy keeps nobody from the model, and outlasts a reload.
	wait, open := w.gate()
	enter("/agy plan flash-low fake: " + wait + ` ;; say "Worth\x20the wait."`)
	show("agy is working")
	enter(callOf("agy_agents", object{}))
	show("no custom agents")
	rig.Eventually(t, "the turn's end", func() bool {
		_, after, _ := strings.Cut(term.Screen(), "no custom agents")
		return strings.Contains(after, "Finished.")
	})
	enter("/reload")
	show("Reloaded")
	open()
	show("Worth the wait.")

	enter("/model")
	show("gemini-9-flash")
	term.Type("argon")
	show("Model Name: Argon")
	term.Press("Enter")
	show("Model: argon")
	enter("fake: say \"Hello\\x20from agy.\"")
	show("Hello from agy.")

	// Leaving Pi is no abort.
	w.scenario("model argon Argon", "write d.txt new", "hang")
	enter(`fake: mcp locum_delegate {"task": "Wait.", "model": "argon", "engine": "agy"}`)
	show("editing d.txt")
	term.Press("C-d")
	show("Pi exited with 0")
	equal(t, "the run", w.Result("show", "last").Status, record.Running)
}
