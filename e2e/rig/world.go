package rig

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// nobody is the user and group of an unprivileged world when the tests run as root.
const nobody = 65534

// Options say what a world holds. The zero value gives an empty project folder.
type Options struct {
	// Files become the project and its first commit, as World.Write takes them. With nil there is no repository.
	Files map[string]string
	// Tools go on PATH, beside locum, git and the basic shell utilities. See Tool.
	Tools []string
	// Enforcer sets LOCUM_SANDBOX. The test is skipped where it does not work.
	Enforcer string
	// Unprivileged runs commands as nobody when the tests run as root.
	Unprivileged bool
	// Env adds variables.
	Env map[string]string
	// Root is the folder to make for the world, for data that holds absolute paths. It must not exist yet.
	// By default each world gets a folder of its own.
	Root string
}

// World is one user's machine: a HOME, a PATH and a project. Nothing of the real environment is in it.
// When the test ends, whatever still runs in it is killed and its files are removed.
type World struct {
	T testing.TB
	// Root holds the other folders. Bin is all of PATH.
	Root, Home, Bin, Project string
	// Dir is where commands start: Project, unless the test changes it.
	Dir string
	// Env is the whole environment of later commands. Tests may change it.
	Env map[string]string

	user *syscall.Credential
}

// New makes a world.
func New(t testing.TB, o Options) *World {
	t.Helper()
	if o.Enforcer != "" {
		NeedEnforcer(t, o.Enforcer)
	}
	root, err := makeRoot(o.Root)
	must(t, err)
	w := &World{T: t, Root: root, Home: root + "/home", Bin: root + "/bin", Project: root + "/project", Dir: root + "/project"}
	t.Cleanup(w.close)
	if o.Unprivileged && os.Getuid() == 0 {
		w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	w.Env = map[string]string{
		"HOME": w.Home, "PATH": w.Bin, "TMPDIR": root + "/tmp", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1",
	}
	if withRace() {
		w.Env["GORACE"] = "atexit_sleep_ms=0 log_path=" + root + "/race"
	}
	if o.Enforcer != "" {
		w.Env["LOCUM_SANDBOX"] = o.Enforcer
	}
	maps.Copy(w.Env, o.Env)

	writeFiles(t, root, map[string]string{
		"bin/": "", "project/": "", "tmp/": "",
		"home/.gitconfig": "[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n",
	})
	for name := range strings.FieldsSeq(basics) {
		if path := find(name); path != "" {
			must(t, os.Symlink(path, filepath.Join(w.Bin, name)))
		}
	}
	w.Own(root)
	w.Use("locum")
	w.Use(o.Tools...)
	if o.Files != nil {
		w.Git("init", "-q")
		w.Commit(o.Files)
	}
	return w
}

// makeRoot makes the folder of a world, at path if that is not empty.
func makeRoot(path string) (string, error) {
	if path != "" {
		return path, os.Mkdir(path, 0o755)
	}
	// Not in /tmp, which confinement and several agents treat specially, nor below the real HOME, whose context
	// files agents would find. The short path also leaves room for socket names.
	return openTempDir("/var/tmp", "locum-")
}

// Use puts more tools on PATH, with those that they start. Its go fills an empty build cache from a warm one.
func (w *World) Use(tools ...string) {
	w.T.Helper()
	for _, name := range tools {
		link := filepath.Join(w.Bin, name)
		if _, err := os.Lstat(link); err == nil {
			continue
		}
		path := Tool(w.T, name)
		if w.user != nil && programs[name] == "" {
			path = reachable(w.T, path)
		}
		if name == "go" {
			w.Write(link, launchGo(w.T, path))
		} else {
			must(w.T, os.Symlink(path, link))
		}
		w.Use(companions[name]...)
	}
}

// UseAs puts a tool on PATH under another name.
func (w *World) UseAs(name, tool string) {
	w.T.Helper()
	w.Use(tool)
	must(w.T, os.Rename(filepath.Join(w.Bin, tool), filepath.Join(w.Bin, name)))
}

// Path makes a path that is relative to the project absolute.
func (w *World) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Project, path)
}

// Write writes a file as the world's user, and makes its folders. The path is absolute or relative to the project.
// Content that starts with "#!" is executable, and a path that ends in "/" is a folder.
func (w *World) Write(path, content string) {
	w.T.Helper()
	base := w.Project
	if filepath.IsAbs(path) {
		base = "/"
	}
	writeFiles(w.T, base, map[string]string{path: content})
	for p := w.Path(path); w.user != nil && strings.HasPrefix(p, w.Root); p = filepath.Dir(p) {
		must(w.T, os.Lchown(p, nobody, nobody))
	}
}

// Read returns a file's content. The path is absolute or relative to the project.
func (w *World) Read(path string) string {
	w.T.Helper()
	content, err := os.ReadFile(w.Path(path))
	must(w.T, err)
	return string(content)
}

// Exists reports whether anything is at the path, which is absolute or relative to the project.
func (w *World) Exists(path string) bool {
	_, err := os.Lstat(w.Path(path))
	return err == nil
}

// Commit writes files and commits all that is not ignored.
func (w *World) Commit(files map[string]string) {
	w.T.Helper()
	for path, content := range files {
		w.Write(path, content)
	}
	w.Git("add", "-A")
	w.Git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Add files")
}

// Own gives the world's user a tree that the test made by other means than Write.
func (w *World) Own(path string) {
	w.T.Helper()
	if w.user == nil {
		return
	}
	must(w.T, filepath.WalkDir(w.Path(path), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	}))
}

// Environ returns Env in the form that os/exec takes.
func (w *World) Environ() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		env = append(env, name+"="+w.Env[name])
	}
	return env
}

// killAll ends every process that has the world's folder in its environment or arguments.
func (w *World) killAll() {
	Eventually(w.T, "the world's processes to end", func() bool {
		left := Survivors(w.T, w.Root+"/")
		for _, pid := range left {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return len(left) == 0
	})
}

func (w *World) close() {
	defer removeTree(w.Root)
	w.killAll()
	reports, _ := filepath.Glob(w.Root + "/race.*")
	for _, report := range reports {
		w.T.Errorf("locum has a data race:\n%s", w.Read(report))
	}
}
