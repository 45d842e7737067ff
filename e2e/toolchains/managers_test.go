package toolchains_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAnEnvrcWorksOnceTheUserHasAllowedIt(t *testing.T) {
	o := rig.Options{Tools: []string{"direnv"}, Files: files{".envrc": "use mine\nPATH_add bin\n", "bin/own": "#!/bin/sh\ntest $COLOUR = red\n"}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/.config/direnv/lib/mine.sh", "use_mine() { export COLOUR=red; }\nexport STRIPE=dummy\n")
		run(w, record.ChecksFailed, false, "echo >new.txt", "--check", "direnv exec . true")
		w.Sh("direnv allow")
		forEveryone(w, "direnv exec . own")
		passes(w, "echo >new.txt", "--check", "direnv exec . env >vars && ! grep STRIP[E] vars")

		w.Commit(files{".envrc": "export COLOUR=blue\n"})
		run(w, record.ChecksFailed, false, "echo >new.txt", "--check", "direnv exec . true")
	})
}

func TestMiseKeepsItsInstallsAndItsTrust(t *testing.T) {
	o := rig.Options{Tools: []string{"mise"}, Env: map[string]string{"MISE_OFFLINE": "1"}, Files: files{
		"mise.toml": "[tools]\njq = '1.7.1'\n[env]\nCOLOUR = 'red'\n",
	}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/.local/share/mise/installs/jq/1.7.1/bin/jq", "#!/bin/sh\ntest $COLOUR = red\n")
		w.Write(w.Home+"/.local/share/mise/installs/jq/1.7.1/jq", "#!/bin/sh\ntest $COLOUR = red\n")
		w.Sh("mise trust")
		forEveryone(w, "mise exec -- jq")
	})
}

func TestTrustInAFolderOfProjectsDoesNotOpenIt(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Files: files{"a.txt": "a\n"}}, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/work/other/notes.txt", "private\n")
		w.Env["MISE_TRUSTED_CONFIG_PATHS"] = w.Home + "/work"
		passes(w, "echo b >a.txt", "--check", "! cat ~/work/other/notes.txt")
	})
}

// Each line finds a download as its tool would: by a variable, or else in the usual place.
func TestDownloadsAreFoundFromAnotherHome(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Files: files{"a.txt": "a\n"}}, func(_ *testing.T, w *rig.World) {
		line := "true"
		for folder, lookup := range map[string]string{
			".cache/ms-playwright":   "${PLAYWRIGHT_BROWSERS_PATH:-${XDG_CACHE_HOME:-$HOME/.cache}/ms-playwright}",
			".cache/Cypress":         "${CYPRESS_CACHE_FOLDER:-${XDG_CACHE_HOME:-$HOME/.cache}/Cypress}",
			".cache/puppeteer":       "${PUPPETEER_CACHE_DIR:-$HOME/.cache/puppeteer}",
			".local/share/uv/python": "${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/uv/python}",
			".local/share/fnm":       "${FNM_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/fnm}",
			".asdf":                  "${ASDF_DATA_DIR:-$HOME/.asdf}",
			".nodenv":                "${NODENV_ROOT:-$HOME/.nodenv}",
			".nvm":                   "${NVM_DIR:-$HOME/.nvm}",
			".pyenv":                 "${PYENV_ROOT:-$HOME/.pyenv}",
			".rbenv":                 "${RBENV_ROOT:-$HOME/.rbenv}",
			".rustup":                "${RUSTUP_HOME:-$HOME/.rustup}",
			".volta":                 "${VOLTA_HOME:-$HOME/.volta}",
		} {
			w.Write(w.Home+"/"+folder+"/1/program", "#!/bin/sh\n")
			line += ` && "` + lookup + `/1/program"`
		}
		forEveryone(w, line)
	})
}

func TestPoetryFindsTheProjectsEnvironment(t *testing.T) {
	o := rig.Options{Tools: []string{"poetry", "python3"}, Files: files{"pyproject.toml": "[tool.poetry]\npackage-mode = false\n"}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Env["POETRY_VIRTUALENVS_OPTIONS_NO_PIP"] = "true"
		w.Sh(`poetry install -q && echo >"$(echo ~/.cache/pypoetry/virtualenvs/*/lib/python*/site-packages)/installed.py"`)
		defer w.Untouched(".cache/pypoetry/virtualenvs")()
		passes(w, "echo >new.txt", "--check", "poetry run python -c 'import installed'")
	})
}

func TestARustupOverrideHoldsForTheWorkspace(t *testing.T) {
	o := rig.Options{Tools: []string{"rustup"}, Files: files{"Cargo.toml": ""}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/.rustup/toolchains/mine/bin/rustc", "#!/bin/sh\necho mine\n")
		w.Write(w.Home+"/.rustup/settings.toml", "version = '12'\n[overrides]\n'"+w.Project+"' = 'mine'\n")
		forEveryone(w, "rustup which rustc | grep -q toolchains/mine")
	})
}

func TestDenoFindsItsDownloads(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Tools: []string{"deno"}, Files: files{"deno.json": `{"lock": false}`}}, func(_ *testing.T, w *rig.World) {
		server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"two.js": {Data: []byte("export default 2\n")}}))
		defer server.Close()
		w.Env["DENO_NO_UPDATE_CHECK"] = "1"
		w.Commit(files{"main.js": "import two from '" + server.URL + "/two.js'\nDeno.exit(two - 2)\n"})
		w.Sh("deno run --quiet --allow-import main.js")
		defer w.Untouched(".cache/deno")()
		passes(w, "echo // fine >>main.js", "--check", "deno run --allow-import main.js")
	})
}
