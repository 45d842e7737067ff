package pi_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const blocker = `export default (pi) => pi.on("tool_call", (e) => e.input.command?.includes("forbidden") ? { block: true, reason: "Not on my watch" } : undefined);`

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

func TestAgyAsModelActsThroughPisTools(t *testing.T) {
	w := newWorld(t)
	w.Write(w.agentFile("extensions/blocker.ts"), blocker)
	w.Locum("models").Want(0)
	s := w.start("--model", "antigravity/gemini-4-hydrogen", "--thinking", "xhigh")
	has(t, s.ask(object{"type": "get_available_thinking_levels"}), `["medium","xhigh","max"]`)

	first := s.say("fake: report argv")
	has(t, first.text(), `"gemini-4-hydrogen"`, `"xhigh"`)
	equal(t, "input tokens", first.Usage.Input > 0, true)
	pid := s.say("fake: report pid").text()
	tools := s.say("fake: tools").text()
	has(t, tools, `"bash"`, `"locum_delegate"`, `"activate_skill"`)
	lacks(t, tools, "agy_execute")

	s.say(`fake: mcp write {"path": "b.txt", "content": "through Pi"}`)
	equal(t, "b.txt", w.Read("b.txt"), "through Pi")
	has(t, s.say(`fake: mcp read {"path": "a.txt"}`).text(), "one")
	has(t, s.say(`fake: mcp bash {"command": "touch forbidden"}`).text(), "Not on my watch")
	s.say("fake: write own.txt x ;; run touch own.txt")
	equal(t, "files that agy wrote itself", w.Exists("forbidden") || w.Exists("own.txt"), false)

	// What is typed while a slow tool runs reaches agy with its result.
	s.prompt(`fake: mcp bash {"command": "until test -e go; do sleep 0.05; done; echo late"}`)
	s.await("tool_execution_start")
	s.ask(object{"type": "steer", "message": "And hurry."})
	w.Write("go", "")
	has(t, s.reply().text(), "late", "And hurry.")

	s.send(object{"type": "prompt", "message": "fake: report images", "images": []object{{"type": "image", "data": onePixel, "mimeType": "image/png"}}})
	has(t, s.reply().text(), ".png ")
	equal(t, "agy's process", s.say("fake: report pid").text(), pid)

	// A delegate of agy's is agy, since a delegate Pi has no such model.
	has(t, s.say(`fake: mcp locum_delegate {"task": "Look.", "read_only": true}`).text(), "agy · gemini-4-hydrogen")

	s.prompt(`fake: mcp bash {"command": "sleep ` + rig.Marker() + `"}`)
	s.await("tool_execution_start")
	s.send(object{"type": "abort"})
	s.reply()
	lacks(t, s.command("/agy doctor").text(), "parked")
	equal(t, "after an abort", s.say("fake: say Back.").text(), "Back.")

	s.prompt("fake: say Starting ;; hang")
	s.awaitText("text_delta")
	s.send(object{"type": "abort"})
	equal(t, "an aborted turn", s.reply().StopReason, "aborted")

	died := s.say("fake: say Half ;; fail crash")
	equal(t, "what agy said before it died", died.text()+" "+died.StopReason, "Half error")
	equal(t, "after a crash", s.say("fake: say Again.").text(), "Again.")

	s.command("/agy bridge off")
	lacks(t, s.say("fake: tools").text(), "bash")
	s.quit()
	rig.Eventually(t, "no process to be left", func() bool { return len(rig.Survivors(t, w.Root+"/")) == 0 })
}

func TestAgyAsModelKeepsItsConversation(t *testing.T) {
	w := newWorld(t)
	w.Write(w.agentFile("settings.json"), `{"retry": {"baseDelayMs": 1}, "compaction": {"keepRecentTokens": 1}}`)
	w.Write("AGENTS.md", strings.Repeat("A long house rule.\n", 2000)+"The last rule.\n")
	w.Locum("models").Want(0)
	w.scenario("broken models")
	args := []string{"--model", "antigravity/gemini-3-8-flash", "--session-id", "talk"}
	w.Run("pi", append(args, "-p", "fake: report prompt")...).Want(0, "The last rule.")

	s := w.start(args...)
	equal(t, "the turn after a restart", s.say("fake: report turn").text(), "2")
	equal(t, "the next turn", s.say("fake: report turn").text(), "3")

	s.ask(object{"type": "compact"})
	equal(t, "the turn after compaction", s.say("fake: report turn").text(), "1")
	equal(t, "the next turn", s.say("fake: report turn").text(), "2")
	_, last, _ := strings.Cut(s.ask(object{"type": "get_fork_messages"}), `"entryId":"`)
	s.ask(object{"type": "fork", "entryId": last[:strings.IndexByte(last, '"')]})
	equal(t, "the turn after a rewind", s.say("fake: report turn").text(), "1")

	// Pi retries by an error's wording, and must not replay a turn that has worked.
	equal(t, "the failed turn", s.say("fake: say Working ;; fail error").StopReason, "error")
	for _, e := range s.seen {
		lacks(t, e.Type, "auto_retry")
	}
}
