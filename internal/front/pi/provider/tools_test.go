package provider

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/record"
)

func image(size int) object {
	return object{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString(make([]byte, size))}
}

func (p *pi) staged() int {
	files, err := filepath.Glob(imageDir(p.folder+"/*/"+stateDir) + "/*")
	p.must(err)
	return len(files)
}

func TestTools(t *testing.T) {
	inParallel(t, map[string]func(*pi){
		"round trip": func(p *pi) {
			p.request.AskPermission = true
			p.user(`fake: mcp bash {"command":"ls"} ;; mcp bash`)
			first := p.next("toolUse")
			p.equal("arguments", string(first.calls[0].Arguments), `{"command":"ls"}`)
			p.equal("usage while parked", *first.Usage, Usage{})
			p.equal("state", p.state(), "parked")
			p.result(first.calls[0], "a.txt", false)
			second := p.next("toolUse")
			p.result(second.calls[0], "blocked by the user", true)
			last := p.next("stop")
			p.equal("text", strings.NewReplacer("|", "", "\n", "").Replace(second.text+last.text), "a.txtERROR: blocked by the user")
			p.equal("usage", *last.Usage, Usage{Input: 400, Output: 40, CacheRead: 200, Reasoning: 8, TotalTokens: 160})
			p.equal("the next prompt", p.say("fake: report prompt"), "fake: report prompt")
		},
		"terminal escapes": func(p *pi) {
			p.equal("text", p.say(`fake: say "a\x1b]0;title\a\u202e\r\nb"`), `a\x1b]0;title\a\u202e`+"\nb")
			p.equal("the conversation goes on", p.say("fake: report prompt"), "fake: report prompt")
		},
		"slow tool": func(p *pi) {
			p.limits.patience = time.Millisecond
			c := p.call("fake: mcp bash")
			in := p.all()[0].inbox.Load()
			rig.Eventually(p.t, "a poll", func() bool {
				it, _ := in.next()
				return it.event.Text == bridge.PollTool
			})
			p.result(c, "at last", false)
			p.equal("text", p.next("stop").text, "at last")
		},
		"agy gives up polling": func(p *pi) {
			p.limits.patience = time.Millisecond
			c := p.call("fake: turn 1 ;; mcp-once bash ;; turn 2 ;; report prompt")
			<-p.all()[0].turn.done
			p.result(c, "late result", false)
			p.has(p.next("stop").text, "STILL RUNNING", "late result")
		},
		"message typed during a tool": func(p *pi) {
			p.result(p.call("fake: mcp bash"), "output", false)
			p.user("use tabs")
			p.has(p.next("stop").text, "output", "the user wrote:]\nuse tabs")
		},
		"abort while parked": func(p *pi) {
			p.user([]object{image(3)})
			c := p.call("fake: mcp bash")
			p.Settled("another session")
			p.equal("state and images", fmt.Sprint(p.state(), p.staged()), "parked1")
			p.Settled("one")
			p.equal("state and images", fmt.Sprint(p.state(), p.staged()), "idle0")
			p.awaitNoProcess()
			p.result(c, "Command aborted", true)
			p.has(p.say("fake: report prompt ;; report turn"), "Command aborted", "!Be brief", "turn\n2")
		},
		"an old abort spares the resumed turn": func(p *pi) {
			ctx, cancel := context.WithCancel(p.t.Context())
			p.user("fake: mcp bash")
			c := p.stream(ctx).calls[0]
			cancel()
			p.result(c, "fine", false)
			p.onEvent = func(e Event) {
				if e.Type == "text_delta" {
					p.Settled("one")
				}
			}
			p.equal("text", p.next("stop").text, "fine")
		},
		"parked for too long": func(p *pi) {
			p.limits.parked = time.Millisecond
			c := p.call("fake: turn 1 ;; mcp bash ;; turn 2 ;; report prompt")
			p.awaitNoProcess()
			p.result(c, "kept", false)
			p.has(p.next("stop").text, "kept", "!Be brief")
		},
		"agy's own hands are tied": func(p *pi) {
			p.messages[0]["toolsAdded"] = nil
			p.has(p.say("fake: write b.txt x ;; ask echo ran ;; read a.txt"), "command is denied", "from the project")
			p.request.NoBridge = true
			p.has(p.say("fake: ask touch b.txt ;; tools"), "exited with code 1", "null")
			p.equal("written", p.world.Exists("b.txt"), false)
		},
		"context tools": func(p *pi) {
			skill := p.world.Root + "/a&b/SKILL.md"
			p.world.Write(skill, "Fold twice.")
			p.add(object{"role": "system", "sections": object{"skills": "<available_skills>\n<skill>\n<name>fold</name>\n<description>d</description>\n" +
				"<location>" + strings.ReplaceAll(skill, "&", "&amp;") + "</location>"}})
			p.has(p.say("fake: tools"), `"bash"`, "!agy_execute")
			p.has(p.say(`fake: mcp agy_model_catalog ;; mcp agy_quota_report ;; mcp agy_sessions_list ;; mcp activate_skill {"name":"fold"}`),
				"claude-sonnet-4-6", `"status":"available"`, "|[]|", "Fold twice.")
		},
		"images": func(p *pi) {
			content := []object{image(1), image(maxImageSize + 1), {"type": "image", "mimeType": "image/png", "data": "?"}}
			for size := 2; size <= 7; size++ {
				content = append(content, image(size))
			}
			p.user(content)
			p.has(p.say("fake: report images ;; report prompt"), "!.png 1\n", ".png 2\n", ".png 7\n", "only the newest 8", "larger than 8 MiB", "not a valid")
			p.result(p.call("fake: mcp bash ;; mcp bash"), []object{image(9)}, false)
			second := p.next("toolUse")
			p.equal("images staged for a result", p.staged(), 1)
			p.result(second.calls[0], "", false)
			p.has(second.text+p.next("stop").text, ".png ]")
			p.equal("images left", p.staged(), 0)
		},
	})
}

func TestFailures(t *testing.T) {
	inParallel(t, map[string]func(*pi){
		"agy dies mid-turn": func(p *pi) {
			p.result(p.call("fake: mcp bash ;; fail crash"), "half", false)
			r := p.next("error")
			p.has(r.text+r.ErrorMessage, "half", "exit code 137")
			p.has(p.Status().LastError, "exit code 137")
			p.result(p.call("fake: mcp bash ;; report turn"), "again", false)
			p.equal("text", p.next("stop").text, "again\n2")
		},
		"abort while streaming": func(p *pi) {
			ctx, cancel := context.WithCancel(p.t.Context())
			defer cancel()
			p.onEvent = func(e Event) {
				if strings.HasSuffix(e.Delta, "\n") {
					cancel()
				}
			}
			p.user("fake: say half ;; hang")
			r := p.stream(ctx)
			p.equal("ending", r.Reason+" "+r.text, "aborted half")
			p.awaitNoProcess()
			p.equal("turn", p.say("fake: report turn"), "2")
		},
		"silence": func(p *pi) {
			p.limits.silence = 50 * time.Millisecond
			p.user("fake: hang")
			p.has(p.next("error").ErrorMessage, "silence")
		},
		"a retry by Pi resends the message": func(p *pi) {
			p.say("hello")
			p.user("fake: attempt 2 ;; fail overloaded ;; attempt 3 ;; report prompt")
			p.has(p.next("error").ErrorMessage, "you can retry your request")
			p.messages = p.messages[:len(p.messages)-1]
			p.has(p.next("stop").text, "attempt 3", "!hello")
		},
		"no sign-in choice": func(p *pi) {
			p.configure("")
			p.user("hello")
			p.has(p.next("error").ErrorMessage, "LOCUM_AGY_AUTH")
		},
		"abandoned text is replaced, and warnings are shown": func(p *pi) {
			var warned string
			p.request.Warn = func(s string) { warned = s }
			p.equal("text", p.say("fake: warn careful ;; retry ;; say whole"), "|whole")
			p.equal("warning", warned, "agy: careful")
		},
		"an empty request": func(p *pi) { p.has(p.next("error").ErrorMessage, "no message") },
	})
}

func TestErrorsAreWordedForPi(t *testing.T) {
	t.Parallel()
	const cause = "The request timed out: internal error (code 500), connection reset"
	message := failed(t.Context(), &engine.Failure{Status: record.Error, Message: cause}, Event{}).ErrorMessage
	if retryWords().MatchString(message) || strings.ReplaceAll(message, "\u2060", "") != cause {
		t.Errorf("message = %q", message)
	}
	message = failed(t.Context(), &engine.Failure{Status: record.QuotaExhausted, Message: "429"}, Event{}).ErrorMessage
	if !strings.HasPrefix(message, "quota exceeded") {
		t.Errorf("message = %q", message)
	}
}

// BenchmarkToolRoundTrip includes the fake agy's own work, and the test's.
func BenchmarkToolRoundTrip(b *testing.B) {
	b.Setenv("HOME", rig.New(b, rig.Options{}).Home)
	p := newPi(b)
	p.result(p.call("fake: mcp bash"+strings.Repeat(" ;; mcp bash", b.N)), "ok", false)
	b.ResetTimer()
	for range b.N {
		p.result(p.next("toolUse").calls[0], "ok", false)
	}
}
