package toolchains_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestNpmIsGivenNoSettingThatItDoesNotKnow(t *testing.T) {
	o := rig.Options{Tools: []string{"npm", "pnpm"}, Files: files{"package.json": `{"scripts": {"test": "node test.js"}}`, "test.js": ""}}
	everywhere(t, o, func(t *testing.T, w *rig.World) {
		for range 2 {
			if output := logs(w, passes(w, "echo >a.js", "--check", "npm test")); strings.Contains(output, "Unknown") {
				t.Error(output)
			}
			w.Commit(files{"pnpm-lock.yaml": "# " + rig.Marker() + "\n"})
		}
	})
}

func TestAProjectWithoutNodeModulesIsToldToInstall(t *testing.T) {
	o := rig.Options{Tools: []string{"npm"}, Files: files{
		"package.json": `{"scripts": {"test": "node test.js"}, "dependencies": {"tiny": "1.0.0"}}`, "test.js": "require('tiny')\n",
	}}
	everywhere(t, o, func(t *testing.T, w *rig.World) {
		r := unverified(w, record.CheckUnavailable, "echo >a.js")
		w.Locum("show", r.ID).Want(0, "npm install")
		if doctor := w.Locum("doctor"); !strings.Contains(doctor.Stdout, "npm install") {
			t.Error(doctor)
		}
	})
}

// tinyPatch makes the package export another number than 1.
func tinyPatch(number string) string {
	return "--- a/node_modules/tiny/index.js\n+++ b/node_modules/tiny/index.js\n@@ -1 +1 @@\n-module.exports = 1\n+module.exports = " + number + "\n"
}

func TestAChangedPackagePatchIsInstalledAgain(t *testing.T) {
	const patch = "patches/tiny+1.0.0.patch"
	o := rig.Options{Tools: []string{"npm", "tar", "gzip"}, Files: files{
		"package.json": `{"scripts": {"test": "node test.js", "postinstall": "sh mend.sh"}, "dependencies": {"tiny": "file:tiny.tgz"}}`,
		"mend.sh":      "for file in patches/*.patch; do test ! -f \"$file\" || git apply \"$file\" || exit; done\n",
		"test.js":      "require('assert').equal(require('tiny') % 2, 0)\n", ".gitignore": "node_modules\n", patch: tinyPatch("2"),
	}}
	everywhere(t, o, func(_ *testing.T, w *rig.World) {
		w.Write("package/package.json", `{"name": "tiny", "version": "1.0.0"}`)
		w.Write("package/index.js", "module.exports = 1\n")
		w.Sh("tar czf tiny.tgz package && rm -r package && npm install --offline --no-audit --no-package-lock")
		passes(w, "printf %s "+rig.Quote(tinyPatch("4"))+" >"+patch)
		fails(w, "rm "+patch)
	})
}

func TestAnIncludedBuildIsMadeAgainOrProvesNothing(t *testing.T) {
	const (
		harmless = "echo // fine >>lib/src/two.js"
		breaking = "echo 'module.exports = 3' >lib/src/two.js"
		build    = "mkdir -p lib/dist && cp lib/src/two.js lib/dist"
	)
	o := rig.Options{Tools: []string{"npm"}, Files: files{
		".gitignore": "dist\nlocal.json\n", "test.js": "require('assert').equal(require('./lib'), 2)\n", "app.js": "",
		"package.json":     "{}",
		"lib/package.json": `{"main": "dist/two.js"}`, "lib/src/two.js": "module.exports = 2\n", "lib/local.json": "{}",
	}}
	everywhere(t, o, func(_ *testing.T, w *rig.World) {
		w.Sh(build)
		check := func(line string) []string {
			return []string{"--include", "lib/dist", "--include", "lib/local.json", "--check", line}
		}
		stale := unverified(w, record.CheckUnavailable, breaking, check("node test.js")...)
		w.Locum("show", stale.ID).Want(0, "lib/dist", "lib/src/two.js")
		passes(w, "echo // fine >>app.js", check("node test.js")...)
		passes(w, harmless, check(build+" && node test.js")...)

		w.Commit(files{"lib/package.json": `{"main": "dist/two.js", "scripts": {"build": "cp src/* dist"}}`})
		fails(w, breaking, check("node test.js")...)
		unverified(w, record.CheckUnavailable, "mv lib/src/two.js lib/src/other.js", check("node test.js")...)
	})
}
