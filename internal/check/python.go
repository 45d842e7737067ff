package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var pythonShebang = text.Pattern(`^#! ?(/\S*/python[\d.]*)\s`)

// systemPackages is how a pyvenv.cfg says that its Python can import the system's packages.
const systemPackages = "include-system-site-packages = true"

var pytestConfigs = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"}

// pytestSettings picks pytest's part of a file that it shares with other tools.
func pytestSettings(content string) string {
	return settings(content, under("tool.pytest", "tool:pytest", "pytest"))
}

func detectPytest(f folder) (finding, error) {
	if file := f.first(pytestConfigs...); file != "" {
		return pytest(f, f.shown(file)+" configures pytest"), nil
	}
	for _, file := range []string{"pyproject.toml", "tox.ini", "setup.cfg"} {
		if content, err := f.read(file); err != nil || pytestSettings(content) != "" {
			return pytest(f, f.shown(file)+" configures pytest"), err
		}
	}
	return pytestForFiles(f), nil
}

// detectLoosePytest takes tests without a Python project around them.
func detectLoosePytest(f folder) (finding, error) { return pytestForFiles(f), nil }

// pythonTestFolders are the usual places of a project's tests.
var pythonTestFolders = []string{".", "tests", "test", "tests/unit"}

func isPythonTest(name string) bool {
	return path.Ext(name) == ".py" && (name == "conftest.py" || name == "tests.py" || strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py"))
}

var (
	importsUnittest = text.Pattern(`(?m)^(import|from) unittest\b`)
	// needsPytest matches what unittest would fail to import, or would pass over in silence.
	needsPytest = text.Pattern(`(?m)^((import|from) pytest\b|(async )?def test|class Test\w*(\(\))?:)`)
)

// detectUnittest takes tests that are all in one folder, and all written for unittest.
func detectUnittest(f folder) (finding, error) {
	dirs := slices.DeleteFunc(slices.Clone(pythonTestFolders), func(dir string) bool { return len(f.in(dir).list(isPythonTest)) == 0 })
	if len(dirs) != 1 {
		return finding{}, nil
	}
	tests := f.in(dirs[0])
	files := tests.list(isPythonTest)
	reason := ""
	for _, file := range files {
		content := tests.peek(file)
		if !strings.HasPrefix(file, "test") || needsPytest().MatchString(content) {
			return finding{}, nil
		}
		if reason == "" && importsUnittest().MatchString(content) {
			reason = tests.shown(file) + " uses unittest"
		}
	}
	if reason == "" {
		return finding{}, nil
	}
	command := " -m unittest"
	// Discovery enters only packages by itself.
	if dirs[0] != "." && !tests.has("__init__.py") {
		command += " discover -s " + dirs[0]
	}
	if venv := virtualenv(f); venv != "" {
		return finding{command: text.ShellWord(venv+"/bin/python") + command, reason: reason}, nil
	}
	return found("python3"+command, reason), nil
}

var toxInstallsNothing = text.Pattern(`(?i)(skip_install|skipsdist|no_package)\s*=\s*true|package\s*=\s*"?skip`)

// detectTox runs only the environment of the current Python, where tox would try every version that the project lists.
func detectTox(f folder) (finding, error) {
	for _, file := range []string{"tox.ini", "tox.toml", "pyproject.toml"} {
		content, err := f.read(file)
		if err != nil {
			return finding{}, err
		}
		own := settings(content, under("tox", "testenv", "env_run_base", "tool.tox"))
		if !strings.Contains(own, "commands") {
			continue
		}
		result := found("tox -e py", f.shown(file)+" configures tox")
		if strings.Contains(own, "deps") || !toxInstallsNothing().MatchString(own) {
			result.lacks = "tox installs packages as it runs, and checks have no network: install the tests' packages in a .venv, or set checks.network to host"
		}
		return result, nil
	}
	return finding{}, nil
}

func pytestForFiles(f folder) finding {
	for _, dir := range pythonTestFolders {
		// pytest does not collect a tests.py by itself.
		names := f.in(dir).list(func(name string) bool { return isPythonTest(name) && name != "tests.py" })
		if len(names) > 0 {
			return pytest(f, f.in(dir).shown(names[0])+" is a pytest file")
		}
	}
	if strings.Contains(f.peek("pyproject.toml"), "pytest") {
		return pytest(f, f.shown("pyproject.toml")+" names pytest")
	}
	return finding{}
}

// pytest picks the Python that has the project's packages. With -m, the project's own modules can be imported too.
func pytest(f folder, reason string) finding {
	venv := virtualenv(f)
	ready := venv != "" && (f.has(venv+"/bin/pytest") ||
		(f.installed("pytest") && strings.Contains(f.peek(venv+"/pyvenv.cfg"), systemPackages)))
	_, usesUV := nearest(f, "uv.lock")
	_, usesPoetry := nearest(f, "poetry.lock")
	switch {
	case usesUV && ready && f.installed("uv"):
		return finding{command: "uv run --no-sync python -m pytest", reason: reason, needs: "uv"}
	case ready:
		return finding{command: text.ShellWord(venv+"/bin/python") + " -m pytest", reason: reason}
	case usesUV && f.installed("uv"):
		return finding{command: "uv run --frozen python -m pytest", reason: reason, needs: "uv"}
	case usesPoetry && f.installed("poetry"):
		return finding{command: "poetry run python -m pytest", reason: reason, needs: "poetry"}
	case filepath.Dir(f.lookPath("pytest")) == filepath.Dir(f.lookPath("python3")), activeSeesSystem(f):
		return finding{command: "python3 -m pytest", reason: reason, needs: "pytest"}
	}
	// The first Python on PATH is not the one that has pytest.
	launcher, _ := text.ReadFile(f.lookPath("pytest"), 4096)
	if m := pythonShebang().FindStringSubmatch(launcher); m != nil {
		return finding{command: text.ShellWord(m[1]) + " -m pytest", reason: reason, needs: "pytest"}
	}
	return finding{command: "pytest", reason: reason, needs: "pytest"}
}

// activeEnvironment returns the folder of the first Python on PATH, above its bin, or "".
func activeEnvironment(f folder) string {
	if python := f.lookPath("python3"); python != "" {
		return filepath.Dir(filepath.Dir(python))
	}
	return ""
}

func activeSeesSystem(f folder) bool {
	env := activeEnvironment(f)
	return env != "" && strings.Contains(folder{root: env, dir: "."}.peek("pyvenv.cfg"), systemPackages)
}

// virtualenv returns the path from f to the nearest virtual environment, or "".
func virtualenv(f folder) string {
	up := ""
	for above := range f.upwards() {
		if config := above.first(".venv/pyvenv.cfg", "venv/pyvenv.cfg"); config != "" {
			return up + path.Dir(config)
		}
		up += "../"
	}
	return ""
}

// nearest returns the closest folder, from f upwards, that has file.
func nearest(f folder, file string) (folder, bool) {
	for above := range f.upwards() {
		if above.has(file) {
			return above, true
		}
	}
	return f, false
}

// installPython installs only into the project's own environment, since the system's is read-only.
func installPython(f folder, file string) (folder, string) {
	isList := path.Ext(file) == ".txt"
	if home, usesUV := nearest(f, "uv.lock"); usesUV && !isList && f.installed("uv") {
		command := "uv sync --locked --inexact" // Extras that the user has installed stay.
		if settings(home.peek("pyproject.toml"), under("tool.uv.workspace")) != "" {
			command += " --all-packages"
		}
		return home, command
	}
	if isList && path.Base(f.dir) == "requirements" {
		f, file = f.in(".."), "requirements/"+file
	}
	venv, what := virtualenv(f), "-e ."
	if isList {
		what = "-r " + text.ShellWord("./"+file)
	}
	switch python := text.ShellWord(venv + "/bin/python"); {
	case venv == "" || slices.Contains([]string{"uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock"}, file):
	case f.has(venv + "/bin/pip"):
		return f, python + " -m pip install " + what
	case f.installed("uv"):
		return f, "uv pip install --python " + python + " " + what
	}
	return f, ""
}
