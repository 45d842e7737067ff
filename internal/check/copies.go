package check

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// installedCopy is a package of the project's that an installer has copied, not linked, among the dependencies.
// Until it is installed again, the checks see it as it was before the patch.
type installedCopy struct {
	// changed is the first of its files that the patch changes.
	changed string
	// home is where command installs it again. Without a command, locum cannot.
	home    folder
	command string
}

// copies finds the installed copies that p leaves out of date.
func (pl Plan) copies(p *patch.Patch) []installedCopy {
	if pl.top.root == "" {
		return nil
	}
	var found []installedCopy
	seen := map[string]bool{}
	look := func(from string) {
		for f := range pl.top.in(from).upwards() {
			if seen[f.dir] {
				return
			}
			seen[f.dir] = true
			found = slices.Concat(found, nodeCopies(f, p), pl.pythonCopies(f, p), goCopies(f, p))
		}
	}
	for _, c := range pl.Checks {
		look(c.Dir)
	}
	for _, c := range p.Changes {
		look(path.Dir(c.Path))
	}
	return found
}

// changedIn returns the first path that p changes below dir and that is wanted, or "".
func changedIn(p *patch.Patch, dir string, wanted func(inside string) bool) string {
	for _, c := range p.Changes {
		if inside, ok := strings.CutPrefix(c.Path, dir+"/"); (ok || dir == ".") && wanted(inside) {
			return c.Path
		}
	}
	return ""
}

// copyMarks come before a copied folder in the lockfiles of pnpm, of Yarn and bun, and of npm.
var copyMarks = []string{"{directory: ", "@file:", `"resolved": "file:`}

// nodeCopies covers "file:" dependencies and pnpm's injected ones, for a lockfile in f.
func nodeCopies(f folder, p *patch.Patch) []installedCopy {
	i := slices.IndexFunc(nodeLocks, func(l [2]string) bool { return f.has(l[0]) })
	if i < 0 {
		return nil
	}
	lock := f.peek(nodeLocks[i][0])
	for _, mark := range copyMarks {
		for _, rest := range strings.Split(lock, mark)[1:] {
			dir := rest[:max(0, strings.IndexAny(rest, "\n\"',#:("))]
			if changed := changedIn(p, f.name(dir), func(string) bool { return dir != "" }); changed != "" {
				home, command := installNode(f, "")
				if command == "yarn install --frozen-lockfile" {
					command += " --force" // Yarn 1 would call itself up to date.
				}
				return []installedCopy{{changed, home, command}}
			}
		}
	}
	return nil
}

// localModule matches the line of vendor/modules.txt for a module that is replaced by a folder.
var localModule = text.Pattern(`(?m)^# (\S+) .*=> (\.\S*)$`)

// goCopies covers the project's own modules in the vendor folder of the module in f, unless p updates them there too.
func goCopies(f folder, p *patch.Patch) []installedCopy {
	for _, match := range localModule().FindAllStringSubmatch(f.peek("vendor/modules.txt"), -1) {
		changed := changedIn(p, f.name(match[2]), func(inside string) bool {
			vendored := path.Join("vendor", match[1], inside)
			_, updated := p.Find(f.name(vendored))
			return f.has(vendored) && !updated
		})
		if changed != "" {
			return []installedCopy{{changed, f, "go mod vendor"}}
		}
	}
	return nil
}

// pythonCopies covers a Python project in f that was installed without -e.
func (pl Plan) pythonCopies(f folder, p *patch.Patch) []installedCopy {
	if f.first("pyproject.toml", "setup.py") == "" {
		return nil
	}
	env, own := activeEnvironment(f), virtualenv(f)
	if own != "" {
		env = filepath.Join(f.root, f.name(own))
	}
	if env == "" {
		return nil
	}
	packages := copiedPackages(os.DirFS(env))
	// "python -m" looks in its own folder before the environment.
	shadowed := !slices.ContainsFunc(pl.Checks, func(c Check) bool { return !c.Gate && (c.Dir != f.dir || !strings.HasSuffix(c.Command, " -m pytest")) })
	changed := changedIn(p, f.dir, func(inside string) bool {
		names := strings.Split(inside, "/")
		if slices.Contains(packages, names[0]) {
			return !shadowed
		}
		return len(names) > 1 && slices.Contains(packages, names[1]) // as in src/
	})
	if changed == "" {
		return nil
	}
	if own == "" {
		return []installedCopy{{changed: changed}}
	}
	home, command := installPython(f, "pyproject.toml")
	return []installedCopy{{changed, home, command}}
}

// copiedPackages lists the top-level names of what was copied into an environment from a local folder.
func copiedPackages(env fs.FS) []string {
	var names []string
	origins, _ := fs.Glob(env, "lib/*/site-packages/*.dist-info/direct_url.json")
	for _, file := range origins {
		var origin struct {
			Dir *struct{ Editable bool } `json:"dir_info"`
		}
		if content, _ := readText(env.Open(file)); json.Unmarshal([]byte(content), &origin) != nil || origin.Dir == nil || origin.Dir.Editable {
			continue
		}
		record, _ := readText(env.Open(path.Join(path.Dir(file), "RECORD")))
		for line := range strings.Lines(record) {
			names = append(names, line[:max(0, strings.IndexAny(line, "/,"))])
		}
	}
	return slices.Compact(names)
}
