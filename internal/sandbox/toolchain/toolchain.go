// Package toolchain points compilers and package managers at caches that a confined process may write,
// and lends those caches what the user has already downloaded.
//
// Everything here runs unconfined in folders that confined processes wrote, so it goes through os.Root.
// It is also best effort: what cannot be lent is downloaded again.
package toolchain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Variables are the toolchains' settings that a process inherits. A final * matches any ending.
const Variables = `
	GOROOT GOENV GOFLAGS GOPROXY GONOPROXY GOPRIVATE GONOSUMDB GOSUMDB GOINSECURE GOVCS GOTOOLCHAIN GOWORK GOOS GOARCH
	GOAMD64 GOARM GOARM64 GOEXPERIMENT GODEBUG GOFIPS140 GOMAXPROCS GO111MODULE CGO_*
	NODE_OPTIONS NODE_PATH NODE_ENV NODE_USE_* NPM_CONFIG_* npm_config_* pnpm_config_* YARN_* BUN_* COREPACK_* NVM_* FNM_*
	VOLTA_HOME NODENV_* PLAYWRIGHT_BROWSERS_PATH CYPRESS_CACHE_FOLDER PUPPETEER_CACHE_DIR PUPPETEER_EXECUTABLE_PATH
	PYTHON* VIRTUAL_ENV PIP_* UV_* PYENV_* CONDA_* MAMBA_* POETRY_VIRTUALENVS_* PIPENV_* WORKON_HOME
	RUSTUP_* RUSTC RUSTC_* RUSTFLAGS RUSTDOC RUSTDOCFLAGS RUST_* CARGO_BUILD_JOBS CARGO_BUILD_TARGET CARGO_BUILD_RUSTFLAGS
	CARGO_INCREMENTAL CARGO_PROFILE_* CARGO_HTTP_* CARGO_NET_* CARGO_REGISTRIES_*
	CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
	PKG_CONFIG* CMAKE_* SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET HOMEBREW_PREFIX NIX_*
	JAVA_HOME JAVA_TOOL_OPTIONS MAVEN_OPTS GRADLE_OPTS SDKMAN_* ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_* ASDF_* MISE_*
	GOENV_* JENV_* PROTO_HOME PUB_CACHE OPAMROOT
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM
	GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH`

// maxSurveyed bounds the folders in which a project's manifests are looked for.
const maxSurveyed = 64

// Places are the folders of one box.
type Places struct {
	// Workspace is the real folder, Root where processes see it, and Sub their working directory in it.
	Workspace, Root, Sub string
	// Project is the live project, if there is one.
	Project string
	// Cache is writable and lasts. Temp is read-only to processes, and is removed with the box.
	Cache, Temp string
	// CacheRoot is where processes see Cache. Empty means at its own path.
	CacheRoot string
	// Pass says that Cache serves one pass of the checks, and that the times of its files come from KeptTime.
	Pass bool
	// ReadOnly says that the workspace must not change, and Offline that processes have no network.
	ReadOnly, Offline bool
	// Allowed and Named report whether the user has let a file or a variable in as it is. Nil means that they have not.
	Allowed, Named func(string) bool
	// Inherits reports whether processes get the user's variable of that name. Nil means that they get none.
	Inherits func(string) bool
}

// Result is what the toolchains need beyond their variables.
type Result struct {
	// Reads are the user's folders that the caches borrow from, and the settings that hold no credentials.
	Reads []string
	// Withheld are the settings that do.
	Withheld []Withheld
	// Files and Links are the paths of the files, and of the symbolic links among them, near the project's top.
	Files, Links []string
	// Pins are NAME=VALUE entries that keep the toolchains found when HOME or an XDG folder is replaced.
	Pins []string
}

type setup struct {
	Places
	Result
	env map[string]string
	// cache and tree are Cache and Workspace.
	cache, tree *os.Root
	// files maps the name of each file near the project's top to the paths at which it is.
	files map[string][]string
	// copies counts the settings files that have been copied into Temp.
	copies int
}

// Prepare adds the toolchains' settings to env, which holds what the process inherits, and stocks their caches.
func Prepare(env map[string]string, p Places) (Result, error) {
	s := &setup{Places: p, env: env}
	s.CacheRoot = cmp.Or(p.CacheRoot, p.Cache)
	var err error
	if s.cache, err = os.OpenRoot(p.Cache); err != nil {
		return Result{}, err
	}
	defer s.cache.Close()
	if s.tree, err = os.OpenRoot(p.Workspace); err != nil {
		return Result{}, err
	}
	defer s.tree.Close()

	s.survey()
	s.userSettings()
	s.own("XDG_CACHE_HOME", "xdg")
	s.compilerCaches()
	s.managers()
	s.hookRunners()
	s.golang()
	s.node()
	s.python()
	s.rust()
	s.java()
	s.dotNet()
	s.stripLogins()
	return s.Result, nil
}

// survey notes the files in the working directory, its parents and the project's upper folders.
func (s *setup) survey() {
	s.files = map[string][]string{}
	queue := []string{"."}
	for dir := path.Clean(s.Sub); dir != "."; dir = path.Dir(dir) {
		queue = append(queue, dir)
	}
	for i := 0; i < len(queue); i++ {
		// Not the Root's ReadDir, which would stat every entry. Only names are taken here.
		entries, _ := os.ReadDir(filepath.Join(s.Workspace, queue[i]))
		for _, e := range entries {
			name := e.Name()
			if e.Type() == fs.ModeSymlink {
				s.Links = append(s.Links, path.Join(queue[i], name))
			}
			if !e.IsDir() {
				s.Files = append(s.Files, path.Join(queue[i], name))
				s.files[name] = append(s.files[name], path.Join(queue[i], name))
			} else if dir := path.Join(queue[i], name); len(queue) < maxSurveyed && name[0] != '.' && name != "node_modules" && !slices.Contains(queue, dir) {
				queue = append(queue, dir)
			}
		}
	}
}

// uses reports whether the project has a file with one of the names.
func (s *setup) uses(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return len(s.files[name]) > 0 })
}

// read returns the content of a regular file in the workspace, or nothing.
func (s *setup) read(name string) []byte {
	if info, err := s.tree.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := fs.ReadFile(s.tree.FS(), name)
	return data
}

// readAnywhere returns the content of a settings file, or nothing. One in the live project is read from the workspace.
func (s *setup) readAnywhere(file string) []byte {
	if s.Project != "" && dirs.Within(s.Project, file) {
		return s.read(strings.TrimPrefix(file, s.Project+"/"))
	}
	content, _ := text.ReadFile(file, maxSettings)
	return []byte(content)
}

// own points a variable at a folder in the box's cache.
func (s *setup) own(name, dir string) { s.set(name, filepath.Join(s.CacheRoot, dir)) }

// scratch returns a path in the folder for temporary files, which processes may write and no other box shares.
func (s *setup) scratch(name string) string { return filepath.Join(s.Temp, "tmp", name) }

// ofWorkspace names a folder of the cache that only one box uses at a time. The delegates of a project share one
// cache, but a workspace serves one run, and a pass has its cache to itself.
func (s *setup) ofWorkspace() string {
	if s.Pass {
		return "pass"
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.Workspace)))
}

// moved returns the path at which processes see a path of the live project, and false for a path outside it.
func (s *setup) moved(live string) (string, bool) {
	if s.Project == "" || !dirs.Within(s.Project, live) {
		return "", false
	}
	return filepath.Join(s.Root, strings.TrimPrefix(live, s.Project)), true
}

// set replaces a variable, in whichever letter case the user has it.
func (s *setup) set(name, value string) {
	delete(s.env, strings.ToUpper(name))
	s.env[name] = value
}

// keep points a variable that the user has not set at a folder of theirs, if it exists.
func (s *setup) keep(name, dir string) {
	if s.env[name] == "" && exists(dir) {
		s.env[name] = dir
	}
}

// pin records the first place that exists, for a variable that has no value.
func (s *setup) pin(name string, places ...string) {
	if i := slices.IndexFunc(places, exists); i >= 0 && s.env[name] == "" {
		s.Pins = append(s.Pins, name+"="+places[i])
	}
}

// link makes name, in the cache, a link to target, in place of any other link or file.
func (s *setup) link(target, name string) {
	if old, _ := s.cache.Readlink(name); old != target {
		_ = s.cache.Remove(name)
		_ = s.cache.MkdirAll(path.Dir(name), 0o700)
		_ = s.cache.Symlink(target, name)
	}
}

// home returns a path in the user's home folder, or "" when there is none.
func home(name string) string {
	if dir := os.Getenv("HOME"); dir != "" {
		return filepath.Join(dir, name)
	}
	return ""
}

// resolve returns the absolute form of a path that may be relative to dir.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func xdg(kind, usual, name string) string {
	if dir := os.Getenv("XDG_" + kind + "_HOME"); dir != "" {
		return filepath.Join(dir, name)
	}
	return home(filepath.Join(usual, name))
}

// native returns the path under ~/Library on macOS, and the other one elsewhere.
func native(library, other string) string {
	if runtime.GOOS == "darwin" {
		return home("Library/" + library)
	}
	return other
}

func userCache(name string) string { return native("Caches/"+name, xdg("CACHE", ".cache", name)) }

// orEnv returns the variable's value, or else usual.
func orEnv(name, usual string) string { return cmp.Or(os.Getenv(name), usual) }

// settings reads a user's file of NAME=VALUE lines.
func settings(file string) map[string]string {
	data, _ := os.ReadFile(file)
	values := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(line, "="); ok {
			values[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return values
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
