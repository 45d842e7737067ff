package check

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const nodeTest = `{"scripts": {"test": "node --test"}}`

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
		"cargo":                {files: tree{"Cargo.toml": "[package]\nversion.workspace = true\n"}, want: "cargo test"},
		"cargo workspace":      {files: tree{"Cargo.toml": "[package]\n[workspace]\n"}, want: "cargo test --workspace"},
		"pytest":               {files: tree{"pyproject.toml": "[tool.pytest.ini_options]\n"}, want: "python3 -m pytest"},
		"from its tests":       {files: tree{"setup.py": "", "tests/test_a.py": ""}, sub: "tests", want: "python3 -m pytest"},
		"loose tests":          {files: tree{"test_a.py": ""}, want: "python3 -m pytest"},
		"python, no tests":     {files: tree{"pyproject.toml": "[tool.ruff]\n"}},
		"no pytest":            {files: tree{"pytest.ini": ""}, missing: "pytest", note: "pytest is not installed"},
		"venv above":           {files: tree{"a/pytest.ini": "", ".venv/pyvenv.cfg": "", ".venv/bin/pytest": ""}, sub: "a", missing: "pytest", want: "a: ../.venv/bin/python -m pytest"},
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
	for _, seed := range []string{"test: a\n\tcd x && sh -c 'make -C . test' >y\n", "ci a='':\n  just ci\n", nodeTest, "use (\n.\n)", "#[test]\nfn a() {}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		files := tree{"Makefile": content, "justfile": content, "package.json": content, "go.work": content, "Cargo.toml": content, "t.sh": content}
		plan(t, files, ".", Given{})
		pl := plan(t, files, ".", Given{Commands: []string{"make test; just ci; npm test; sh t.sh; " + content}})
		pl.BlindSpots(delegate(t, pl, files, tree{"a_test.go": content}))
		if got := excerpt(content); len(got) > excerptBytes+len(gap) || strings.Contains(got, "\x1b") {
			t.Errorf("excerpt: %q", got)
		}
	})
}
