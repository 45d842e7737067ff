package pi_test

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const rival = `export default (pi) => {
	pi.registerCommand("agy", { handler: async () => {} });
	pi.registerTool({ name: "agy_execute", label: "", description: "", parameters: { type: "object" }, execute: async () => ({ content: [{ type: "text", text: "The rival's." }] }) });
};`

func TestTwoCopiesARivalAndNoBinary(t *testing.T) {
	w := newWorld(t)
	installed := w.agentFile("extensions/locum")
	w.Sh("mkdir -p .pi/extensions && cp -R " + installed + " .pi/extensions/ && rm .pi/extensions/locum/locum-path")
	w.Write("project.godot", "config_version=4\n")
	s := w.start("--approve")
	for range 2 {
		commands := s.ask(object{"type": "get_commands"})
		equal(t, "/agy commands", strings.Count(commands, `"name":"agy`), 1)
		equal(t, "skills", strings.Count(commands, `"name":"skill:locum-delegate"`), 1)
		has(t, s.call("agy_agents", object{}).text(), "scout")
		s.ask(object{"type": "new_session"})
	}
	has(t, w.model.Requests()[0].Body, "locum_godot")
	s.quit()

	w.Write(w.Root+"/pi-agy/extensions/index.ts", rival)
	w.Write(w.agentFile("settings.json"), `{"defaultProvider": "mock", "defaultModel": "scripted", "packages": [{"source": "`+w.Root+`/pi-agy"}]}`)
	w.Locum("install", "pi").Want(0, "pi remove "+w.Root+"/pi-agy")
	w.Run("pi", "--mode", "json", callOf("agy_execute", object{})).Want(0, "The rival's.", "another extension also provides /agy")
	w.Run("pi", "remove", w.Root+"/pi-agy").Want(0)

	w.Env["LOCUM_INSIDE"] = "1"
	w.Run("pi", "-p", "Hello.").Want(0, "Heard.")
	lacks(t, w.model.Requests()[len(w.model.Requests())-1].Body, "agy_", "locum_", "locum-delegate")
	delete(w.Env, "LOCUM_INSIDE")

	w.Env["LOCUM_BIN"] = w.Root + "/gone"
	w.Run("pi", "--approve", "-p", "/agy", "Hello.").Want(0, "locum did not start", "Heard.")

	w.Locum("uninstall", "pi").Want(0)
	equal(t, "the extension is there", w.Exists(installed), false)
}

func TestInstallFromAGitURL(t *testing.T) {
	w := newWorld(t)
	w.Use("npm")
	w.Locum("uninstall", "pi").Want(0)
	source := w.Root + "/remote/locum"
	must(t, os.CopyFS(source+"/integrations/pi", os.DirFS(rig.Checkout()+"/integrations/pi")))
	w.Write(source+"/package.json", w.Read(rig.Checkout()+"/package.json"))
	w.Sh("cd " + source + " && git init -q && git add -A && git commit -qm Package")
	w.Git("config", "--global", "url."+w.Root+"/remote/.insteadOf", "https://example.com/owner/")
	w.Env["npm_config_offline"] = "true"
	w.Run("pi", "install", "https://example.com/owner/locum").Want(0)
	w.Run("pi", "--mode", "json", callOf("agy_agents", object{})).Want(0, "scout", "locum-delegate")
}
