package check

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInstalledCopiesAreInstalledAgain(t *testing.T) {
	t.Parallel()
	node := func(lock, content string) tree {
		return tree{"package.json": `{"scripts": {"test": "node t.js"}}`, lock: content}
	}
	python := func(origin string, more tree) tree {
		const info = ".venv/lib/python3.12/site-packages/calc-1.dist-info/"
		files := tree{
			"pyproject.toml": "[tool.pytest]\n", ".venv/pyvenv.cfg": "", ".venv/bin/pip": "", ".venv/bin/pytest": "",
			info + "direct_url.json": origin, info + "RECORD": "calc-1.dist-info/RECORD,,\ncalc/__init__.py,sha256=x,1\n",
		}
		maps.Copy(files, more)
		return files
	}
	const pnpm, copied, pip = "    resolution: {directory: lib, type: directory}\n", `{"dir_info": {}}`, ".venv/bin/python -m pip install -e ."
	for name, c := range map[string]struct {
		base       tree
		edit, want string
		given      []string
	}{
		"pnpm":             {base: node("pnpm-lock.yaml", pnpm), edit: "lib/a.js", want: "pnpm install --frozen-lockfile"},
		"pnpm, elsewhere":  {base: node("pnpm-lock.yaml", pnpm), edit: "library/a.js"},
		"yarn":             {base: node("yarn.lock", `"lib@file:./lib":`), edit: "lib/a.js", want: "yarn install --frozen-lockfile --force"},
		"npm":              {base: node("package-lock.json", `"resolved": "file:lib"`), edit: "lib/a.js", want: "npm ci --no-audit --no-fund"},
		"npm, linked":      {base: node("package-lock.json", `"lib": "file:lib", "resolved": "lib", "link": true`), edit: "lib/a.js"},
		"pip":              {base: python(copied, nil), edit: "src/calc/new.py", want: pip},
		"uv":               {base: python(copied, tree{"uv.lock": ""}), edit: "src/calc/a.py", want: "uv sync --locked --inexact"},
		"pip, only a test": {base: python(copied, nil), edit: "tests/test_a.py"},
		"editable":         {base: python(`{"dir_info": {"editable": true}}`, nil), edit: "src/calc/a.py"},
		"flat, with -m":    {base: python(copied, nil), edit: "calc/a.py"},
		"flat, without":    {base: python(copied, nil), edit: "calc/a.py", given: []string{"pytest"}, want: pip},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pl := plan(t, c.base, ".", Given{Commands: c.given})
			commands, files := pl.Setup(delegate(t, pl, c.base, tree{c.edit: "x"}))
			if show(commands) != c.want || (c.want != "") != (strings.Join(files, " ") == c.edit) {
				t.Errorf("got %q for %q, want %q", show(commands), files, c.want)
			}
		})
	}
}

func TestActiveEnvironmentOutsideTheProject(t *testing.T) {
	t.Parallel()
	const info = "lib/python3.12/site-packages/calc-1.dist-info/"
	env := tree{"pyvenv.cfg": systemPackages, info + "direct_url.json": `{"dir_info": {}}`, info + "RECORD": "calc/a.py,,\n"}.write(t, t.TempDir())
	system := t.TempDir()
	must(t, os.WriteFile(filepath.Join(system, "pytest"), []byte("#!/usr/bin/python3\n"), 0o755))
	programs := map[string]string{"python3": env + "/bin/python3", "pytest": system + "/pytest"}
	base := tree{"pyproject.toml": "[tool.pytest]\n"}
	pl, err := resolve(folder{root: base.write(t, t.TempDir()), dir: ".", lookPath: func(name string) string { return programs[name] }}, ".", Given{})
	must(t, err)
	if got := show(pl.Checks); got != "python3 -m pytest" {
		t.Errorf("the check is %q", got)
	}
	if got := pl.NotInstalled(delegate(t, pl, base, tree{"src/calc/a.py": "x"})); len(got) != 1 || got[0].File != "src/calc/a.py" {
		t.Errorf("not installed: %q", got)
	}
}
