package check

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// Built is ignored build output that an include has brought into the workspace, and that was made from files which
// a patch changes. Until it is made again, tests that load it see the code as it was before the patch.
type Built struct {
	// Remake is the step that should make it again. Its command is empty if none is known, but a check may still do it.
	Remake Check

	root, path string
	// sources are the changed files that it is made from, and mayBeRead those that its build may read.
	sources, mayBeRead []patch.Change
	// files has the time at which each of its files was written, before the pass.
	files map[string]int64
}

// projectFiles mark the folder of the project that owns some build output.
var projectFiles = strings.Fields(`package.json deno.json go.mod Cargo.toml pyproject.toml setup.py pom.xml build.gradle build.gradle.kts
	CMakeLists.txt meson.build composer.json Gemfile`)

// Built returns those of the included paths that p leaves out of date. The tree must hold base + p, untouched.
func (pl Plan) Built(p *patch.Patch, included []string) []Built {
	var direct, dependent []Built
	for _, name := range included {
		owner := pl.top
		for f := range pl.top.in(path.Dir(name)).upwards() {
			if f.first(projectFiles...) != "" {
				owner = f
				break
			}
		}
		b := Built{root: pl.top.root, path: name, files: writeTimes(pl.top.root, name)}
		outputs := outputsAmong(owner, b.files)
		b.sources = lists.Filter(p.Changes, func(c patch.Change) bool {
			return outputs.madeFrom(c.Path) && (owner.holds(c.Path) || dependsOnPackageOf(owner, c.Path))
		})
		// A file that the build only may have read is worth a build, but is no reason to doubt the checks.
		b.mayBeRead = lists.Filter(p.Changes, func(c patch.Change) bool { return owner.holds(c.Path) && outputs.mayBundle(c.Path) })
		inputs := slices.Concat(b.sources, b.mayBeRead)
		if len(inputs) == 0 {
			continue
		}
		b.Remake = pl.remake(owner, text.Name(name)+" was built before the patch changed "+text.Name(inputs[0].Path))
		if owner.holds(inputs[0].Path) {
			direct = append(direct, b)
		} else {
			dependent = append(dependent, b)
		}
	}
	return append(direct, dependent...)
}

func (f folder) holds(file string) bool { return f.dir == "." || strings.HasPrefix(file, f.dir+"/") }

// dependsOnPackageOf reports whether a Node package names the one that holds file. Its build may have bundled that.
func dependsOnPackageOf(f folder, file string) bool {
	top := folder{root: f.root, dir: "."}
	other, _ := nearest(top.in(path.Dir(file)), "package.json")
	name, _ := other.nodePackage()["name"].(string)
	pkg := f.nodePackage()
	// Without a build script it is taken to load the other package as it runs.
	return pkg.script("build") != "" && (member(pkg, "dependencies")[name] != nil || member(pkg, "devDependencies")[name] != nil)
}

var testPath = text.Pattern(`(^|/)(_*tests?_*|specs?|e2e|testdata|_*fixtures?_*)/|[._](test|spec)\.\w+$|(^|/)test(_\w+)?\.\w+$`)

func testOrProse(file string) bool { return isProse(file) || testPath().MatchString(file) }

// remake returns the package's build script, or else the configured set-up.
func (pl Plan) remake(owner folder, reason string) Check {
	_, manager, _ := nodeProject(owner)
	for _, script := range []string{"build", "compile"} {
		if owner.nodePackage().script(script) != "" && owner.installed(manager) {
			return Check{Command: manager + " run " + script, Reason: reason, Dir: owner.dir}
		}
	}
	return Check{Command: pl.setup, Reason: reason, Dir: "."}
}

// writeTimes returns the modification time of each file at or below a path of the tree.
func writeTimes(root, name string) map[string]int64 {
	times := map[string]int64{}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return times
	}
	defer tree.Close()
	// What cannot be read here cannot be read by a check either.
	_ = fs.WalkDir(tree.FS(), name, func(file string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			times[file] = info.ModTime().UnixNano()
		}
		return nil
	})
	return times
}

// Stale returns the changed files from which the output has still not been made again, now that a pass has run.
func (b Built) Stale() []Unchecked {
	cause := text.Name(b.path) + " was built before the patch, and nothing built it again; build it in a check, or in checks.setup"
	return b.staleAmong(b.sources, cause)
}

// Unbuilt is Stale for a pass that has left out the build, because that fails on the base.
// Every file that called for the build counts then, since it may be a failed attempt to mend it.
func (b Built) Unbuilt() []Unchecked {
	cause := b.Remake.Reason + ", and " + b.Remake.Command + " already fails on the base; mend the build first"
	return b.staleAmong(slices.Concat(b.sources, b.mayBeRead), cause)
}

func (b Built) staleAmong(inputs []patch.Change, cause string) []Unchecked {
	now := writeTimes(b.root, b.path)
	// A test may write a log among the output, so only files that were there before show that a build has run.
	var rebuilt bool
	remade := map[string]bool{}
	for file, before := range b.files {
		changed := now[file] != before && !slices.Contains([]string{".log", ".txt", ".xml"}, path.Ext(file))
		rebuilt = rebuilt || changed
		remade[stem(file)] = remade[stem(file)] || changed
	}
	var stale []Unchecked
	for _, source := range inputs {
		// A file with the source's own name is its output, which a build leaves behind if the source is gone.
		if fresh, hasOwn := remade[stem(source.Path)]; fresh || (rebuilt && !hasOwn) {
			continue
		}
		stale = append(stale, Unchecked{File: source.Path, Cause: cause})
	}
	return stale
}

// stem is a file's name without any ending.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}
