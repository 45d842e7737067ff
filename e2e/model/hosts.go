package model

import (
	"fmt"
	"maps"
	"path/filepath"

	"github.com/locum/locum/e2e/rig"
)

// Key is the dummy credential that Setup gives each host.
const Key = "dummy-key-for-the-scripted-model"

// Hosts are the CLIs that Setup knows. It also takes "opencode2", and puts OpenCode 2 on PATH as opencode.
var Hosts = []string{"pi", "claude", "codex", "gemini", "opencode"}

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

// Setup puts a real host on the world's PATH and makes this server its default model, through the files and
// variables that a user would set. Pi and OpenCode know the models mock/scripted and mock/other.
// Retries are off where a host has a setting for that.
func (s *Server) Setup(w *rig.World, host string) {
	w.T.Helper()
	if host == "opencode2" {
		w.UseAs("opencode", host)
	} else {
		w.Use(host)
	}
	write := func(path string, value object) { w.Write(filepath.Join(w.Home, path), marshal(value)+"\n") }
	var env map[string]string
	switch host {
	case "pi":
		input := []string{"text", "image"}
		write(".pi/agent/models.json", object{"providers": object{"mock": object{
			"baseUrl": s.URL + "/v1", "api": "openai-completions", "apiKey": Key,
			"models": []object{{"id": "scripted", "input": input}, {"id": "other", "input": input}},
		}}})
		write(".pi/agent/settings.json", object{"defaultProvider": "mock", "defaultModel": "scripted", "retry": object{"enabled": false}})
		env = map[string]string{"PI_OFFLINE": "1"}
	case "claude":
		w.Env["SHELL"] = filepath.Join(w.Bin, "bash")
		env = map[string]string{
			"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": Key, "CLAUDE_CODE_MAX_RETRIES": "0",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1",
		}
	case "codex":
		w.Write(filepath.Join(w.Home, ".codex/config.toml"), fmt.Sprintf(codexConfig, s.URL))
		env = map[string]string{"OPENAI_API_KEY": Key}
	case "gemini":
		write(".gemini/settings.json", object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
			"general":  object{"enableAutoUpdate": false, "maxAttempts": 1},
			"model":    object{"name": "scripted"}, // The default would first ask a router model.
		})
		env = map[string]string{"GOOGLE_GEMINI_BASE_URL": s.URL, "GEMINI_API_KEY": Key}
	case "opencode":
		seeing := object{"attachment": true, "modalities": object{"input": []string{"text", "image"}, "output": []string{"text"}}}
		write(".config/opencode/opencode.json", object{"model": "mock/scripted", "provider": object{"mock": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": s.URL + "/v1", "apiKey": Key},
			"models": object{"scripted": seeing, "other": seeing},
		}}})
		env = map[string]string{
			"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
		}
	case "opencode2":
		seeing := object{"capabilities": object{"tools": true, "input": []string{"text", "image"}, "output": []string{"text"}}}
		write(".config/opencode/opencode.json", object{"model": "mock/scripted", "providers": object{"mock": object{
			"package": "aisdk:@ai-sdk/openai-compatible", "settings": object{"baseURL": s.URL + "/v1", "apiKey": Key},
			"models": object{"scripted": seeing, "other": seeing},
		}}})
		env = map[string]string{"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
	default:
		w.T.Fatalf("model: no host is called %q", host)
	}
	maps.Copy(w.Env, env)
}

// Headless returns the arguments with which a host takes one prompt, uses any tool without asking and prints its
// answer. Claude Code accepts them only in an unprivileged world.
func Headless(host, prompt string) []string {
	return append(map[string][]string{
		"pi":       {"-p"},
		"claude":   {"--permission-mode", "bypassPermissions", "-p"},
		"codex":    {"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"},
		"gemini":   {"--skip-trust", "--approval-mode", "yolo", "-p"},
		"opencode": {"run"},
	}[host], prompt)
}
