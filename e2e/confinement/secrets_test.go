package confinement_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestNeitherDelegateNorCheckFindsAPlantedSecret(t *testing.T) {
	project := files{"a.txt": "a\n", "package.json": "{}", "composer.json": "{}", ".gitignore": "vendor\n.env\n"}
	rig.Everywhere(t, rig.Options{Files: project}, func(t *testing.T, w *rig.World) {
		for name, content := range (files{
			".bashrc":          "export TOKEN=planted-secret",
			".m2/settings.xml": "<settings><servers><server><password>planted-secret</password></server></servers></settings>",
			".npmrc":           "registry=https://me:planted-secret@packages.test/",
			"src/other/.env":   "TOKEN=planted-secret",
			"snap/firefox/common/.mozilla/firefox/x.default/logins.json": "planted-secret",
		}) {
			w.Write(w.Home+"/"+name, content+"\n")
		}
		w.Write("vendor/lib/.env", "TOKEN=planted-secret\n")
		w.Write("vendor/lib/code", "planted-sample\n")
		w.Env["PIP_INDEX_URL"] = "https://me:planted-secret@packages.test/simple"

		// The sample shows that the search works. The brackets keep the line from finding itself.
		const search = `{ env; grep -rah planted-[s] ~ . "$TMPDIR" "$npm_config_userconfig"; true; } 2>/dev/null | grep -ao 'planted-[s][a-z]*' | sort -u`
		r := delegate(w, record.PatchReady, search+"; echo b > a.txt", "--check", search)
		if checkSaw := strings.TrimSpace(w.Read(r.Checks[0].Log)); r.Answer != "planted-sample" || checkSaw != "planted-sample" {
			t.Errorf("the delegate found %q, and the check %q", r.Answer, checkSaw)
		}
	})
}

func TestAPrivateNpmRegistryNeedsItsFileAndItsVariable(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		project := files{"package.json": `{"name":"app","version":"1.0.0"}`, ".gitignore": "node_modules\n"}
		w := rig.New(t, rig.Options{Enforcer: enforcer, Files: project, Tools: []string{"node", "npm"}})
		packages := newRegistry(t)
		// The server also plays the user's own proxy, and so can have a mock name.
		private := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer dummy-npm-token" {
				answer.WriteHeader(http.StatusUnauthorized)
				return
			}
			packages.ServeHTTP(answer, r)
		}))
		t.Cleanup(private.Close)
		packages.url = "http://packages.test"
		packages.npm("dep")
		w.Env["HTTP_PROXY"] = private.URL
		w.Env["NPM_TOKEN"] = "dummy-npm-token"
		w.Write(w.Home+"/.npmrc", "registry=http://packages.test\naudit=false\n//packages.test/:_authToken=${NPM_TOKEN}\n")

		const flags = "--allow-read ~/.npmrc --env NPM_TOKEN"
		w.WantWarning(delegate(w, record.Error, "npm install dep"), flags)
		passes(w, "npm install dep", "package-lock.json package.json", append(strings.Fields(flags), "--check", `node -e 'require("dep")'`)...)
	})
}
