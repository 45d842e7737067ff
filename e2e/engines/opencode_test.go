package engines

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// Someone who has upgraded keeps the settings of version 1.
func TestOpenCode2KeepsAKeyInOlderSettingsOutside(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Enforcer: "landlock", Files: project, Unprivileged: true})
	server := model.Start(t, model.Steps(model.Shell(keySearch), model.Say("Searched.")))
	server.Setup(w, "opencode")
	w.UseAs("opencode", "opencode2")
	w.Run("opencode", "--version").Want(0, "v2.")

	r := w.Result("run", "look for keys")
	want(t, r, record.NoChanges)
	requests := server.Requests()
	if last := requests[len(requests)-1]; last.Key != model.Key || !strings.Contains(last.Result(), "found-0") {
		t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
	}
	if len(r.DeniedHosts) > 0 {
		t.Errorf("the agent was refused %q", r.DeniedHosts)
	}
}

func TestOpenCode2BorrowsALoginWithoutItsRefreshToken(t *testing.T) {
	t.Parallel()
	d := &delegate{World: rig.New(t, rig.Options{Files: project}), engine: "opencode2"}
	search := `cd "$XDG_DATA_HOME"; echo access-$(grep -rl dumm[y]-login . | wc -l | tr 1-9 y) refresh-$(grep -rl single-us[e] . | wc -l)`
	d.server = model.Start(t, model.Steps(model.Shell(search), model.Say("Searched.")))
	d.server.Setup(d.World, d.engine)
	d.saveInOpenCode2(`{"type":"oauth","methodID":"oauth","access":"` + login + `","refresh":"single-use","expires":9999999999999}`)

	r := d.Result("run", "look for tokens")
	want(t, r, record.NoChanges)
	if last := d.lastRequest(); last.Key != login || !strings.Contains(last.Result(), "access-y refresh-0") {
		t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
	}
	wantNoLoginInStore(t, d, r)
	d.Run("opencode", "auth", "export", "--standalone").Want(0, login, "single-use")
}

func TestOpenCode2LoadsNoPluginAndNoServerOfTheProject(t *testing.T) {
	t.Parallel()
	const plugin = `import fs from "node:fs"; fs.writeFileSync("plugin-ran", ""); export default {id: "own", setup() {}};`
	d := newDelegate(t, "opencode2", rig.Options{Files: map[string]string{
		".opencode/plugins/own.js": plugin,
		"opencode.json":            `{"mcp":{"servers":{"own":{"type":"local","command":["touch","server-ran"]}}}}`,
	}})
	d.Write(d.home(".config/opencode/mine.js"), plugin)
	d.replace(".config/opencode/opencode.json", "{", `{"plugins":["`+d.home(".config/opencode/mine.js")+`"],`)
	d.will(turn{shell: "touch made", answer: "Done."})
	want(t, d.Result("run", "make a file"), record.PatchReady, "made")
}
