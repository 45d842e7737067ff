package check

import (
	"maps"
	"os/exec"
	"strings"
	"testing"
)

func TestChecksFollowThePatch(t *testing.T) {
	t.Parallel()
	workspace := tree{
		"pnpm-workspace.yaml": "", "package.json": `{"scripts": {"typecheck": "tsc -b"}}`, "node_modules/x": "",
		"p/base/package.json":     `{"name": "base"}`,
		"p/lib/package.json":      `{"name": "lib", "scripts": {"test": "a"}, "dependencies": {"base": "workspace:*"}}`,
		"p/app/package.json":      `{"name": "app", "scripts": {"test": "a"}, "devDependencies": {"lib": "1"}}`,
		"p/other/package.json":    `{"name": "other", "scripts": {"test": "a", "lint": "eslint"}}`,
		"examples/e/package.json": `{"scripts": {"test": "a"}, "dependencies": {"lib": "1"}}`,
	}
	gated := tree{workflow: runs("pnpm typecheck", "pnpm -r lint")}
	for name, content := range workspace {
		gated[name] = content
	}
	crates := tree{
		"Cargo.toml":   "[workspace]\n",
		"a/Cargo.toml": "[package]\nname = \"my_a\"\n",
		"b/Cargo.toml": "[package]\nname = \"b\"\n[dependencies]\nmy-a.workspace = true\n",
		"c/Cargo.toml": "[package]\nname = \"c\"\n",
	}
	unbuilt := tree{
		"package.json":   `{"workspaces": ["a", "b"], "scripts": {"prepare": "npm run build", "build": "tsc -b", "test": "npm test --workspaces"}}`,
		"a/package.json": `{"name": "a", "exports": {".": {"require": "./dist/a.cjs"}}}`,
		"b/package.json": `{"name": "b", "scripts": {"test": "a"}, "dependencies": {"a": "1"}}`,
	}
	built := tree{"a/dist/a.cjs": ""}
	maps.Copy(built, unbuilt)
	mixed := tree{"package.json": nodeTest, "Cargo.toml": "[package]\n"}
	for name, c := range map[string]struct {
		files                 tree
		sub, missing, changed string
		want, unchecked       string
	}{
		"a project below":                {files: tree{"package.json": nodeTest, "api/pytest.ini": ""}, changed: "api/x.py", want: "npm test; api: python3 -m pytest"},
		"an untouched project":           {files: tree{"package.json": nodeTest, "api/pytest.ini": ""}, changed: "a.js", want: "npm test"},
		"nothing at the root":            {files: tree{"a/b/c/go.mod": "", "d/go.mod": ""}, changed: "a/b/c/e/x.go", want: "a/b/c: go test ./..."},
		"no manifest at all":             {files: tree{"api/tests/test_a.py": ""}, changed: "api/x.py", want: "api: python3 -m pytest"},
		"tests of the root's":            {files: tree{"pytest.ini": "", "pkg/tests/test_a.py": ""}, changed: "pkg/x.py", want: "python3 -m pytest"},
		"beside the user":                {files: tree{"a/go.mod": "", "b/go.mod": ""}, sub: "b", changed: "a/x.go", want: "b: go test ./...; a: go test ./..."},
		"by language":                    {files: tree{"go.mod": "", "ui/package.json": nodeTest}, sub: "ui", changed: "ui/embed.go", want: "ui: npm test; go test ./..."},
		"a fixture":                      {files: tree{"pytest.ini": "", "tests/sample/pom.xml": "", "testdata/go.mod": ""}, changed: "tests/sample/A.java testdata/a.go", want: "python3 -m pytest"},
		"recursive make":                 {files: tree{"Makefile": "test:\n\t$(MAKE) -C lib test\n", "lib/Makefile": "test:\n"}, changed: "lib/a.c", want: "make test"},
		"make in a script":               {files: tree{"Makefile": "test:\n\tsh all.sh\n", "all.sh": "for d in */; do make -C $d test; done\n", "lib/Makefile": "test:\n"}, changed: "lib/a.c", want: "make test"},
		"an included Makefile":           {files: tree{"Makefile": "include lib/Makefile\n", "lib/Makefile": "test:\n"}, changed: "lib/a.c", want: "make test"},
		"a Makefile that nothing starts": {files: tree{"Makefile": "test:\n\t./own\n", "lib/Makefile": "test:\n"}, changed: "lib/a.c", want: "make test; lib: make test"},
		"loose tests below a Makefile":   {files: tree{"Makefile": "test:\n\tpytest\n", "lib/test_a.py": ""}, changed: "lib/a.py", want: "make test"},
		"a cmake subdirectory":           {files: tree{"CMakeLists.txt": cmakeLists + "add_subdirectory(b)\n", "b/CMakeLists.txt": cmakeLists}, changed: "b/a.c", want: ctest("-DA_BUILD_TESTS=ON")},

		"dependents":             {files: workspace, changed: "p/base/a.js", want: "p/app: pnpm test; p/lib: pnpm test"},
		"not dependencies":       {files: workspace, changed: "p/app/a.js", want: "p/app: pnpm test"},
		"prose":                  {files: workspace, changed: "p/lib/README.md", want: "p/lib: pnpm test"},
		"the workspace's lock":   {files: workspace, changed: "pnpm-lock.yaml", want: "p/app: pnpm test; p/lib: pnpm test; p/other: pnpm test"},
		"the gates above":        {files: gated, changed: "p/app/a.ts", want: "pnpm typecheck; pnpm -r lint; p/app: pnpm test"},
		"a root that tests all":  {files: tree{"package.json": `{"workspaces": ["a"], "scripts": {"test": "npm test --workspaces"}}`, "a/package.json": nodeTest}, changed: "a/x.js", want: "npm test"},
		"a root that tests less": {files: tree{"package.json": `{"workspaces": ["a"], "scripts": {"test": "jest"}}`, "a/package.json": nodeTest}, changed: "a/x.js", want: "npm test; a: npm test"},
		"what installing builds": {files: unbuilt, changed: "b/x.js", want: "npm run build; npm test"},
		"unless that is there":   {files: built, changed: "b/x.js", want: "npm test"},
		"a cargo workspace":      {files: crates, changed: "a/x.rs", want: "cargo test --workspace"},
		"from one crate":         {files: crates, sub: "a", changed: "a/x.rs", want: "a: cargo test; b: cargo test"},
		"go.work":                {files: tree{"go.work": "use ./a\n", "a/go.mod": "", "b/go.mod": ""}, changed: "a/x.go b/x.go", want: "go test ./a/...; b: go test ./..."},
		"a replaced module":      {files: tree{"go.mod": "module m\n", "b/go.mod": "replace m => ../\n", "c/go.mod": "require m v1\n"}, changed: "x.go", want: "go test ./...; b: go test ./..."},
		"a cycle":                {files: tree{"a/go.mod": "replace b => ../b\n", "b/go.mod": "replace a => ../a\n"}, changed: "a/x.go", want: "a: go test ./...; b: go test ./..."},
		"python by name": {
			files:   tree{"a/pyproject.toml": "[project]\nname = \"My_Lib\"\n", "b/pyproject.toml": "[project]\ndependencies = [\n\"my-lib>=1\"]\n[tool.pytest]\n"},
			changed: "a/x.py", want: "b: python3 -m pytest",
		},
		"dotnet by reference": {
			files:   tree{"src/A/A.csproj": "", "tests/T/T.csproj": `<PackageReference Include="xunit"/><ProjectReference Include="..\..\src\A\A.csproj"/>`},
			changed: "src/A/x.cs", want: "tests/T: dotnet test T.csproj",
		},

		"no cargo, rust changes":  {files: mixed, missing: "cargo", changed: "src/a.rs a.js", want: "npm test", unchecked: "src/a.rs"},
		"no cargo, other changes": {files: mixed, missing: "cargo", changed: "a.js README.md", want: "npm test"},
		"no cargo below":          {files: tree{"go.mod": "", "r/Cargo.toml": "[package]\n"}, missing: "cargo", changed: "r/data.bin r/README.md", want: "go test ./...", unchecked: "r/data.bin"},
		"no cmake, only a demo":   {files: tree{"CMakeLists.txt": cmakeLists, "Makefile": "test:\n"}, missing: "cmake", changed: "a.c", want: "make test", unchecked: "a.c"},
		"a broken manifest below": {files: tree{"go.mod": "", "w/package.json": "{"}, changed: "w/a.js", want: "go test ./...", unchecked: "w/a.js"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pl := plan(t, c.files, c.sub, Given{}, c.missing).For(strings.Fields(c.changed))
			var unchecked []string
			for _, u := range pl.Unchecked {
				unchecked = append(unchecked, u.File)
			}
			if got := show(pl.Checks); got != c.want || strings.Join(unchecked, " ") != c.unchecked {
				t.Errorf("got %q with %q unchecked, want %q with %q", got, unchecked, c.want, c.unchecked)
			}
		})
	}
}

func TestGivenChecksDoNotFollowThePatch(t *testing.T) {
	t.Parallel()
	pl := plan(t, tree{"a/go.mod": ""}, ".", Given{Commands: []string{"x"}}).For([]string{"a/x.go"})
	if got := show(pl.Checks); got != "x" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkDetectionInGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if pl, err := Resolve(strings.TrimSpace(string(root)), "src", Given{}); err != nil || len(pl.Checks) == 0 {
			b.Fatalf("got %+v, %v", pl.Checks, err)
		}
	}
}
