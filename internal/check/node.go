package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// nodeLocks pairs each lockfile with its package manager. npm's comes last, as the one most often left by mistake.
var nodeLocks = [][2]string{
	{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	{"npm-shrinkwrap.json", "npm"}, {"package-lock.json", "npm"},
}

var nodeManagers = []string{"npm", "pnpm", "yarn", "bun"}

// packageJSON is loosely typed, so that one odd field does not hide the rest.
type packageJSON map[string]any

func parsePackage(content string) (packageJSON, error) {
	var pkg packageJSON
	if content == "" {
		return pkg, nil
	}
	err := json.Unmarshal([]byte(content), &pkg)
	return pkg, err
}

func (f folder) nodePackage() packageJSON {
	pkg, _ := parsePackage(f.peek("package.json"))
	return pkg
}

func (pkg packageJSON) scripts() map[string]any {
	scripts, _ := pkg["scripts"].(map[string]any)
	return scripts
}

func (pkg packageJSON) script(name string) string {
	line, _ := pkg.scripts()[name].(string)
	return strings.TrimSpace(line)
}

// packagePart returns what picks some fields and scripts out of a package.json, whatever its layout.
func packagePart(fields, scripts []string) func(string) string {
	return func(content string) string {
		pkg, err := parsePackage(content)
		if err != nil {
			return content
		}
		var part []any
		for _, field := range fields {
			part = append(part, pkg[field])
		}
		for _, name := range scripts {
			part = append(part, pkg.script(name))
		}
		return fmt.Sprint(part) // Maps print in the order of their keys.
	}
}

func nodeScript(name string) func(folder) (finding, error) {
	return func(f folder) (finding, error) { return detectScript(f, name) }
}

func detectScript(f folder, name string) (finding, error) {
	content, err := f.read("package.json")
	if err != nil {
		return finding{}, err
	}
	pkg, err := parsePackage(content)
	if err != nil {
		return finding{}, fmt.Errorf("%s: %w", f.shown("package.json"), err)
	}
	if provesNothing(pkg.script(name)) {
		return finding{}, nil
	}
	home, manager, _ := nodeProject(f)
	command := manager + " run " + name
	if name == "test" && manager != "bun" { // "bun test" is bun's own runner.
		command = manager + " test"
	}
	result := found(command, fmt.Sprintf("%s has a %s script", f.shown("package.json"), name))
	result.lacks = nodeLacks(f)
	if home.dir != f.dir && testsEveryPackage(home.nodePackage().script("test")) {
		result.coveredBy = home.dir
	}
	return result, nil
}

var everyPackageTest = text.Pattern(`^(npm|pnpm|yarn|turbo|lerna)( (run|-r|--recursive|-ws|--workspaces|workspaces|--if-present|--parallel|--stream|--color|--no-bail|--sequential|--(workspace-)?concurrency[ =]\d+|test))+$`)

// testsEveryPackage reports whether a workspace's script does nothing but run the test script of each of its packages.
func testsEveryPackage(script string) bool {
	words := strings.Fields(script)
	if !everyPackageTest().MatchString(script) || !slices.Contains(words, "test") {
		return false
	}
	return words[0] == "turbo" || words[0] == "lerna" || slices.ContainsFunc(words, eachPackage().MatchString)
}

// nodeLacks says how to install a package's dependencies, if it has some and nobody has.
func nodeLacks(f folder) string {
	pkg := f.nodePackage()
	if len(member(pkg, "dependencies"))+len(member(pkg, "devDependencies")) == 0 {
		return ""
	}
	home, manager, _ := nodeProject(f)
	if f.hasFolder("node_modules") || home.hasFolder("node_modules") || home.first(".pnp.cjs", ".pnp.js") != "" {
		return ""
	}
	return notInstalled(home, "package.json", manager+" install")
}

// provesNothing reports whether a script is empty or a placeholder, such as npm's "no test specified".
func provesNothing(script string) bool {
	return !strings.ContainsAny(script, "`$") && !slices.ContainsFunc(commands(script), func(words []string) bool {
		return !slices.Contains([]string{"echo", "exit", "true", ":"}, words[0])
	})
}

// nodeProject returns the folder from which f's package is installed, its package manager, and its lockfile if it has one.
func nodeProject(f folder) (home folder, manager, lock string) {
	home = f
	for above := range f.upwards() {
		isWorkspace := above.has("pnpm-workspace.yaml") || above.nodePackage()["workspaces"] != nil
		if isWorkspace || (above.dir == f.dir && slices.ContainsFunc(nodeLocks, func(l [2]string) bool { return f.has(l[0]) })) {
			home = above
			break
		}
	}
	declared, _ := home.nodePackage()["packageManager"].(string)
	if declared, _, _ = strings.Cut(declared, "@"); slices.Contains(nodeManagers, declared) {
		manager = declared
	} else if home.has("pnpm-workspace.yaml") {
		manager = "pnpm"
	}
	for _, l := range nodeLocks {
		if (manager == "" || manager == l[1]) && home.has(l[0]) {
			return home, l[1], l[0]
		}
	}
	if manager == "" {
		manager = "npm"
	}
	return home, manager, ""
}

// installNode never updates a lockfile: one that the patch left behind its manifest is a failure.
func installNode(f folder, _ string) (folder, string) {
	home, manager, lock := nodeProject(f)
	switch {
	case !home.has("package.json") || !f.installed(manager):
		return home, ""
	case manager == "npm" && lock == "":
		return home, "npm install --no-package-lock --no-audit --no-fund"
	case manager == "npm":
		return home, "npm ci --no-audit --no-fund"
	case lock == "":
		return home, manager + " install"
	case manager == "yarn" && home.has(".yarnrc.yml"):
		return home, "yarn install --immutable"
	}
	return home, manager + " install --frozen-lockfile"
}
