package toolchain

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/util/dirs"
)

// usualPrograms are the compilers, runtimes and build tools that a check may start without naming them.
const usualPrograms = "sh bash make cc c++ go node npm bun python python3 uv cargo rustc java ruby"

// versionFiles choose a version for the folder that they are in, and for all below it.
const versionFiles = ".tool-versions .python-version .ruby-version .node-version .nvmrc mise.toml .mise.toml rust-toolchain rust-toolchain.toml .cargo/config.toml go.work node_modules"

// Describe writes down the identity of the installed tools, as far as stat can tell it: the folders on PATH, the usual
// programs and those among words, what they load from their installations, version managers' choices, and more files.
// What is in the project is left out, because a workspace's fingerprint covers it.
func Describe(w io.Writer, project string, words, files []string) {
	d := description{w: w, project: project, seen: map[string]bool{}}
	var folders []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			dir = dirs.Real(dir)
		}
		if !slices.Contains(folders, dir) {
			folders = append(folders, dir)
			d.file(dir)
		}
	}
	fmt.Fprintf(w, "%q\n", folders)
	for _, name := range slices.Concat(strings.Fields(usualPrograms), words) {
		d.program(folders, name)
	}
	for _, path := range files {
		d.file(path)
	}
	d.settings()
	d.versionManagers()
	d.environments()
}

// description is one call of Describe.
type description struct {
	w       io.Writer
	project string
	seen    map[string]bool
}

// file describes the file or folder that path leads to, and reports whether there is one that is new to it.
// A folder's stamp changes when a name in it does, as it does when a package is installed.
func (d description) file(path string) bool {
	if !filepath.IsAbs(path) || d.seen[path] || dirs.Within(d.project, path) {
		return false
	}
	d.seen[path] = true
	var st fsys.Stat
	// Devices, such as /dev/null, change their times with use.
	if unix.Stat(path, &st.Stat_t) != nil || st.Kind() == fsys.Special {
		return false
	}
	fmt.Fprintf(d.w, "%q %d\n", path, st.Stamp())
	return true
}

// under describes what the globs match in dir.
func (d description) under(dir, globs string) {
	if !filepath.IsAbs(dir) || !exists(dir) {
		return
	}
	for glob := range strings.FieldsSeq(globs) {
		d.descend(dir, glob)
	}
}

// descend describes what one glob matches in dir. Unlike fs.Glob, it lists a folder only where the glob has a *.
func (d description) descend(dir, glob string) {
	if glob == "" {
		d.file(dir)
		return
	}
	first, rest, _ := strings.Cut(glob, "/")
	names := []string{first}
	if strings.Contains(first, "*") {
		names = matches(dir, first)
	}
	for _, name := range names {
		d.descend(filepath.Join(dir, name), rest)
	}
}

// program describes the program that a word of a shell line would start, if any.
func (d description) program(folders []string, word string) {
	if strings.Contains(word, "/") {
		if isFile(word) && d.file(word) {
			d.installation(word)
		}
		return
	}
	for _, dir := range folders {
		path := filepath.Join(dir, word)
		if !filepath.IsAbs(path) || !isFile(path) {
			continue
		}
		// A program in the project, as in its virtual environment, can be a link to one outside.
		resolved := dirs.Real(path)
		fmt.Fprintf(d.w, "%q %q\n", word, resolved)
		d.file(resolved)
		d.installation(path)
		d.installation(resolved)
		return
	}
}

// installation describes the packages that are installed beside a Python or a Ruby.
func (d description) installation(program string) {
	prefix := filepath.Dir(filepath.Dir(program))
	name := filepath.Base(program)
	switch {
	case strings.HasPrefix(name, "py"):
		d.packages(prefix)
	case strings.HasPrefix(name, "ruby"):
		d.under(prefix, "lib/ruby/gems/*/gems")
	}
}

// packages describes the Python packages under a prefix.
func (d description) packages(prefix string) {
	if d.seen["packages:"+prefix] {
		return
	}
	d.seen["packages:"+prefix] = true
	d.under(prefix, "pyvenv.cfg conda-meta lib/python3/dist-packages")
	// Listing a system's lib folder would take longer than all the rest, so the versions are tried by name.
	const oldest, newest = 6, 20
	for minor := oldest; minor <= newest; minor++ {
		lib := filepath.Join(prefix, fmt.Sprintf("lib/python3.%d", minor))
		if filepath.IsAbs(lib) && exists(lib) {
			d.file(filepath.Join(lib, "site-packages"))
			d.file(filepath.Join(lib, "dist-packages"))
		}
	}
}

// settings describes the user's settings for the tools, and the records of the system's package managers.
func (d description) settings() {
	for _, path := range []string{
		goSettingsFile(), npmSettingsFile(), xdg("CONFIG", ".config", "pip/pip.conf"), xdg("CONFIG", ".config", "uv/uv.toml"),
		home(".m2/settings.xml"), home(".gradle/gradle.properties"),
		"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/var/lib/pacman/local", "/lib/apk/db/installed", "/opt/homebrew/opt",
	} {
		d.file(path)
	}
	d.under(orEnv("CARGO_HOME", home(".cargo")), "config config.toml")
}

// versionManagers describes what stands behind shims: each manager's choice of version, and what it has installed.
func (d description) versionManagers() {
	d.under(orEnv("RUSTUP_HOME", home(".rustup")), "settings.toml toolchains/*/bin/rustc toolchains/*/lib/rustlib")
	d.under(orEnv("PYENV_ROOT", home(".pyenv")), "version versions versions/*/lib/python*/site-packages")
	d.under(orEnv("RBENV_ROOT", home(".rbenv")), "version versions versions/*/lib/ruby/gems/*/gems")
	d.under(orEnv("VOLTA_HOME", home(".volta")), "tools/user/platform.json tools/image/*")
	const installs = "installs/* installs/python/*/lib/python*/site-packages installs/ruby/*/lib/ruby/gems/*/gems"
	d.under(orEnv("ASDF_DATA_DIR", home(".asdf")), installs)
	d.under(orEnv("MISE_DATA_DIR", xdg("DATA", ".local/share", "mise")), installs)
	d.file(filepath.Join(orEnv("MISE_CONFIG_DIR", xdg("CONFIG", ".config", "mise")), "config.toml"))
	d.file(orEnv("UV_PYTHON_INSTALL_DIR", xdg("DATA", ".local/share", "uv/python")))

	folders := []string{home(".")}
	for dir := d.project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	for _, dir := range folders {
		for name := range strings.FieldsSeq(versionFiles) {
			d.file(filepath.Join(dir, name))
		}
	}
}

// environments describes the packages that variables and conventions add from outside the project.
func (d description) environments() {
	for _, prefix := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), orEnv("PYTHONUSERBASE", home(".local")), "/usr/local"} {
		d.packages(prefix)
	}
	d.under(orEnv("POETRY_VIRTUALENVS_PATH", userCache("pypoetry/virtualenvs")), "*/lib/python*/site-packages")
	d.under(os.Getenv("GEM_HOME"), "gems")
	d.under("/var/lib/gems", "*/gems")
	d.under(os.Getenv("JAVA_HOME"), "release")
	d.under(os.Getenv("GOROOT"), "VERSION")
	for _, name := range []string{"PYTHONPATH", "NODE_PATH", "GEM_PATH", "LD_LIBRARY_PATH"} {
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			d.file(dir)
		}
	}
}

func isFile(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
