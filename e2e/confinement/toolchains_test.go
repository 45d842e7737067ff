package confinement_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestGo(t *testing.T) {
	o := rig.Options{Tools: []string{"go"}, Files: files{
		"go.mod":      "module app\n\ngo 1.21\n",
		"app.go":      "package app\n\nimport \"example.com/dep\"\n\nconst Two = dep.One + 1\n",
		"app_test.go": "package app\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fail()\n\t}\n}\n",
	}}
	rig.Everywhere(t, o, func(t *testing.T, w *rig.World) {
		r := newRegistry(t)
		archive := r.module("example.com/dep")
		r.module("example.com/more")
		w.Sh("go env -w GOSUMDB=off GOPROXY=" + r.url + " && go get example.com/dep && go env -w GOPRIVATE=example.com/dep")
		defer w.Untouched("go")()

		passes(w, "echo // fine >> app.go && go build ./...", "app.go")
		// Go cannot tell what a test's child process read, so an earlier run's result proves nothing.
		if same := passes(w, "echo // fine >> app.go", "app.go"); strings.Contains(w.CheckLogs(same), "(cached)") {
			t.Errorf("an earlier pass was repeated:\n%s", w.CheckLogs(same))
		}
		fails(w, "sed -i.old 's/+ 1/+ 2/' app.go; rm app.go.old")
		if again := passes(w, "echo // fine >> app.go", "app.go", "--check", "go build -x ./..."); strings.Contains(w.CheckLogs(again), "dep@v1.0.0/one.go") {
			t.Errorf("the dependency was compiled again:\n%s", w.CheckLogs(again))
		}
		passes(w, `printf 'package app\nimport _ "example.com/more"\n' > more.go; go get example.com/more`, "go.mod go.sum more.go", "--check", "go build ./...")
		r.downloadedOnce(archive)
	})
}

func nodeProject(link string) files {
	return files{
		".gitignore": "node_modules\n",
		"package.json": `{"name":"app","private":true,"workspaces":["packages/*"],"scripts":{"test":"node test.js"},` +
			`"dependencies":{"@x/a":"` + link + `","dep":"1.0.0"}}`,
		"test.js":                 "require('assert').equal(require('@x/a') + require('dep'), 2)\n",
		"packages/a/package.json": `{"name":"@x/a","version":"1.0.0"}`,
		"packages/a/index.js":     "module.exports = 1\n",
	}
}

// testNode covers a workspace package that breaks, and a dependency that is added properly.
func testNode(t *testing.T, w *rig.World, tool, lockfile, cache string) {
	t.Helper()
	r := newRegistry(t)
	archive := r.npm("dep")
	r.npm("more")
	w.Write(w.Home+"/.npmrc", "registry="+r.url+"\naudit=false\nupdate-notifier=false\n//elsewhere.test/:_authToken=secret\n")
	w.Sh(tool + " install")
	defer w.Untouched(cache)()

	if idle := delegate(w, record.NoChanges, "true"); len(idle.Warnings) > 0 {
		t.Errorf("an idle delegate was blamed: %q", idle.Warnings)
	}
	fails(w, "echo 'module.exports = 5' > packages/a/index.js")
	added := passes(w, tool+` add more && echo "require('more')" >> packages/a/index.js`, lockfile)
	if !added.Checks[0].Setup {
		t.Errorf("no setup ran: %+v", added.Checks)
	}
	r.downloadedOnce(archive)
	w.Locum("apply", added.ID).Want(0, "reinstall")
}

func TestNpmWorkspace(t *testing.T) {
	rig.Everywhere(t, rig.Options{Tools: []string{"npm"}, Files: nodeProject("*")}, func(t *testing.T, w *rig.World) {
		testNode(t, w, "npm", "package-lock.json package.json packages/a/index.js", ".npm")
	})
}

func TestPnpmWorkspace(t *testing.T) {
	project := nodeProject("workspace:*")
	project["pnpm-workspace.yaml"] = "packages: [packages/*]\nignoreWorkspaceRootCheck: true\n"
	rig.Everywhere(t, rig.Options{Tools: []string{"pnpm"}, Files: project}, func(t *testing.T, w *rig.World) {
		testNode(t, w, "pnpm", "package.json packages/a/index.js pnpm-lock.yaml", ".local/share/pnpm")
	})
}

var pythonProject = files{
	".gitignore": ".venv\n__pycache__\n",
	"pyproject.toml": "[project]\nname = \"app\"\nversion = \"1\"\ndependencies = [\"dep\"]\n" +
		"[build-system]\nrequires = [\"backend>=1\"]\nbuild-backend = \"backend\"\n",
	"src/app/__init__.py": "from dep import ONE\nTWO = ONE + 1\n",
}

// buildBackend makes an editable install of the project.
const buildBackend = `
import os, zipfile
def build_editable(folder, *_, **__):
    with zipfile.ZipFile(folder + "/app-1-py3-none-any.whl", "w") as z:
        z.writestr("app.pth", os.path.abspath("src"))
        z.writestr("app-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: app\nVersion: 1\n")
        z.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        z.writestr("app-1.dist-info/RECORD", "")
    return "app-1-py3-none-any.whl"
`

const breakPython = "echo 'TWO = 3' >> src/app/__init__.py"

func TestVenvWithAnEditableInstall(t *testing.T) {
	rig.Everywhere(t, rig.Options{Tools: []string{"uv"}, Files: pythonProject}, func(t *testing.T, w *rig.World) {
		r := newRegistry(t)
		r.wheel("dep", "")
		w.Env["UV_DEFAULT_INDEX"] = r.url + "/simple"
		// These two files are what an editable install leaves: the live path in a .pth, and in a script's first line.
		w.Sh(`uv venv -q && uv pip install -q dep && echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/app.pth"`)
		w.Write(".venv/bin/check", "#!"+w.Project+"/.venv/bin/python\nimport app\nassert app.TWO == 2\n")
		w.Env["VIRTUAL_ENV"], w.Env["PATH"] = w.Project+"/.venv", w.Project+"/.venv/bin:"+w.Bin
		w.Sh("check")
		passes(w, "echo '# fine' >> src/app/__init__.py && check", "src/app/__init__.py", "--check", "check")
		fails(w, breakPython, "--check", "check")

		// A package's bytecode is used as it is, while the project's own is never copied.
		verbose := w.Locum("exec", "--as-check", "--", "sh", "-c", "python -v -c 'import app' 2>&1").Want(0).Stdout
		if !regexp.MustCompile(`\.pyc matches .*site-packages/dep`).MatchString(verbose) || regexp.MustCompile(`\.pyc matches .*src/app`).MatchString(verbose) {
			t.Errorf("Python says:\n%s", verbose)
		}
	})
}

func TestUv(t *testing.T) {
	rig.Everywhere(t, rig.Options{Tools: []string{"uv"}, Files: pythonProject}, func(t *testing.T, w *rig.World) {
		r := newRegistry(t)
		archive := r.wheel("dep", "")
		r.wheel("more", "")
		r.wheel("backend", buildBackend)
		w.Env["UV_DEFAULT_INDEX"] = r.url + "/simple"
		// The checks have to build the project again, and to install its dependency from the user's cache.
		w.Sh("uv sync -q && uv pip uninstall -q dep")
		before := r.count(archive)
		if w.Env["LOCUM_SANDBOX"] == "namespace" { // Where checks are offline, make the cache too large to lend whole.
			w.Sh("mkdir ~/.cache/uv/archive-v0/big && cd ~/.cache/uv/archive-v0/big && seq 10001 | xargs touch")
		}
		defer w.Untouched(".cache/uv")()
		const check = `uv run python -c 'import app; assert app.TWO == 2'`
		fails(w, breakPython, "--check", check)
		passes(w, "uv add -q more && echo 'import more' >> src/app/__init__.py", "pyproject.toml src/app/__init__.py uv.lock", "--check", check)
		if r.count(archive) != before {
			t.Error("the wheel was downloaded again")
		}
	})
}

// builtMeanwhile runs a breaking delegate, and builds the live tree after the delegate's edit.
func builtMeanwhile(w *rig.World, edit, build string) {
	w.T.Helper()
	marker := rig.Marker()
	w.Write(w.Home+"/signals/", "")
	line := edit + "; sleep " + strings.Replace(marker, ".", `"".`, 1) + " & until test -e ~/signals/built; do sleep 0.05; done"
	p := w.Start(w.Command("locum", "run", "--json", "--allow-read", "~/signals", "--command", line))
	rig.Eventually(w.T, "the delegate's edit", func() bool { return len(rig.Survivors(w.T, marker)) > 0 })
	w.Sh(build + " && touch ~/signals/built")
	blamesThePatch(w, p.Wait().Result())
}

func TestMake(t *testing.T) {
	o := rig.Options{Tools: []string{"make", "cc"}, Files: files{
		".gitignore": "app\n", "app.c": "int main(void) { return 0; }\n",
		"Makefile": "test: app\n\t./app\napp: app.c\n\tcc -o app app.c\n",
	}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		passes(w, "echo '/* fine */' >> app.c && make", "app.c")
		// The delegate builds the good code, then backdates the bad.
		builtMeanwhile(w, "make; echo 'int main(void) { return 1; }' > app.c; touch -t 200101010000 app.c", "make")
	})
}

func TestCargo(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		".gitignore": "/target\n", "Cargo.toml": manifest("app") + "[dependencies]\ndep = \"1\"\n",
		"src/main.rs": "mod two;\nfn main() { assert_eq!(two::TWO, 2) }\n#[test]\nfn runs() { main() }\n",
		"src/two.rs":  "pub const TWO: i32 = dep::ONE + 1;\n",
	}}
	rig.Everywhere(t, o, func(t *testing.T, w *rig.World) {
		r := newRegistry(t)
		archive := r.crate("dep")
		w.Write(w.Home+"/.cargo/config.toml", "[source.crates-io]\nreplace-with = \"test\"\n[source.test]\nregistry = \"sparse+"+r.url+"/\"\n")
		w.Sh("cargo fetch -q")
		const broken = "echo 'pub const TWO: i32 = 3;' > src/two.rs; touch -t 200101010000 src/two.rs"

		builtMeanwhile(w, broken, "cargo check -q")
		defer w.Untouched(".cargo")()
		const check = "cargo build && target/debug/app"
		if warm := passes(w, "echo // fine >> src/main.rs", "src/main.rs", "--check", check); strings.Contains(w.CheckLogs(warm), "Compiling dep") {
			t.Errorf("the dependency was compiled again:\n%s", w.CheckLogs(warm))
		}
		// The warm build is newer than this edit of the user's, and must not hide it.
		w.Sh(broken)
		if r := w.Result("run", "--command", "echo > README", "--check", check); r.Verified {
			t.Errorf("a stale build passed:\n%s", w.CheckLogs(r))
		}
		r.downloadedOnce(archive)
	})
}
