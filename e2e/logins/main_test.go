// Package logins tests subscription logins through the built binary, with the real agents and a mock of their providers.
package logins

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// loginFiles are where the agents keep their logins, below the home folder.
var loginFiles = map[string]string{
	"claude":   ".claude/.credentials.json",
	"codex":    ".codex/auth.json",
	"gemini":   ".gemini/oauth_creds.json",
	"opencode": ".local/share/opencode/auth.json",
	"pi":       ".pi/agent/auth.json",
}

// user is a world in which one agent is signed in with a subscription.
type user struct {
	*rig.World
	engine  string
	account *account
	model   *model.Server
}

// newUser returns a user whose access token has expired.
func newUser(t *testing.T, engine, enforcer string, script model.Script) *user {
	w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"bash"}, Files: map[string]string{"a.txt": "a\n"}})
	u := &user{World: w, engine: engine, model: model.Start(t, script)}
	u.account = newAccount(t, u.model.URL)
	serveAsProviders(w, u.account)
	program := strings.TrimSuffix(engine, "2")
	u.UseAs(program, engine)
	u.Env["LOCUM_ENGINE"] = program
	u.configure()
	u.signIn(time.Now().Add(-time.Hour))
	return u
}

func (u *user) configure() {
	switch u.engine {
	case "claude":
		u.Env["SHELL"] = filepath.Join(u.Bin, "bash")
	case "codex":
		// The scripted model cannot read a compressed request.
		u.Write(filepath.Join(u.Home, ".codex/config.toml"), "[features]\nenable_request_compression = false\n")
	case "gemini":
		u.account.reusable = true
		u.save(".gemini/settings.json", object{
			"security": object{"auth": object{"selectedType": "oauth-personal"}}, "model": object{"name": "scripted"},
		})
	case "opencode", "opencode2":
		u.save(".config/opencode/opencode.json", object{"model": "openai/gpt-5.5"})
		u.Env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
	case "pi":
		u.save(".pi/agent/settings.json", object{"defaultProvider": "anthropic", "retry": object{"enabled": false}})
		u.Env["PI_OFFLINE"] = "1"
	}
}

// signIn saves the first tokens as the agent itself would.
func (u *user) signIn(expiry time.Time) {
	access := accessToken(0, expiry)
	refresh := refreshToken(0)
	if expiry.After(time.Now()) {
		u.account.accept(access)
	}
	entry := object{"type": "oauth", "access": access, "refresh": refresh, "expires": expiry.UnixMilli()}
	if u.engine == "opencode2" {
		u.importLogin(entry)
		return
	}
	u.save(loginFiles[u.engine], map[string]object{
		"claude": {"claudeAiOauth": object{
			"accessToken": access, "refreshToken": refresh, "expiresAt": expiry.UnixMilli(),
			"scopes": []string{"user:inference", "user:profile"}, "subscriptionType": "max",
		}},
		"codex": {
			"auth_mode": "chatgpt", "OPENAI_API_KEY": nil, "last_refresh": expiry.Add(-8 * time.Hour),
			"tokens": object{"id_token": access, "access_token": access, "refresh_token": refresh, "account_id": "account"},
		},
		"gemini":   {"access_token": access, "refresh_token": refresh, "expiry_date": expiry.UnixMilli(), "token_type": "Bearer"},
		"opencode": {"openai": entry},
		"pi":       {"anthropic": entry},
	}[u.engine])
}

// importLogin has OpenCode 2 save a login in its database.
func (u *user) importLogin(entry object) {
	entry["methodID"] = "chatgpt-browser"
	u.save("import.json", []object{{"id": "cred_1", "integrationID": "openai", "label": "Own", "active": true, "value": entry}})
	u.Run("opencode", "auth", "import", "--standalone", filepath.Join(u.Home, "import.json")).Want(0)
}

// savedLogin returns the login as the user's own agent now has it.
func (u *user) savedLogin() string {
	if u.engine == "opencode2" {
		return u.Run("opencode", "auth", "export", "--standalone").Want(0).Stdout
	}
	return u.Read(filepath.Join(u.Home, loginFiles[u.engine]))
}

// expire ends the access token, as if hours had passed. Claude Code and Codex take the server's word for that.
// The others go by the time in their file.
func (u *user) expire() {
	if u.engine != "claude" && u.engine != "codex" {
		u.signIn(time.Now().Add(-time.Hour))
	}
	u.account.accept("")
}

func (u *user) save(name string, content any) {
	data, err := json.Marshal(content)
	if err != nil {
		u.T.Fatal(err)
	}
	u.Write(filepath.Join(u.Home, name), string(data))
}
