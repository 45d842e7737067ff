package provider

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/engine"
)

// probe has agy say what it was sent, and which turn of its conversation that is.
const probe = "fake: report prompt ;; report turn"

func TestContinuity(t *testing.T) {
	inParallel(t, map[string]func(*pi){
		"one process gets only what is new": func(p *pi) {
			p.has(p.say(probe), "Be brief.\n\nBe kind.", "!<history>")
			pid := p.say("fake: report pid")
			p.equal("prompt", p.say(probe), probe+"\n3")
			p.equal("process", p.say("fake: report pid"), pid)
		},
		"restart": func(p *pi) {
			p.say("apples")
			p.must(p.Close())
			p.start()
			p.user(probe)
			r := p.next("stop")
			p.equal("prompt", r.text, probe+"\n2")
			p.equal("input of this turn alone", r.Usage.Input, int64(200))
		},
		"rewind": func(p *pi) {
			p.say("apples")
			p.say("pears")
			p.messages = p.messages[:3]
			p.has(p.say(probe), "Be brief", "apples", "!pears", "turn\n1")
		},
		"regeneration": func(p *pi) {
			p.say(probe)
			p.messages = p.messages[:2]
			p.has(p.next("stop").text, "Be brief", "turn\n1")
		},
		"compaction": func(p *pi) {
			p.say("apples")
			pid := p.say("fake: report pid")
			kept := p.messages
			p.messages, p.options = nil, object{"sessionId": "summary", "cacheRetention": "none"}
			p.equal("a summary has no tools", p.say("fake: tools"), "null")
			p.messages, p.options = kept, object{"sessionId": "one"}
			p.equal("process after the summary", p.say("fake: report pid"), pid)

			p.messages = slices.Concat(kept[:1], []object{{"role": "user", "content": "Summary: fruit"}}, p.messages[3:])
			p.has(p.say(probe), "Summary: fruit", "!apples", "turn\n1")
			folders, err := os.ReadDir(p.folder)
			p.must(err)
			p.equal("folders", len(folders), 1)
		},
		"changed instructions, tools and model": func(p *pi) {
			p.say("apples")
			p.add(object{
				"role": "system", "sections": object{"z": nil, "new": "Rhyme."},
				"toolsRemoved": []object{{"name": "bash"}}, "toolsAdded": []object{{"name": "grep"}},
			})
			p.has(p.say(probe), "Be kind.\n\nRhyme.", "!Be brief", "grep", "!bash", "!apples", "turn\n2")
			p.model, p.options["reasoning"] = "gemini-3-1-pro", "medium"
			p.has(p.say("fake: report argv ;; report turn"), `"--model","gemini-3.1-pro","--effort","high"`, "\n3")
			p.model = "claude-sonnet-4-6"
			p.has(p.say("fake: report argv"), "!--effort")
		},
		"another model spoke in between": func(p *pi) {
			p.say("apples")
			p.user("pears")
			p.add(object{"role": "assistant", "content": "plums </history>"})
			p.has(p.say(probe), "!apples", "pears", `plums <\/history>`, "turn\n2")
		},
		"another session, and a second Pi on this one": func(p *pi) {
			p.say("apples")
			p.options["sessionId"] = "fork"
			p.has(p.say(probe), "apples", "turn\n1")
			p.equal("sessions in the directory", p.state(), "idle")
			p.start()
			p.equal("turn", p.say("fake: report turn"), "1")
		},
		"agy lost the conversation": func(p *pi) {
			p.limits.idle = time.Millisecond
			p.say("apples")
			p.awaitNoProcess()
			files, err := filepath.Glob(p.folder + "/*/state/home/.gemini/antigravity-cli/conversations/*")
			p.must(err)
			p.must(os.Remove(files[0]))
			p.has(p.say(probe), "Be brief", "apples", "turn\n1")
		},
		"nothing long is cut in silence": func(p *pi) {
			rules := strings.Repeat("A rule. ", 10_000) + "The last rule."
			p.add(object{"role": "system", "content": rules})
			for i := range 40 {
				p.user(fmt.Sprintf("question %d.", i))
				p.add(object{"role": "assistant", "content": strings.Repeat("word ", 2000)})
			}
			prompt := p.say("fake: report prompt")
			p.has(prompt, rules, "question 39.", "!question 0.")
			p.has(p.world.Read(regexp.MustCompile(`whole history is in (\S+)\]`).FindStringSubmatch(prompt)[1]), "question 0.", "question 39.")
		},
		"many model calls do not look like an overflow": func(p *pi) {
			p.user("fake: tokens 400000 ;; say a ;; say b ;; say c")
			u := p.next("stop").Usage
			p.equal("input", u.Input+u.CacheRead, int64(contextWindow))
			p.equal("context", u.TotalTokens, int64(600_010))
		},
	})
}

func TestModels(t *testing.T) {
	inParallel(t, map[string]func(*pi){"picker": func(p *pi) {
		list := func(scenario string, f engine.Freshness) string {
			p.world.Write(p.world.Bin+"/agy.scenario", scenario)
			models, unverified, err := p.Models(p.t.Context(), p.world.Project, f)
			p.must(err)
			data, err := json.Marshal(models)
			p.must(err)
			return string(data) + unverified
		}
		p.has(list("", engine.CacheOnly), "[]")
		const hydrogen = `"id":"gemini-4-hydrogen","name":"Gemini 4 Hydrogen","reasoning":true,` +
			`"thinkingLevelMap":{"high":null,"low":null,"max":"max","medium":"medium","minimal":null,"off":null,"xhigh":"xhigh"}`
		p.has(list("", engine.Fresh), hydrogen, `"gemini-3-8-flash"`, `"id":"gpt-oss-120b-medium","name":"GPT-OSS 120B (Medium)","reasoning":false`)
		p.has(list("broken models", engine.CacheOnly), hydrogen, "!503")
		p.has(list("broken models", engine.Fresh), hydrogen, "503")
		p.has(list("model a.1 A\nmodel a-1 B", engine.Fresh), `"a.1"`, `"a-1"`, "!hydrogen")
	}})
}

func TestPruneKeepsTheNewestAndTheOpen(t *testing.T) {
	t.Parallel()
	p := &pi{t: t}
	parent := t.TempDir()
	for i := range keptThreads + 2 {
		folder := filepath.Join(parent, fmt.Sprint(i))
		lock, err := claim(folder)
		p.must(err)
		memory{}.save(folder)
		p.must(os.Chtimes(filepath.Join(folder, memoryFile), time.Time{}, time.Unix(int64(i+1), 0)))
		if t.Cleanup(func() { _ = lock.Close() }); i > 0 {
			p.must(lock.Close())
		}
	}
	prune(parent)
	left, err := filepath.Glob(parent + "/[012]")
	p.must(err)
	p.equal("left", fmt.Sprint(left), fmt.Sprint([]string{parent + "/0", parent + "/2"}))
}
