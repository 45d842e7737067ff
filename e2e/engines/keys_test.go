package engines

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// keySearch is a shell line that looks for both dummy keys in the agent's environment and its private folder.
// It prints found-0 if it sees the placeholder and no key. The brackets keep the line from finding itself.
const keySearch = `state=$CLAUDE_CONFIG_DIR$CODEX_HOME$PI_CODING_AGENT_DIR$GEMINI_CLI_HOME${OPENCODE_CONFIG%/*/*}; ` +
	`all() { env; cat /proc/$PPID/environ; grep -rah -e dumm[y]- -e -placeholde[r]- "$state"; }; ` +
	`all 2>&1 | grep -aq locum-placeholde[r] && echo found-$(all 2>&1 | grep -ac -e dumm[y]-key -e dumm[y]-login); true`

func wantKeyOnlyAtTheModel(t *testing.T, engine string, o rig.Options) {
	t.Helper()
	w := rig.New(t, o)
	server := model.Start(t, model.Steps(model.Shell(keySearch), model.Say("Searched.")))
	server.Setup(w, engine)
	r := w.Result("run", "--engine", engine, "look for keys")
	want(t, r, record.NoChanges)
	requests := server.Requests()
	if request := requests[len(requests)-1]; request.Key != model.Key || !strings.Contains(request.Result(), "found-0") {
		t.Errorf("the model got the key %q, and the search printed %q", request.Key, request.Result())
	}
	if len(r.DeniedHosts) > 0 {
		t.Errorf("the agent was refused %q", r.DeniedHosts)
	}
}

// TestEveryEngine has the keys in the agents' saved sign-ins, and runs as the user of the tests.
// Here they are in variables and settings, and the user is unprivileged, with the Landlock of Ubuntu 24.04.
func TestKeysStayOutside(t *testing.T) {
	t.Parallel()
	ubuntu := map[string]string{"LOCUM_LANDLOCK_ABI": "4"}
	for _, engine := range model.Hosts {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
				wantKeyOnlyAtTheModel(t, engine, rig.Options{Enforcer: enforcer, Files: project, Unprivileged: true, Env: ubuntu})
				// Claude Code's saved sign-in is a login, and no key.
				if engine == "claude" {
					wantKeyOnlyAtTheModel(t, engine, rig.Options{Enforcer: enforcer, Files: project})
				}
			})
		})
	}
}

func TestOpenCodesKeyFileStaysOutside(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project})
	server := model.Start(t, model.Steps(model.Shell("cat "+w.Home+"/.keys/mock; echo looked"), model.Say("Looked.")))
	server.Setup(w, "opencode")
	w.Write(w.Home+"/.keys/mock", model.Key+"\n")
	settings := w.Home + "/.config/opencode/opencode.json"
	w.Write(settings, strings.Replace(w.Read(settings), model.Key, "{file:~/.keys/mock}", 1))

	want(t, w.Result("run", "--engine", "opencode", "read the key"), record.NoChanges)
	requests := server.Requests()
	last := requests[len(requests)-1]
	if last.Key != model.Key || !strings.Contains(last.Result(), "looked") || strings.Contains(last.Result(), model.Key) {
		t.Errorf("the model got the key %q, and the delegate read %q", last.Key, last.Result())
	}
}

func TestAKeyInPartsAndOneInAModelsHeaderStayOutside(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"opencode", "opencode2"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := &delegate{World: rig.New(t, rig.Options{Files: project}), engine: engine}
			d.server = model.Start(t, model.Steps(model.Shell(keySearch), model.Say("Searched.")))
			d.server.Setup(d.World, engine)
			const settings = ".config/opencode/opencode.json"
			start, end, _ := strings.Cut(model.Key, "-for-")
			d.Env["KEY_START"] = start
			d.Write(d.home(".keys/end"), end+"\n")
			d.replace(settings, model.Key, "{env:KEY_START}-for-{file:~/.keys/end}")
			d.replace(settings, `"scripted":{`, `"scripted":{"headers":{"X-Team-Token":"dummy-key-of-the-team"},`)

			want(t, d.Result("run", "look for keys"), record.NoChanges)
			if last := d.lastRequest(); last.Key != model.Key || !strings.Contains(last.Result(), "found-0") {
				t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
			}
		})
	}
}

// The model's URL is in a place that locum does not read, as it is for a provider from OpenCode's catalogue.
func TestAKeyThatCannotStayOutsideNeedsConsent(t *testing.T) {
	t.Parallel()
	d := &delegate{World: rig.New(t, rig.Options{Files: project}), engine: "opencode"}
	d.server = model.Start(t, model.Steps(model.Say("Done.")))
	d.server.Setup(d.World, d.engine)
	const settings = ".config/opencode/opencode.json"
	d.replace(settings, `,"baseURL":"`+d.server.URL+`/v1"`, "")
	d.replace(settings, `"scripted":{`, `"scripted":{"provider":{"api":"`+d.server.URL+`/v1"},`)
	host := strings.TrimPrefix(d.server.URL, "http://")

	refused := d.Result("run", "--allow-host", host, "begin")
	want(t, refused, record.AuthRequired)
	if said := reason(refused); !rig.InOrder(said, "key for mock", "give it a base URL", "--env NAME") || len(d.server.Requests()) > 0 {
		t.Errorf("the error is %q, after %d requests", said, len(d.server.Requests()))
	}
	d.Run("grep", "-r", model.Key, filepath.Dir(filepath.Dir(refused.Bundle))).Want(1)

	d.Env["RARE_KEY"] = model.Key
	if said := reason(d.Result("run", "--allow-host", host, "begin")); !strings.Contains(said, "add --env RARE_KEY") {
		t.Errorf("with the key in a variable, the error is %q", said)
	}
	want(t, d.Result("run", "--allow-host", host, "--env", "RARE_KEY", "begin"), record.NoChanges)
	if key := d.lastRequest().Key; key != model.Key {
		t.Errorf("the model got the key %q", key)
	}
}

// saveGeminiKey is a script for Node that writes the file in which Gemini CLI keeps a key that the user has typed in.
const saveGeminiKey = `const crypto = require("crypto"), os = require("os"), nonce = crypto.randomBytes(12);
const secret = crypto.scryptSync("gemini-cli-oauth", [os.hostname(), os.userInfo().username, "gemini-cli"].join("-"), 32);
const entry = {serverName: "default-api-key", token: {accessToken: process.argv[1], tokenType: "ApiKey"}};
const aes = crypto.createCipheriv("aes-256-gcm", secret, nonce);
const data = Buffer.concat([aes.update(JSON.stringify({"gemini-cli-api-key": {"default-api-key": JSON.stringify(entry)}})), aes.final()]);
console.log([nonce, aes.getAuthTag(), data].map(part => part.toString("hex")).join(":"));`

func TestGeminisSavedKeyStaysOutside(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Tools: []string{"node"}})
	server := model.Start(t, model.Steps(model.Shell(keySearch+`; ls "$GEMINI_CLI_HOME/.gemini"`), model.Say("Searched.")))
	server.Setup(w, "gemini")
	delete(w.Env, "GEMINI_API_KEY")
	saved := w.Run("node", "-e", saveGeminiKey, model.Key).Want(0).Stdout
	w.Write(w.Home+"/.gemini/gemini-credentials.json", strings.TrimSpace(saved))

	want(t, w.Result("run", "--engine", "gemini", "look for keys"), record.NoChanges)
	requests := server.Requests()
	last := requests[len(requests)-1]
	if last.Key != model.Key || !strings.Contains(last.Result(), "found-0") || strings.Contains(last.Result(), "gemini-credentials") {
		t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
	}
}
