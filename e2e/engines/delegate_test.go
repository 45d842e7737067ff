// Package engines tests each engine through the built binary, with the real agent and a scripted model.
package engines

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// login is the secret in each agent's own login file. It is in no variable.
const login = "saved-dummy-login"

// habit is in the user's own instructions to each agent.
const habit = "I like short names."

// turn is what a delegate does, in this order.
type turn struct {
	// create is a file to write with the agent's own tool, and shell a line to run.
	create, shell string
	// answer ends the turn. Without one, the model refuses the login.
	answer string
}

// delegate is one engine in a world of its own.
type delegate struct {
	*rig.World
	engine string
	// server is nil for agy, whose fake has no model.
	server *model.Server
	script atomic.Pointer[model.Script]
}

func newDelegate(t *testing.T, engine string, o rig.Options) *delegate {
	d := &delegate{World: rig.New(t, o), engine: engine}
	d.Env["LOCUM_ENGINE"] = engineOf(engine)
	if engine == "agy" {
		d.Use("agy")
		d.Env["LOCUM_AGY_AUTH"] = "sign-in"
		return d
	}
	d.server = model.Start(t, func(r model.Request) model.Reply { return (*d.script.Load())(r) })
	if engine == "custom" {
		d.server.Setup(d.World, "gemini")
		d.Write(d.home(".config/locum/config.yaml"), `engines:
  custom:
    acp: [gemini, --acp, --skip-trust]
    env: [GEMINI_*, GOOGLE_GEMINI_BASE_URL]
    allow_write: [~/.gemini]
`)
		d.Write(d.home(".gemini/GEMINI.md"), habit)
		d.Env["GEMINI_API_KEY"], d.Env["GEMINI_CLI_NO_RELAUNCH"] = login, "true"
		return d
	}
	d.server.Setup(d.World, engine)
	d.signIn()
	d.addLocumServer()
	d.Write(d.home(map[string]string{
		"pi": ".pi/agent/AGENTS.md", "claude": ".claude/CLAUDE.md", "codex": ".codex/AGENTS.md",
		"gemini": ".gemini/GEMINI.md", "opencode": ".config/opencode/AGENTS.md",
	}[engineOf(engine)]), habit)
	return d
}

// engineOf returns the engine that drives a host. One engine drives both versions of OpenCode.
func engineOf(host string) string { return strings.TrimSuffix(host, "2") }

func (d *delegate) home(path string) string { return filepath.Join(d.Home, path) }

func (d *delegate) replace(path, old, with string) {
	d.T.Helper()
	content := d.Read(d.home(path))
	if !strings.Contains(content, old) {
		d.T.Fatalf("%s has no %s", path, old)
	}
	d.Write(d.home(path), strings.Replace(content, old, with, 1))
}

// signIn saves a login where the agent's own sign-in would.
func (d *delegate) signIn() {
	for _, name := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"} {
		delete(d.Env, name)
	}
	save := func(path, format string) { d.Write(d.home(path), fmt.Sprintf(format, login)) }
	switch d.engine {
	case "pi":
		save(".pi/agent/auth.json", `{"mock":{"type":"api_key","key":%q}}`)
	case "claude":
		save(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":%q,"expiresAt":9999999999999,"scopes":["user:inference"]}}`)
	case "codex":
		save(".codex/auth.json", `{"OPENAI_API_KEY":%q}`)
		d.replace(".codex/config.toml", `env_key = "OPENAI_API_KEY"`, "requires_openai_auth = true")
	case "gemini":
		save(".gemini/.env", "GEMINI_API_KEY=%s\n")
	case "opencode":
		save(".local/share/opencode/auth.json", `{"mock":{"type":"api","key":%q}}`)
		d.replace(".config/opencode/opencode.json", `"apiKey":"`+model.Key+`",`, "")
	case "opencode2":
		d.saveInOpenCode2(fmt.Sprintf(`{"type":"key","key":%q}`, login))
	}
}

// saveInOpenCode2 has OpenCode 2 itself save a credential, in place of the key in its settings.
func (d *delegate) saveInOpenCode2(value string) {
	d.replace(".config/opencode/opencode.json", `"apiKey":"`+model.Key+`",`, "")
	file := filepath.Join(d.Root, "credentials.json")
	d.Write(file, `[{"id":"cred_1","integrationID":"mock","label":"Mock","active":true,"value":`+value+`}]`)
	d.Run("opencode", "auth", "import", "--standalone", file).Want(0)
}

// addLocumServer names locum in the user's MCP settings. If the server starts, it leaves a file in the patch.
func (d *delegate) addLocumServer() {
	const args = `"-c","touch server-started; exec locum mcp"`
	const servers = `"mcpServers":{"locum":{"command":"sh","args":[` + args + `]}}`
	switch d.engine {
	case "pi":
		d.Write(d.home(".pi/agent/mcp.json"), "{"+servers+"}")
	case "claude":
		d.Write(d.home(".claude.json"), "{"+servers+"}")
	case "codex":
		d.replace(".codex/config.toml", "[analytics]", "[mcp_servers.locum]\ncommand = 'sh'\nargs = ["+args+"]\n[analytics]")
	case "gemini":
		d.replace(".gemini/settings.json", "{", "{"+servers+",")
	case "opencode":
		d.replace(".config/opencode/opencode.json", "{", `{"mcp":{"locum":{"type":"local","command":["sh",`+args+`]}},`)
	case "opencode2":
		d.replace(".config/opencode/opencode.json", "{", `{"mcp":{"servers":{"locum":{"type":"local","command":["sh",`+args+`]}}},`)
	}
}

// will scripts the next turn.
func (d *delegate) will(t turn) {
	var replies []model.Reply
	var directives []string
	add := func(reply model.Reply, directive string) {
		replies, directives = append(replies, reply), append(directives, directive)
	}
	if t.create != "" {
		add(model.Write(t.create, "new\n").Saying("Creating "+t.create), fmt.Sprintf(`write %s "new\n"`, t.create))
	}
	if t.shell != "" {
		add(model.Shell(t.shell), "run "+t.shell)
	}
	if t.answer != "" {
		add(model.Say(t.answer), "say "+t.answer)
	} else {
		add(model.Fail(401, "Invalid API key"), "fail expired")
	}
	if d.server == nil {
		d.Write(filepath.Join(d.Bin, "agy.scenario"), strings.Join(directives, "\n"))
	}
	d.script.Store(new(model.Steps(replies...)))
}

func (d *delegate) lastRequest() model.Request {
	requests := d.server.Requests()
	return requests[len(requests)-1]
}
