package check

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/record"
)

func TestIncludedOutputIsToldFromOtherIgnoredFiles(t *testing.T) {
	t.Parallel()
	node := tree{"package.json": "{}"}
	workspace := tree{"a/package.json": `{"name": "a"}`, "b/package.json": `{"dependencies": {"a": "*"}, "scripts": {"build": "x"}}`, "c/package.json": "{}"}
	module := tree{"go.mod": "module example.test/app\n\nrequire example.test/linter v1.0.0\n"}
	for name, c := range map[string]struct {
		base           tree
		included, edit string
		stale          bool
	}{
		"a bundle":                   {node, "dist/index.js", "src/a.ts", true},
		"its styles":                 {node, "dist/index.js", "src/a.scss", true},
		"only a test":                {node, "dist/index.js", "src/a.test.ts", false},
		"a template":                 {node, "dist/index.js", "src/page.hbs", true},
		"a compiled test":            {node, "dist/a.test.js", "src/a.test.ts", true},
		"a file that may be bundled": {node, "dist/index.js", "Dockerfile", false},
		"only prose":                 {node, "dist/index.js", "README.md", false},
		"another language":           {node, "dist/index.js", "tools/a.py", false},
		"compiled beside":            {node, "src/a.js", "src/a.ts", true},
		"local settings":             {node, "config/local.js", "src/a.ts", false},
		"data":                       {node, "out/model.bin", "src/a.ts", false},
		"a dependent's bundle":       {workspace, "b/dist/b.js", "a/a.js", true},
		"another package's":          {workspace, "c/dist/c.js", "a/a.js", false},
		"the project's program":      {module, "bin/app", "main.go", true},
		"a downloaded program":       {module, "bin/linter", "main.go", false},
		"generated from a schema":    {module, "api/a.pb.go", "api/a.proto", true},
		"generated, from elsewhere":  {module, "api/a.pb.go", "main.go", false},
		"an extension":               {tree{"setup.py": `Extension("x._fast")`}, "x/_fast.cpython-312.so", "x/impl.c", true},
		"Python beside it":           {tree{"setup.py": `Extension("x._fast")`}, "x/_fast.cpython-312.so", "x/_fast.py", false},
		"a downloaded jar":           {tree{"pom.xml": ""}, "lib/driver.jar", "src/main/A.java", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := tree{c.included: "old"}
			maps.Copy(base, c.base)
			pl := plan(t, base, ".", Given{Commands: []string{"true"}})
			built := pl.Built(delegate(t, pl, base, tree{c.edit: "x"}), []string{c.included})
			if stale := len(built) == 1 && len(built[0].Stale()) == 1; stale != c.stale {
				t.Errorf("stale: %v, want %v", stale, c.stale)
			}
		})
	}
}

func TestABundleIsBuiltAgainForAnyFileThatItMayHold(t *testing.T) {
	t.Parallel()
	base := tree{"package.json": `{"scripts": {"build": "x"}}`, "dist/index.js": "old"}
	for edit, want := range map[string]bool{
		"locales/en.yaml": true, ".babelrc": true, ".github/workflows/ci.yml": false, "README.md": false, "test/data.yaml": false,
	} {
		pl := plan(t, base, ".", Given{Commands: []string{"true"}})
		built := pl.Built(delegate(t, pl, base, tree{edit: "x"}), []string{"dist"})
		if got := len(built) == 1 && built[0].Remake.Command == "npm run build"; got != want {
			t.Errorf("%s: built again: %v, want %v", edit, got, want)
		}
	}
}

func TestWhatAnInstallUsesIsInstalledAgain(t *testing.T) {
	t.Parallel()
	const fresh = "npm ci --no-audit --no-fund"
	npm := func(manifest string) tree {
		return tree{"package.json": manifest, "package-lock.json": "", "tools/make.js": "read(join('data', 'names.json'))"}
	}
	vendored := tree{"go.mod": "", "vendor/modules.txt": "# x.test/lib v0.0.0 => ./lib\n", "vendor/x.test/lib/a.go": ""}
	for name, c := range map[string]struct {
		base       tree
		edit, want string
	}{
		"patch-package":     {npm(`{"scripts": {"postinstall": "patch-package"}}`), "patches/tiny+1.0.0.patch", fresh},
		"in prepare":        {npm(`{"scripts": {"prepare": "patch-package"}}`), "patches/tiny+1.0.0.patch", fresh},
		"applied by nobody": {npm(`{}`), "patches/a.patch", ""},
		"pnpm's patch": {
			tree{"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "patchedDependencies: {tiny: fix/tiny.patch}"},
			"fix/tiny.patch", "rm -rf node_modules && pnpm install --frozen-lockfile",
		},
		"a script":            {npm(`{"scripts": {"postinstall": "npm run make", "make": "node tools/make"}}`), "tools/make.js", fresh},
		"what it reads":       {npm(`{"scripts": {"postinstall": "node tools/make.js"}}`), "data/names.json", fresh},
		"other code":          {npm(`{"scripts": {"postinstall": "node tools/make.js"}}`), "src/remake.js", ""},
		"the package's build": {npm(`{"scripts": {"prepare": "tsc src/a.ts"}}`), "src/a.ts", ""},
		"a Prisma schema":     {npm(`{"dependencies": {"@prisma/client": "1"}}`), "prisma/schema.prisma", fresh},
		"a vendored module":   {vendored, "lib/a.go", "go mod vendor"},
		"its test":            {vendored, "lib/a_test.go", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pl := plan(t, c.base, ".", Given{})
			if commands, _ := pl.Setup(delegate(t, pl, c.base, tree{c.edit: "x"})); show(commands) != c.want {
				t.Errorf("got %q, want %q", show(commands), c.want)
			}
		})
	}
}

func TestPythonDependenciesThatCannotBeInstalledAreNamed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		given Given
		edit  string
		want  int
	}{
		"the tests' own":    {Given{Commands: []string{"pytest"}}, "requirements.txt", 1},
		"those of the docs": {Given{Commands: []string{"pytest"}}, "docs/requirements.txt", 0},
		"tox installs them": {Given{Commands: []string{"tox"}}, "requirements.txt", 0},
		"so does set-up":    {Given{Commands: []string{"pytest"}, Setup: "make install"}, "requirements.txt", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := tree{c.edit: "tiny==1\n"}
			pl := plan(t, base, ".", c.given)
			if got := pl.NotInstalled(delegate(t, pl, base, tree{c.edit: "tiny==2\n"})); len(got) != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestOnlyAMissingDownloadIsFetched(t *testing.T) {
	t.Parallel()
	const unresolved = "> Could not resolve junit:junit:4."
	base := tree{"api/build.gradle": "", "api/gradlew": "", "go.mod": ""}
	flaky := []record.Test{{Outcome: record.TestPassed}, {Outcome: record.TestFailed}}
	for name, c := range map[string]struct {
		line, output, want string
		tests              []record.Test
	}{
		"inside a recipe":   {line: "make test", output: `Get "https://go.test/a/@v/v1.zip": no such host`, want: "go mod download"},
		"after a cd":        {line: "cd api && ./gradlew check | tail", output: unresolved, want: "api: sh ./gradlew test -PlocumFetch"},
		"no such project":   {line: "make test", output: unresolved},
		"another failure":   {line: "make test", output: "a.go:1: syntax error"},
		"tests that say so": {line: "make test", output: "want /@v/list", tests: flaky},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pl := plan(t, base, ".", Given{Commands: []string{c.line}})
			log := filepath.Join(tree{"log": c.output}.write(t, t.TempDir()), "log")
			fetch, lacks := pl.Fetch(pl.Checks[0], record.Trial{Check: record.Check{Log: log}, Report: record.TestReport{Tests: c.tests}})
			if lacks != (c.want != "") || (lacks && show([]Check{fetch}) != c.want) {
				t.Errorf("got %+v, want %q", fetch, c.want)
			}
		})
	}
}

func TestChecksSayWhatGitMustKnow(t *testing.T) {
	t.Parallel()
	base := tree{"Makefile": "tidy:\n\tgo mod tidy\n\t@git diff --exit-code go.mod\n", "package.json": `{"scripts": {"lint": "npx lint-staged"}}`}
	for lines, want := range map[string]gitState{
		"go test ./...":                           uncommitted,
		"git diff --name-only | xargs lint":       uncommitted,
		"git diff --quiet -- api":                 uncommitted,
		"git status":                              uncommitted,
		"git ls-files '*.sh' | xargs shellcheck":  listed,
		"git diff --exit-code":                    staged,
		"make tidy":                               staged,
		"npm run lint":                            staged,
		"uv run pre-commit run -a":                staged,
		"generate\x00git diff --quiet -- api":     staged,
		"generate; git diff-index --quiet HEAD":   committed,
		`test -z "$(git status --porcelain=v1)"`:  committed,
		"git add -A && git diff --cached --quiet": committed,
	} {
		if got := plan(t, base, ".", Given{Commands: strings.Split(lines, "\x00")}).guards.git; got != want {
			t.Errorf("%q: got %d, want %d", lines, got, want)
		}
	}
}
