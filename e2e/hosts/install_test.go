package hosts_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

// delegateWaitApply is a host's model that follows the tools' own advice.
func delegateWaitApply(req model.Request) model.Reply {
	last := model.Args{"id": "last"}
	switch n := len(req.Results); {
	case n == 0:
		return model.MCP("locum", "delegate", model.Args{"task": `fake: write a.txt "two\n"`, "engine": "agy", "checks": []string{"grep two a.txt"}})
	case n == 1 || strings.Contains(req.Result(), "Call wait"):
		return model.MCP("locum", "wait", last)
	case strings.Contains(req.Result(), "then call apply"):
		return model.MCP("locum", "apply", argsFrom(req.Result()))
	}
	return model.Say("Last result: " + req.Result())
}

// argsFrom copies apply_with out of a result, in whichever form the host shows it.
func argsFrom(result string) model.Args {
	_, rest, _ := strings.Cut(result[max(strings.LastIndex(result, "apply_with"), 0):], "{")
	var args model.Args
	// The server refuses what is left of arguments that cannot be read.
	_ = json.NewDecoder(strings.NewReader("{" + rest)).Decode(&args)
	return args
}

func TestEachHostDelegatesAfterInstall(t *testing.T) {
	t.Parallel()
	for host, c := range map[string]struct{ settings, skill string }{
		"claude":   {".claude.json", ".claude/skills/locum"},
		"codex":    {".codex/config.toml", ".codex/skills/locum"},
		"gemini":   {".gemini/settings.json", ".gemini/skills/locum"},
		"opencode": {".config/opencode/opencode.json", ".config/opencode/skills/locum"},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t, true)
			server := model.Start(t, delegateWaitApply)
			server.Setup(w, host)
			settings, skill := w.Home+"/"+c.settings, w.Home+"/"+c.skill
			if host == "claude" {
				w.Write(settings, `{"mcpServers": {"mock": {"type": "stdio", "command": "false"}}}`)
			}
			before := w.Read(settings)
			w.Locum("install", host).Want(0)
			installed := w.Read(settings)
			w.Locum("install", host).Want(0)
			if again := w.Read(settings); strings.Count(again, "bin/locum") != 1 || (host != "claude" && again != installed) || strings.Contains(again, w.Env["GEMINI_API_KEY"]+`"}`) {
				t.Errorf("a second install changed, or a key is stored in:\n%s\n%s", installed, again)
			}

			// The agy key and choice reach the server only if install passed them through the host.
			args := model.Headless(host, "Delegate it.")
			if host == "opencode" {
				w.Env["OPENCODE_PERMISSION"] = `{"locum_apply": "allow"}`
			}
			if host == "claude" || host == "codex" {
				// These offer to show locum's question, although nobody is there to answer it.
				w.Write(w.Home+"/.config/locum/config.yaml", "mcp: {ask: false}\n")
			}
			out := w.Run(host, args...).Want(0)
			if w.Read("a.txt") != "two\n" {
				t.Fatalf("the patch did not land:\n%s", out)
			}
			if body := server.Requests()[0].Body; !strings.Contains(body, "get back a checked patch") && !strings.Contains(body, "locum/SKILL.md") {
				t.Error("the host did not offer the skill")
			}

			w.Locum("uninstall", host).Want(0)
			after := w.Read(settings)
			if strings.Contains(after, "bin/locum") || w.Exists(skill) {
				t.Errorf("locum is still in:\n%s", after)
			}
			for _, word := range []string{"mock", "scripted", server.URL} {
				if strings.Contains(before, word) && !strings.Contains(after, word) {
					t.Errorf("the user's setting %q is gone from:\n%s", word, after)
				}
			}
		})
	}
}

func TestInstallKeepsWhatTheUserAddedToTheServer(t *testing.T) {
	t.Parallel()
	const servers = `{"mcpServers": {"locum": {"command": "/old/one", "args": ["mcp"], "timeout": 54321, "env": {"MINE": "kept"}},
		"other": {"command": "x", "env": {"TOKEN": "$SECRET"}}}}`
	for host, c := range map[string]struct{ file, content string }{
		"claude": {".claude.json", servers},
		"gemini": {".gemini/settings.json", servers + " // no line end"},
		"codex": {".codex/config.toml", "[mcp_servers.other]\r\ncommand = '$SECRET'\r\n[mcp_servers.\"locum\"]\r\ncommand = '/old/one'\r\n" +
			"tool_timeout_sec = 54321\r\nenv_vars = ['MINE']\r\n[mcp_servers.locum.env]\r\nA = 'kept'\r\n"},
		"opencode": {".config/opencode/opencode.json", `{"permission": "ask", "model": "$SECRET",
			"mcp": {"locum": {"command": ["/old/one", "mcp"], "timeout": 54321, "environment": {"MINE": "kept"}}}}`},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t, true)
			model.Start(t, delegateWaitApply).Setup(w, host)
			file := w.Home + "/" + c.file
			w.Write(file, c.content)
			w.Env["SECRET"] = "hunter2"
			w.Locum("install", host).Want(0)
			got := w.Read(file)
			for _, word := range []string{"bin/locum", "54321", "MINE", "kept", "$SECRET"} {
				if !strings.Contains(got, word) || strings.Contains(got, "/old/one") {
					t.Fatalf("no %q, or the old program, in:\n%s", word, got)
				}
			}
			w.Write(w.Home+"/.config/opencode/opencode.jsonc", "{}")
			w.Locum("uninstall", host).Want(0)
			if got := w.Read(file); !strings.Contains(got, "$SECRET") || strings.Contains(got, "bin/locum") {
				t.Errorf("uninstalled:\n%s", got)
			}
			if inline := "mcp_servers = {locum = {command = 'old', tool_timeout_sec = 9}}\n"; host == "codex" {
				w.Write(file, inline)
				if w.Locum("install", host).Want(1, "left alone"); w.Read(file) != inline {
					t.Errorf("a failed install left:\n%s", w.Read(file))
				}
			}
		})
	}
}

func TestOpenCodeSettingsSurviveAsWritten(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	file, mine := w.Home+"/.config/opencode/opencode.jsonc", "{\n  // mine\n  \"model\": \"a/b\",\n  \"mcp\": {\n    \"other\": {\"type\": \"local\", \"command\": [\"x\"]}\n  }\n}\n"
	w.Write(file, mine)
	w.Locum("install", "OpenCode").Want(0)
	if got := w.Read(file); !strings.Contains(got, `"locum_apply":"ask"`) || !strings.Contains(got, "// mine") {
		t.Errorf("installed:\n%s", got)
	}
	w.Write(w.Home+"/.config/opencode/skills/locum/SKILL.md", "my own words")
	w.Locum("uninstall", "opencode").Want(0, "kept your own")
	if got := w.Read(file); got != mine {
		t.Errorf("uninstalled:\n%s", got)
	}
	w.Write(file, "{broken")
	w.Locum("install", "opencode").Want(1, "left alone")
	w.Locum("install", "claude").Want(1, "claude is not on PATH")
	w.Locum("install", "emacs").Want(2, "choose one of")
}
