package check

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const nodeTest = `{"scripts": {"test": "node --test"}}`

const (
	withJest   = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "30"}}`
	scripts    = `{"scripts": {"test:unit": "tap", "typecheck": "tsc", "lint": "eslint --fix .", "format": "prettier .", "check": "npm run deploy", "deploy": "x"}}`
	cmakeLists = "project(a)\noption(A_BUILD_TESTS x OFF)\noption(A_EXTRAS x OFF)\noption(A_VALGRIND x OFF)\noption(A_GPU_TESTS x OFF)\nenable_testing()\n"
	workflow   = ".github/workflows/ci.yml"
)

const (
	withPHPUnit    = `{"require-dev": {"phpunit/phpunit": "9"}}`
	phpUnitOptions = " --do-not-cache-result --log-junit .locum-build/junit.xml"
)

// runs returns a workflow with a step for each script.
func runs(scripts ...string) string {
	return "on: [push]\njobs:\n  a:\n    steps:\n      - run: |\n          " + strings.Join(scripts, "\n      - run: |\n          ") + "\n"
}

func ctest(switches string) string {
	return "cmake -S . -B .locum-build " + switches + " && cmake --build .locum-build --parallel 4 && ctest --test-dir .locum-build --output-on-failure"
}

func TestDetection(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files              tree
		sub, missing, want string
		note               string
	}{
		"nothing":            {files: tree{"README": ""}},
		"just":               {files: tree{"Justfile": "a := 'x'\n[group('x')]\n@ci url='a:b' *rest: lint\n  true\n", "go.mod": ""}, want: "just ci"},
		"just alias":         {files: tree{".justfile": "alias ci := all\nall:\n"}, want: "just ci"},
		"just variable":      {files: tree{"justfile": "ci := 'x'\nci-fast:\n  ci:\n"}},
		"just needs a value": {files: tree{"justfile": "ci target:\n"}},
		"no just":            {files: tree{"justfile": "ci:\n", "go.mod": ""}, missing: "just", want: "go test ./...", note: "just is not installed"},
		"ci before test":     {files: tree{"package.json": `{"scripts": {"ci": "a", "test": "b"}}`, "go.mod": ""}, want: "npm run ci"},
		"placeholder":        {files: tree{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		"always passes":      {files: tree{"package.json": `{"scripts": {"test": "echo none yet"}}`}},
		"broken manifest":    {files: tree{"package.json": `{"scripts": `}, note: "package.json"},
		"odd manifest":       {files: tree{"package.json": `{"scripts": {"//": [], "test": "tap"}, "packageManager": "rm -rf@1"}`}, want: "npm test"},
		"huge manifest":      {files: tree{"package.json": strings.Repeat(" ", maxRead+1)}, note: "limit"},
		"yarn":               {files: tree{"package.json": nodeTest, "yarn.lock": "", "package-lock.json": ""}, want: "yarn test"},
		"bun":                {files: tree{"package.json": nodeTest, "bun.lock": ""}, want: "bun run test"},
		"declared manager":   {files: tree{"package.json": `{"packageManager": "pnpm@9", "scripts": {"test": "a"}}`, "yarn.lock": ""}, want: "pnpm test"},
		"workspace member":   {files: tree{"pnpm-workspace.yaml": "", "p/a/package.json": nodeTest}, sub: "p/a/src", want: "p/a: pnpm test"},
		"up to the root":     {files: tree{"package.json": nodeTest, "p/package.json": "{}"}, sub: "p", want: "npm test"},
		"two languages":      {files: tree{"package.json": nodeTest, "go.mod": "", "Makefile": "test:\n"}, want: "npm test; go test ./..."},
		"go.work": {
			files: tree{"go.work": "go 1.22\nuse . // here\nuse (\n\t./a\n\t\"./b c\"\n\t../out\n)\n", "go.mod": "", "a/go.mod": "", "b c/go.mod": ""},
			want:  "go test ./... ./a/... './b c/...'",
		},
		"cargo":                    {files: tree{"Cargo.toml": "[package]\nversion.workspace = true\n"}, want: "cargo test"},
		"cargo workspace":          {files: tree{"Cargo.toml": "[package]\n[workspace]\n"}, want: "cargo test --workspace"},
		"pytest":                   {files: tree{"pyproject.toml": "[tool.pytest.ini_options]\n"}, want: "python3 -m pytest"},
		"from its tests":           {files: tree{"setup.py": "", "tests/test_a.py": ""}, sub: "tests", want: "python3 -m pytest"},
		"loose tests":              {files: tree{"test_a.py": ""}, want: "python3 -m pytest"},
		"python, no tests":         {files: tree{"pyproject.toml": "[tool.ruff]\n"}},
		"no pytest":                {files: tree{"pytest.ini": ""}, missing: "pytest", note: "pytest is not installed"},
		"venv above":               {files: tree{"a/pytest.ini": "", ".venv/pyvenv.cfg": "", ".venv/bin/pytest": ""}, sub: "a", missing: "pytest", want: "a: ../.venv/bin/python -m pytest"},
		"unittest":                 {files: tree{"tests/test_a.py": "import unittest\n"}, missing: "pytest", want: "python3 -m unittest discover -s tests"},
		"unittest package":         {files: tree{"setup.py": "", "tests/__init__.py": "", "tests/test_a.py": "import unittest\n"}, missing: "pytest", want: "python3 -m unittest"},
		"unittest would miss some": {files: tree{"test_a.py": "import unittest\ndef test_a(): pass\n"}, missing: "pytest", note: "pytest is not installed"},
		"tox":                      {files: tree{"tox.ini": "[testenv]\nskip_install = true\ncommands = python t.py\n"}, want: "tox -e py"},
		"tox with packages":        {files: tree{"tox.ini": "[testenv]\ndeps = nose\ncommands = nosetests\n"}, want: "tox -e py", note: "no network"},
		"pytest before tox":        {files: tree{"tox.ini": "[testenv]\ncommands = pytest\n", "test_a.py": ""}, want: "python3 -m pytest"},
		"no node_modules":          {files: tree{"package.json": withJest, "yarn.lock": ""}, want: "yarn test", note: "run yarn install"},
		"node_modules":             {files: tree{"package.json": withJest, "node_modules/jest/package.json": nodeTest}, want: "npm test"},
		"maven":                    {files: tree{"pom.xml": "<project/>"}, want: "mvn -B test"},
		"maven wrapper":            {files: tree{"pom.xml": "<project/>", "mvnw": ""}, missing: "mvn", want: "sh ./mvnw -B test"},
		"maven module":             {files: tree{"pom.xml": "<module>a</module>", "a/pom.xml": "<project/>"}, sub: "a", want: "mvn -B test"},
		"gradle module":            {files: tree{"settings.gradle.kts": "", "a/build.gradle.kts": ""}, sub: "a", want: "gradle test"},
		"gradle wrapper":           {files: tree{"build.gradle": "", "gradlew": ""}, missing: "gradle", want: "sh ./gradlew test"},
		"cmake":                    {files: tree{"CMakeLists.txt": cmakeLists, "Makefile": "test:\n"}, want: ctest("-DA_BUILD_TESTS=ON")},
		"cmake, no tests":          {files: tree{"CMakeLists.txt": "project(a)\n", "Makefile": "test:\n"}, want: "make test"},
		"meson":                    {files: tree{"meson.build": "project('a')\nsubdir('tests')\n"}, want: "meson setup .locum-build && meson test -C .locum-build --print-errorlogs"},
		"rspec":                    {files: tree{"Gemfile": "gem 'rspec'\n", "Gemfile.lock": "", "spec/a_spec.rb": ""}, want: "bundle exec rspec"},
		"bundler never ran":        {files: tree{"Gemfile": "gemspec\n", ".rspec": ""}, want: "rspec"},
		"only bundler has rspec":   {files: tree{"Gemfile": "gemspec\n", ".rspec": ""}, missing: "rspec", want: "bundle exec rspec"},
		"rake spec":                {files: tree{"Rakefile": "task default: :spec\ntask \"spec\" do\nend\n"}, want: "rake spec"},
		"a named test task":        {files: tree{"Rakefile": "Rake::TestTask.new(:spec) do |t|\nend\n"}, want: "rake spec"},
		"rake, no tests":           {files: tree{"Rakefile": "task :test_data\nRake::TestTask.new(:bench)\n"}},
		"rake":                     {files: tree{"Gemfile": "", "Gemfile.lock": "", "Rakefile": "Rake::TestTask.new\n"}, want: "bundle exec rake test"},
		"gems, no tests":           {files: tree{"Gemfile": "gem 'jekyll'\n"}},
		"composer":                 {files: tree{"composer.json": `{"scripts": {"test": ["phpunit"]}}`}, want: "composer test"},
		"no vendor":                {files: tree{"composer.json": `{"require-dev": {"phpunit/phpunit": "9"}}`, "phpunit.xml": ""}, want: "php vendor/bin/phpunit --do-not-cache-result --log-junit .locum-build/junit.xml", note: "composer install"},
		"phpunit from PATH":        {files: tree{"composer.json": withPHPUnit, "phpunit.xml": "", "vendor/autoload.php": ""}, want: "phpunit" + phpUnitOptions},
		"no phpunit anywhere": {
			files: tree{"composer.json": withPHPUnit, "phpunit.xml": "", "vendor/autoload.php": ""}, missing: "phpunit",
			want: "php vendor/bin/phpunit" + phpUnitOptions, note: "composer install",
		},
		"composer's own bin": {files: tree{"composer.json": `{"config": {"bin-dir": "tools"}}`, "phpunit.xml": "", "tools/phpunit": ""}, want: "php tools/phpunit" + phpUnitOptions},
		"dotnet":             {files: tree{"My App.sln": ""}, want: "dotnet test 'My App.sln'"},
		"dotnet library":     {files: tree{"a.csproj": "<Project/>"}},
		"deno task":          {files: tree{"deno.jsonc": "// A comment.\n{\"tasks\": {\"test\": \"deno test\",}}"}, want: "deno task test"},
		"broken deno.json":   {files: tree{"deno.json": "{"}, note: "deno.json"},
		"taskfile":           {files: tree{"Taskfile.yml": "tasks:\n  test:\n    cmds: [./t]\n"}, want: "task --force test"},
		"broken taskfile":    {files: tree{"Taskfile.yml": "tasks: [\n"}, note: "Taskfile.yml"},

		"ci uses make, not cmake": {files: tree{"CMakeLists.txt": cmakeLists, "Makefile": "check:\n", workflow: runs("make check")}, want: "make check"},
		"ci makes in a cmake build": {
			files: tree{"CMakeLists.txt": cmakeLists, "Makefile": "test:\n", workflow: runs("mkdir b; cd b; cmake -DA_EXTRAS=On -DA_VALGRIND=ON -DX=${{ x }} ..", "cd b && make test")},
			want:  ctest("-DA_BUILD_TESTS=ON -DA_EXTRAS=ON"),
		},
		"ci uses gradle":   {files: tree{"pom.xml": "", "build.gradle": "", workflow: runs("gradle build")}, want: "gradle test"},
		"ci's test script": {files: tree{"scripts/test.sh": "", workflow: runs("sh scripts/test.sh")}, want: "sh scripts/test.sh"},
		"ci's test task":   {files: tree{"package.json": scripts, workflow: runs("npm ci", "npm run test:unit")}, want: "npm run test:unit"},
		"gates": {
			files: tree{"go.mod": "", "package.json": scripts, workflow: runs("npm run typecheck && go vet ./...", `test -z "$(gofmt -l .)"`, "cargo fmt --all -- --check")},
			want:  "go test ./...; npm run typecheck; go vet ./...; cargo fmt --all -- --check; ! gofmt -l . | grep .",
		},
		"gates behind another starter": {
			files: tree{"package.json": scripts, "pnpm-lock.yaml": "", workflow: runs("nr lint", "nr typecheck", "node --run test:unit")},
			want:  "pnpm run test:unit; pnpm run typecheck",
		},
		"gates of members": {
			files: tree{"package.json": nodeTest, "p/package.json": scripts, workflow: runs(
				"npm run typecheck -w p", "pnpm --filter=p typecheck", "yarn workspace p typecheck", "npm run check -w p", "npm -w lint",
			)},
			want: "npm test; npm run typecheck -w p; pnpm --filter=p typecheck; yarn workspace p typecheck",
		},
		"no gates": {
			files: tree{"go.mod": "", "package.json": scripts, "Makefile": "lint: up\nup:\n\t./scripts/deploy.sh\n", workflow: runs(
				"npm publish", "npm run deploy", "npm run lint", "npm run format", "npm run check", "npm run absent", "make lint",
				"eslint --fix .", "cargo fmt", "mypy $FILES", "mypy ${{ matrix.dir }}", "go vet ./... || true", "if x; then flake8; fi", "cd $X; flake8",
			)},
			want: "go test ./...",
		},
		"gates that deliver further down": {
			files: tree{
				"go.mod":       "",
				"package.json": `{"scripts": {"ship": "npm publish", "lint": "eslint . && gh-pages -d site", "types": "tsc && semantic-release"}}`,
				"Makefile":     "lint:\n\t./ci/all.sh\nvet:\n\tnpm run ship\nstyle:\n\t$(MAKE) -C site\nmypy:\n\tmypy .\n",
				"ci/all.sh":    "#!/bin/sh\ngo vet\nif [ -n \"$TAG\" ]; then sh ci/last.sh; fi\n", "ci/last.sh": "git push --tags\n",
				"site/Makefile": "all:\n\t./gradlew publishPlugins\nmypy:\n\tnpm publish\n",
				workflow:        runs("npm run lint", "npm run types", "make lint", "make vet", "make style", "make --directory=site mypy"),
			},
			want: "go test ./...",
		},
		"a gate that only speaks of delivery": {
			files: tree{
				"go.mod": "", "Makefile": "lint:\n\t./ci/all.sh\n", workflow: runs("make lint"),
				"ci/all.sh": "#!/bin/sh\n# Run this before you push\necho ready to publish\nshellcheck deploy.sh\ngoreleaser check\nhelm lint\n",
			},
			want: "go test ./...; make lint",
		},
		"a test script that delivers further down": {
			files: tree{"test.sh": "./a.out && sh last.sh\n", "last.sh": "twine upload dist/*\n", workflow: runs("sh test.sh")},
		},
		"gate in a venv":     {files: tree{"go.mod": "", ".venv/pyvenv.cfg": "", ".venv/bin/mypy": "", workflow: runs("mypy src")}, missing: "mypy", want: "go test ./...; .venv/bin/mypy src"},
		"gate not installed": {files: tree{"go.mod": "", workflow: runs("npx eslint .")}, want: "go test ./...", note: "eslint is not installed"},
		"release workflow":   {files: tree{"go.mod": "", workflow: "on: release\njobs: {a: {steps: [run: go vet]}}\n"}, want: "go test ./..."},
		"jobs that do not count": {
			files: tree{"go.mod": "", workflow: "on: push\njobs:\n  a: {environment: live, steps: [run: go vet]}\n  b: {continue-on-error: true, steps: [run: flake8]}\n"},
			want:  "go test ./...",
		},
		"folders outside the project": {
			files: tree{"go.mod": "", "app/a": "", workflow: "on: push\njobs:\n  a:\n    steps:\n      - {run: mypy, working-directory: /app}\n      - run: cd .. && mypy\n"},
			want:  "go test ./...",
		},
		"broken workflow": {files: tree{"go.mod": "", workflow: "jobs: [\n"}, want: "go test ./...", note: workflow},
		"gitlab": {
			files: tree{"go.mod": "", ".gitlab-ci.yml": "spec: {}\n---\n.vet:\n  script:\n    - [go vet ./...]\n    - !reference [.x, script]\nvet: {extends: .vet}\n" +
				"ship: {stage: deploy, script: flake8}\nloose: {allow_failure: true, script: mypy}\n"},
			want: "go test ./...; go vet ./...",
		},

		"venv over the system": {files: tree{"pytest.ini": "", "venv/pyvenv.cfg": "include-system-site-packages = true\n"}, want: "venv/bin/python -m pytest"},
		"uv":                   {files: tree{"pytest.ini": "", "uv.lock": ""}, want: "uv run --frozen python -m pytest"},
		"uv, synced":           {files: tree{"pytest.ini": "", "uv.lock": "", ".venv/pyvenv.cfg": "", ".venv/bin/pytest": ""}, want: "uv run --no-sync python -m pytest"},
		"make":                 {files: tree{"Makefile": "lint \\\n test :: all\n\t./t\n"}, want: "make test"},
		"make include":         {files: tree{"Makefile": "-include Makefile rules.mk\n", "rules.mk": "test:\n"}, want: "make test"},
		"make, no target":      {files: tree{"Makefile": ".PHONY: test\ntest := 1\ntest ::= 1\n# test:\nunit-test:\n\ttest: x\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			saved := tree{}
			for name, content := range c.files {
				saved[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
			for _, files := range []tree{c.files, saved} {
				pl := plan(t, files, c.sub, Given{}, c.missing)
				if got := show(pl.Checks); got != c.want || (got != "" && pl.Checks[0].Reason == "") {
					t.Errorf("got %+v, want %q", pl.Checks, c.want)
				}
				if notes := strings.Join(pl.Notes, "\n"); !strings.Contains(notes, c.note) || (c.note == "") != (notes == "") {
					t.Errorf("notes: %q, want %q", notes, c.note)
				}
			}
		})
	}
}

func TestAnIgnoredLockfileShowsThatBundlerIsInUse(t *testing.T) {
	t.Parallel()
	top := folder{
		root: tree{"Gemfile": "", ".rspec": ""}.write(t, t.TempDir()), dir: ".", original: tree{"Gemfile.lock": ""}.write(t, t.TempDir()),
		lookPath: func(program string) string { return program },
	}
	pl, err := resolve(top, ".", Given{})
	must(t, err)
	if got := show(pl.Checks); got != "bundle exec rspec" {
		t.Errorf("got %q", got)
	}
}

func TestBelowTakesEachProjectOnce(t *testing.T) {
	t.Parallel()
	files := tree{
		"package.json": `{"scripts": {"test": "pnpm --color -r --workspace-concurrency 1 run test"}}`, "pnpm-workspace.yaml": "",
		"p/a/package.json": nodeTest, "api/go.mod": "", "examples/b/go.mod": "",
	}
	if got := show(plan(t, files, ".", Given{}).Below(".").Checks); got != "pnpm test; api: go test ./..." {
		t.Errorf("got %q", got)
	}
}

func TestGivenChecks(t *testing.T) {
	t.Parallel()
	if got := show(plan(t, tree{"go.mod": ""}, "a", Given{Commands: []string{"x", "y"}}).Checks); got != "a: x; a: y" {
		t.Errorf("got %q", got)
	}
	for sub, line := range map[string]string{".": " ", "../x": "true", "/x": "true"} {
		if _, err := Resolve(t.TempDir(), sub, Given{Commands: []string{line}}); err == nil {
			t.Errorf("%q in %q was accepted", line, sub)
		}
	}
}

func TestAPipeIsNotRead(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(root, "package.json"), 0o600))
	if pl, err := Resolve(root, ".", Given{}); err != nil || len(pl.Checks) > 0 {
		t.Errorf("got %+v, %v", pl.Checks, err)
	}
}

func TestSetup(t *testing.T) {
	t.Parallel()
	const withDependency = `{"dependencies": {"a": "1"}}`
	for name, c := range map[string]struct {
		base, edits           tree
		given, want, manifest string
	}{
		"npm": {
			base: tree{"package.json": "{}", "package-lock.json": "1"}, edits: tree{"package.json": withDependency, "package-lock.json": "2"},
			want: "npm ci --no-audit --no-fund", manifest: "package-lock.json package.json",
		},
		"no lockfile":  {base: tree{"yarn.lock": ""}, edits: tree{"web/package.json": withDependency}, want: "web: npm install --no-package-lock --no-audit --no-fund", manifest: "web/package.json"},
		"only scripts": {base: tree{"package.json": withDependency}, edits: tree{"package.json": `{"version": "2", "dependencies":{"a":"1"}}`}},
		"pnpm member": {
			base: tree{"package.json": "{}", "pnpm-workspace.yaml": "", "pnpm-lock.yaml": ""}, edits: tree{"p/a/package.json": withDependency},
			want: "pnpm install --frozen-lockfile", manifest: "p/a/package.json",
		},
		"yarn berry": {base: tree{"package.json": "{}", ".yarnrc.yml": ""}, edits: tree{"yarn.lock": "x"}, want: "yarn install --immutable", manifest: "yarn.lock"},
		"go":         {edits: tree{"a/go.mod": "require x v1", "a/go.sum": "x"}, want: "a: go mod download", manifest: "a/go.mod a/go.sum"},
		"go comment": {base: tree{"go.mod": "require x v1 // indirect\n"}, edits: tree{"go.mod": "require x v1\n"}},
		"fixture":    {edits: tree{"testdata/go.mod": "require x v1"}},
		"cargo member": {
			base: tree{"Cargo.toml": "[workspace]\n", "Cargo.lock": ""}, edits: tree{"a/Cargo.toml": "[target.'cfg(a = \"b\")'.dependencies]\nx = \"1\"\n"},
			want: "cargo fetch --locked", manifest: "a/Cargo.toml",
		},
		"cargo lints": {base: tree{"Cargo.toml": "[dependencies]\nx = \"1\"\n"}, edits: tree{"Cargo.toml": "[dependencies]\nx = \"1\"\n[lints]\ny = 1\n"}},
		"uv": {
			base: tree{"uv.lock": "", "pyproject.toml": "[project]\ndependencies = [\n]\n"}, edits: tree{"pyproject.toml": "[project]\ndependencies = [\n \"a==1\",\n]\n"},
			want: "uv sync --locked --inexact", manifest: "pyproject.toml",
		},
		"ruff": {edits: tree{"pyproject.toml": "[tool.ruff]\nline-length = 9\n"}},
		"pip": {
			base: tree{".venv/pyvenv.cfg": "", ".venv/bin/pip": ""}, edits: tree{"requirements/dev.txt": "a\n"},
			want: ".venv/bin/python -m pip install -r ./requirements/dev.txt", manifest: "requirements/dev.txt",
		},
		"pip, no venv":  {edits: tree{"requirements.txt": "a\n"}, manifest: "requirements.txt"},
		"given":         {edits: tree{"a/Gemfile": "x", "go.sum": "x"}, given: "make deps", want: "make deps", manifest: "a/Gemfile go.sum"},
		"given, unused": {edits: tree{"main.go": "x"}, given: "make deps"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pl := plan(t, c.base, ".", Given{Setup: c.given})
			commands, manifests := pl.Setup(delegate(t, pl, c.base, c.edits))
			if show(commands) != c.want || strings.Join(manifests, " ") != c.manifest {
				t.Errorf("got %q for %q, want %q for %q", show(commands), manifests, c.want, c.manifest)
			}
		})
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"test: a\n\tcd x && sh -c 'make -C . test' >y\n", "ci a='':\n  just ci\n", nodeTest, runs("cd a && make lint"), "use (\n.\n)", "#[test]\nfn a() {}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		files := tree{"Makefile": content, "justfile": content, "package.json": content, "go.work": content, "Cargo.toml": content, "t.sh": content}
		for _, name := range []string{workflow, ".gitlab-ci.yml", "Taskfile.yml", "a/deno.json", "a/pom.xml", "a/CMakeLists.txt", "a/tox.ini"} {
			files[name] = content
		}
		plan(t, files, ".", Given{})
		pl := plan(t, files, ".", Given{Commands: []string{"make test; just ci; npm test; sh t.sh; " + content}})
		pl.BlindSpots(delegate(t, pl, files, tree{"a_test.go": content}))
		if got := excerpt(content); len(got) > excerptBytes+len(gap) || strings.Contains(got, "\x1b") {
			t.Errorf("excerpt: %q", got)
		}
	})
}
