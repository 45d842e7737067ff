package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/locum/locum/internal/sandbox"
)

// basics are on every world's PATH, where the system has them.
const basics = `sh bash env git awk basename cat chmod cmp cp cut date dd diff dirname echo false find grep head id kill
ln ls mkdir mkfifo mktemp mv od printf ps pwd readlink rm rmdir sed seq setsid sleep sort stat tail tee test touch tr true
uname uniq wc which xargs yes`

// companions are what a tool starts by name.
var companions = map[string][]string{
	"pi": {"node"}, "codex": {"node"}, "gemini": {"node"}, "conformance": {"node"}, "npm": {"node"}, "pnpm": {"node"},
	"jest": {"node"}, "vitest": {"node"}, "mocha": {"node"}, "npx": {"node"},
	"cargo": {"rustc", "rustdoc", "cc"}, "cc": {"as", "ld"}, "gcc": {"as", "ld"},
	"rspec": {"ruby"}, "mvn": {"java"}, "gradle": {"java"}, "ctest": {"cmake"},
	"pytest": {"python3"}, "uv": {"python3"},
}

// pinned tools count only in the version that scripts/fetch installs.
var pinned = map[string]bool{
	"pi": true, "claude": true, "codex": true, "gemini": true, "opencode": true, "opencode2": true, "conformance": true,
	"jest": true, "vitest": true, "mocha": true, "bun": true,
}

// Tool returns the path of a program that works in an empty environment: "locum", "agy" (the fake), one that
// scripts/fetch installed, or one on PATH. If there is none it skips the test, or fails it when CI is set.
func Tool(t testing.TB, name string) string {
	t.Helper()
	if programs[name] != "" {
		return program(t, name)
	}
	path := find(name)
	if path == "" {
		missing(t, "%s is not installed; scripts/fetch gets what it can", name)
	}
	return path
}

// Installed skips the test unless a file that a system package installs is there, or fails it when CI is set.
func Installed(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		missing(t, "%s is not installed; .ci/run names the packages", path)
	}
}

func find(name string) string {
	var dirs []string
	for _, set := range []string{"hosts", "runners", "opencode2"} {
		dirs = append(dirs, cacheDir(set, "node_modules", ".bin"))
	}
	if !pinned[name] {
		dirs = append(dirs, cacheDir("bin"), rustBin())
		dirs = append(dirs, filepath.SplitList(os.Getenv("PATH"))...)
	}
	for _, dir := range dirs {
		// A version manager's shims need the real HOME.
		if !filepath.IsAbs(dir) || filepath.Base(dir) == "shims" {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// rustBin is the folder behind rustup's proxies, which need the real HOME.
var rustBin = sync.OnceValue(func() string {
	out, err := exec.Command("rustup", "which", "cargo").Output()
	if err != nil {
		return ""
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

// exposed holds the installations that reachable has mounted.
var exposed = struct {
	sync.Mutex
	at map[string]string
}{at: map[string]string{}}

// reachable returns a path at which any user can run the program. If it is installed inside a private folder,
// such as root's home, its installation is mounted elsewhere.
func reachable(t testing.TB, path string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(path)
	must(t, err)
	if public(path) {
		return path
	}
	prefix := filepath.Dir(filepath.Dir(path))
	exposed.Lock()
	defer exposed.Unlock()
	if exposed.at[prefix] == "" {
		target := cacheDir("mounts", shortHash(prefix))
		must(t, os.MkdirAll(target, 0o755))
		if err := bind(prefix, target); err != nil {
			missing(t, "an unprivileged user cannot reach %s: %v", path, err)
		}
		exposed.at[prefix] = target
	}
	return exposed.at[prefix] + strings.TrimPrefix(path, prefix)
}

func public(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o001 != 0 && (path == "/" || public(filepath.Dir(path)))
}

// NeedEnforcer skips the test unless the enforcer works here. In CI, each of this system's enforcers has to.
func NeedEnforcer(t testing.TB, name string) {
	t.Helper()
	if _, err := sandbox.Pick(sandbox.Enforcer(name)); err != nil {
		for _, native := range enforcers {
			if name == native {
				missing(t, "the %s enforcer does not work here: %v", name, err)
			}
		}
		t.Skipf("the %s enforcer is for another system", name)
	}
}

// EachEnforcer runs test as a parallel subtest for each enforcer that works here.
func EachEnforcer(t *testing.T, test func(t *testing.T, enforcer string)) {
	t.Helper()
	for _, name := range enforcers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			NeedEnforcer(t, name)
			test(t, name)
		})
	}
}

// Captures returns a path in the folder of recorded agent output, which is kept beside the checkout and not in it.
// Without that folder the test is skipped, even in CI.
func Captures(t testing.TB, elem ...string) string {
	t.Helper()
	dir := filepath.Join(Checkout(), "..", "shared", "captures")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no captures beside the checkout")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
