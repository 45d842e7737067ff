package toolchains_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestNpmIsGivenNoSettingThatItDoesNotKnow(t *testing.T) {
	o := rig.Options{Tools: []string{"npm", "pnpm"}, Files: files{"package.json": `{"scripts": {"test": "node test.js"}}`, "test.js": ""}}
	rig.UnderEachEnforcer(t, o, func(t *testing.T, w *rig.World) {
		for range 2 {
			if output := w.CheckLogs(passes(w, "echo >a.js", "--check", "npm test")); strings.Contains(output, "Unknown") {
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
	rig.UnderEachEnforcer(t, o, func(t *testing.T, w *rig.World) {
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
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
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
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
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

// withBuild returns a project whose included dist is made by a build script, and the flags of a run in it.
func withBuild(t *testing.T, scripts string) (*rig.World, []string) {
	t.Helper()
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"npm"}, Files: files{
		".gitignore": "dist\n", "package.json": `{"scripts": {` + scripts + `}}`, "src/two.js": "2\n", "state.txt": "good\n",
	}})
	w.Write("dist/two.js", "2\n")
	return w, []string{"--include", "dist", "--check", "grep 2 dist/two.js && grep good state.txt"}
}

const (
	// brokenBuild takes the output away before it fails, as many builds do.
	brokenBuild = `"build": "rm -r dist && test -e mended && cp -R src dist"`
	editSource  = "echo // fine >>src/two.js"
)

func TestABuildThatAlreadyFailsLeavesThePatchUnverified(t *testing.T) {
	w, flags := withBuild(t, brokenBuild)
	r := unverified(w, record.CheckUnavailable, editSource, append(flags, "--repair", "1")...)
	w.Locum("show", r.ID).Want(0, "npm run build already fails on the base", "src/two.js")
	w.Locum("audit", r.ID).Want(0)
	if r.Attempts != 1 {
		t.Errorf("the delegate had %d turns, want no repair", r.Attempts)
	}
}

func TestAFailedAttemptToMendTheBuildIsNotVerified(t *testing.T) {
	w, flags := withBuild(t, brokenBuild)
	unverified(w, record.CheckUnavailable, "echo {} >.babelrc", flags...)
}

func TestABuildThatAlreadyFailsHidesNoOtherFailure(t *testing.T) {
	w, flags := withBuild(t, brokenBuild)
	fails(w, editSource+"; echo bad >state.txt", flags...)
}

func TestAPatchThatMendsTheBuildIsVerified(t *testing.T) {
	w, flags := withBuild(t, brokenBuild)
	passes(w, editSource+"; touch mended", flags...)
}

func TestABuildThatThePatchBreaksOrBringsIsItsFault(t *testing.T) {
	for name, scripts := range map[string]string{"breaks": `"build": "cp src/* dist"`, "brings": ""} {
		t.Run(name, func(t *testing.T) {
			w, flags := withBuild(t, scripts)
			r := run(w, record.ChecksFailed, false, editSource+`; echo '{"scripts": {"build": "false"}}' >package.json`, flags...)
			if build := r.Checks[0]; !build.Setup || build.Passed || build.FailsOnBase {
				t.Errorf("the build is %+v", build)
			}
		})
	}
}

func TestAnInstallThatAlreadyFailsIsMarked(t *testing.T) {
	w, _ := withBuild(t, "")
	w.Locum("config", "set", "checks.setup", "false").Want(0)
	r := run(w, record.ChecksFailed, false, `echo '{"dependencies": {"a": "1"}}' >package.json`, "--check", "true")
	if install := r.Checks[0]; !install.Setup || !install.FailsOnBase {
		t.Errorf("the install is %+v", install)
	}
}
