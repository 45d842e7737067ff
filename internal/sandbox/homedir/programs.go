package homedir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// These bound the work for one folder on PATH.
const (
	maxPrograms = 512
	scriptHead  = 2048
	// maxWrappers is how many scripts may stand between a name on PATH and the real program.
	maxWrappers = 2
)

// installedTools are where version managers and package managers keep programs and libraries that are not on PATH.
const installedTools = `
	.rustup .pyenv .rbenv .nodenv .goenv .jenv .rvm .rubies .asdf .nvm .fnm .volta .proto .sdkman/candidates .jdks sdk .conda/envs
	.local/lib .local/include .gem .node_modules .m2/wrapper .ivy2/cache .ivy2/local .nuget/packages .dotnet .pub-cache .ghcup
	.cabal/store .opam .mix .hex/packages .swiftly .nix-profile .terminfo .fonts .cache/puppeteer .cache/coursier .cache/node-gyp
	.local/share/mise .local/share/fnm .local/share/uv/python .local/share/gem .local/share/virtualenvs .local/share/fonts
	.local/share/godot/export_templates .local/state/mise .config/git/ignore .config/git/attributes
	.agents/skills .CFUserTextEncoding Library/Preferences/.GlobalPreferences.plist
	Library/Python Library/Java Library/Developer Library/Fonts`

// Tools lists the usual places of installed tools that exist, and the installations of the folders on a PATH.
func (h Homes) Tools(searchPath, project string) []string {
	var paths []string
	for name := range strings.FieldsSeq(installedTools) {
		path := usualPlace(name)
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, path)
		}
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if filepath.IsAbs(dir) && !dirs.Within(project, dir) {
			paths = append(paths, h.onPath(dir, project)...)
		}
	}
	return paths
}

// usualPlace returns the path of a name in the home folder, or in the XDG folder that replaces its start.
func usualPlace(name string) string {
	for variable, usual := range map[string]string{
		"XDG_CONFIG_HOME": ".config/", "XDG_DATA_HOME": ".local/share/", "XDG_STATE_HOME": ".local/state/", "XDG_CACHE_HOME": ".cache/",
	} {
		if rest, ok := strings.CutPrefix(name, usual); ok && os.Getenv(variable) != "" {
			return filepath.Join(os.Getenv(variable), rest)
		}
	}
	return filepath.Join(os.Getenv("HOME"), name)
}

// onPath lists what one folder on PATH needs. A folder that belongs to no installation is a collection of the user's,
// so each of its programs is followed.
func (h Homes) onPath(dir, project string) []string {
	resolved := dirs.Real(dir)
	if IsSystem(resolved) {
		return nil
	}
	paths := []string{dir}
	inHome := h.Hold(resolved)
	if root := h.installation(resolved, project); inHome && root != resolved {
		return slices.Concat(paths, []string{root}, h.basePython(root, project))
	}
	// A folder such as Downloads is not opened, so each program in it has to be.
	isCommon := h.IsCommon(resolved)
	for _, entry := range list(resolved, maxPrograms) {
		path := filepath.Join(resolved, entry.Name())
		isLink := entry.Type() == os.ModeSymlink
		switch {
		case isLink && (inHome || h.linksHome(path)) && isExecutable(path), isCommon && isProgram(path):
			paths = append(paths, h.program(path, project, maxWrappers)...)
		case inHome && !isCommon && entry.Type().IsRegular():
			paths = append(paths, h.wrapped(path, project, maxWrappers)...)
		}
	}
	return paths
}

// linksHome looks one step along a link, which is all that the many links of a system's folder are worth.
func (h Homes) linksHome(link string) bool {
	target, _ := os.Readlink(link) // A link that has gone leads nowhere.
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	return h.Hold(target) || dirs.Within(os.Getenv("HOME"), target)
}

// Program lists what the program at path needs: itself, its installation, and what it starts if it is a script.
func (h Homes) Program(path, project string) []string { return h.program(path, project, maxWrappers) }

func (h Homes) program(path, project string, wrappers int) []string {
	resolved := dirs.Real(path)
	paths := []string{path}
	if !h.Hold(resolved) || dirs.Within(project, resolved) {
		return paths
	}
	if root := h.programRoot(resolved, project); root != "" {
		paths = append(paths, root)
		paths = append(paths, h.basePython(root, project)...)
	}
	return append(paths, h.wrapped(resolved, project, wrappers)...)
}

// wrapped lists what the programs need that a script starts.
func (h Homes) wrapped(script, project string, wrappers int) []string {
	if wrappers == 0 {
		return nil
	}
	var paths []string
	for _, started := range h.startedBy(script) {
		paths = append(paths, h.program(started, project, wrappers-1)...)
		// A virtual environment's interpreter is a link, and finds its packages from where that link is.
		if env := filepath.Dir(filepath.Dir(started)); holdsAny(env, "pyvenv.cfg") {
			paths = append(paths, env)
		}
	}
	return paths
}

// programRoot returns the folder that a program was installed with, or "" for one that stands alone.
func (h Homes) programRoot(program, project string) string {
	if before, _, found := strings.Cut(program, "/node_modules/"); found {
		return before + "/node_modules"
	}
	root := h.installation(filepath.Dir(program), project)
	if h.isPersonal(root, project) {
		return ""
	}
	return root
}

// installation returns the folder that a folder of programs was installed with: its parent, or else itself.
func (h Homes) installation(dir, project string) string {
	parent := filepath.Dir(dir)
	named := slices.Contains([]string{"bin", "sbin", ".bin", "shims", "condabin", "libexec", "exe", "MacOS"}, filepath.Base(dir))
	if !named || h.isPersonal(parent, project) {
		return dir
	}
	return parent
}

// isPersonal reports whether a folder holds the user's own files, such as their projects or their dotfiles.
// Some tools are installed by cloning them, and those have more than programs.
func (h Homes) isPersonal(dir, project string) bool {
	if h.IsCommon(dir) || dirs.Within(dir, project) {
		return true
	}
	if strings.Contains(filepath.Base(dir), "dotfiles") {
		return true
	}
	return holdsAny(dir, ".git") && !holdsAny(dir, "lib libexec share packages versions src package.json")
}

// basePython returns the installation that the virtual environment at root was made from, if it is one.
// The project's files may be a stranger's, so the folder that they name must really hold a Python.
func (h Homes) basePython(root, project string) []string {
	for line := range strings.Lines(head(filepath.Join(root, "pyvenv.cfg"), scriptHead)) {
		name, value, _ := strings.Cut(line, "=")
		dir := strings.TrimSpace(value)
		if strings.TrimSpace(name) == "home" && filepath.IsAbs(dir) && holdsAny(dir, "python python3") {
			return []string{dir, h.installation(dirs.Real(dir), project)}
		}
	}
	return nil
}

// startedBy returns the programs in the home folder that a script names near its start.
// Other files that it names, such as those that it reads its keys from, do not count.
func (h Homes) startedBy(script string) []string {
	content := head(script, scriptHead)
	if !strings.HasPrefix(content, "#!") {
		return nil
	}
	var programs []string
	for _, word := range words(content) {
		path := expand(word)
		if !h.Hold(path) && !dirs.Within(os.Getenv("HOME"), path) {
			continue
		}
		isCode := slices.Contains([]string{".jar", ".js", ".mjs", ".cjs", ".py", ".rb", ".phar"}, filepath.Ext(path))
		if isCode || isProgram(path) {
			programs = append(programs, path)
		}
	}
	return programs
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0
}

// isProgram reports whether a file is a script or a binary for Linux or macOS. Some disks mark every file as executable.
func isProgram(path string) bool {
	if filepath.Base(path)[0] == '.' || !isExecutable(path) {
		return false
	}
	start := head(path, 4)
	return strings.HasPrefix(start, "#!") || slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, start)
}
