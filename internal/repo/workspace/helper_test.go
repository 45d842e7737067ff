package workspace_test

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimVariable); dir != "" {
		victim(dir)
	}
	home, err := os.MkdirTemp("", "workspace-home")
	if err != nil {
		panic(err)
	}
	const config = "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n[protocol \"file\"]\nallow = always\n[core]\nfsync = none\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o644); err != nil {
		panic(err)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || name == "XDG_CONFIG_HOME" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("HOME", home)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	code := m.Run()
	os.RemoveAll(home)
	os.Exit(code)
}

// failer is what testing and rapid have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// prelude gives scripts "w FILE TEXT" to write a line, and "commit" to commit everything.
const prelude = `set -e
w() { mkdir -p -- "$(dirname -- "$1")"; printf '%s\n' "$2" > "$1"; }
commit() { git add -A; git commit -qm "${1:-work}"; }
`

func sh(t failer, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", prelude+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func equal(t failer, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// files describes every file below root by mode and content. Without all, it skips each .git.
func files(t failer, root string, all bool) map[string]string {
	t.Helper()
	found := map[string]string{}
	check(t, filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !all && d.Name() == ".git" && d.IsDir() {
			return filepath.SkipDir
		}
		info, err := d.Info()
		if err != nil || d.IsDir() || !all && d.Name() == ".git" {
			return err
		}
		name := path[len(root)+1:]
		if d.Type() == fs.ModeSymlink {
			target, err := os.Readlink(path)
			found[name] = describe(patch.Symlink, target)
			return err
		}
		if !d.Type().IsRegular() {
			found[name] = "special"
			return nil
		}
		data, err := os.ReadFile(path)
		if found[name] = describe(patch.Regular, string(data)); info.Mode()&0o100 != 0 {
			found[name] = describe(patch.Executable, string(data))
		}
		return err
	}))
	return found
}

func describe(mode patch.Mode, content string) string { return fmt.Sprintf("%o %s", mode, content) }

func sameFiles(t failer, what string, got, want map[string]string) {
	t.Helper()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		equal(t, fmt.Sprintf("%s: %q", what, name), got[name], want[name])
	}
}

func names(m map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(m)), " ") }

func image(t failer, p *patch.Patch, img *patch.Image) string {
	t.Helper()
	if img == nil {
		return ""
	}
	r, err := p.Open(img)
	check(t, err)
	defer r.Close()
	data, err := io.ReadAll(r)
	check(t, err)
	return describe(img.Mode, string(data))
}

// patched returns base + p, after checking that p's old images are the base's.
func patched(t failer, base map[string]string, p *patch.Patch) map[string]string {
	t.Helper()
	result := maps.Clone(base)
	for _, c := range p.Changes {
		equal(t, "old image of "+c.Path, image(t, p, c.Old), base[c.Path])
		if result[c.Path] = image(t, p, c.New); c.New == nil {
			delete(result, c.Path)
		}
	}
	return result
}

// summary spells a patch as "+added -deleted modified".
func summary(p *patch.Patch) string {
	var parts []string
	for _, c := range p.Changes {
		switch {
		case c.Old == nil:
			parts = append(parts, "+"+c.Path)
		case c.New == nil:
			parts = append(parts, "-"+c.Path)
		default:
			parts = append(parts, c.Path)
		}
	}
	return strings.Join(parts, " ")
}

// rig is a project with a slot.
type rig struct {
	*testing.T
	*workspace.Slot
	dir, live string
	pool      workspace.Pool
}

// newRig runs a script in an empty folder, which becomes the project.
func newRig(t *testing.T, script string) *rig {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	r := &rig{T: t, dir: dir, live: filepath.Join(dir, "live"), pool: workspace.Pool{Dir: filepath.Join(dir, "pool")}}
	check(t, os.Mkdir(r.live, 0o755))
	sh(t, r.live, script)
	r.Slot, err = r.pool.Acquire(t.Context(), workspace.AcquireOptions{Owner: "run"})
	check(t, err)
	t.Cleanup(func() { _ = r.Abandon() })
	return r
}

func (r *rig) tryMirror(o workspace.MirrorOptions) (workspace.Snapshot, error) {
	p, err := workspace.Find(r.live)
	check(r, err)
	return r.Mirror(r.Context(), p, o)
}

func (r *rig) mirror(o workspace.MirrorOptions) workspace.Snapshot {
	r.Helper()
	snapshot, err := r.tryMirror(o)
	check(r, err)
	return snapshot
}

func (r *rig) capture() workspace.Captured {
	r.Helper()
	captured, err := r.Capture(r.Context(), r.TempDir())
	check(r, err)
	return captured
}

func (r *rig) reset(p *patch.Patch) {
	r.Helper()
	check(r, r.Reset(r.Context(), p))
}

// age lets the project's files grow old enough for their stamps to be trusted, which a warm run needs.
func age() { time.Sleep(25 * time.Millisecond) }

func (r *rig) seen() map[string]string { return files(r, r.Tree, false) }
