package toolchain

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

type fixture struct {
	t    *testing.T
	home string
	Places
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	f := fixture{t, t.TempDir(), Places{Workspace: t.TempDir(), Root: "/project", Cache: t.TempDir(), Temp: t.TempDir()}}
	t.Setenv("HOME", f.home)
	return f
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) write(path, content string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte(content), 0o644))
}

func (f fixture) prepare() map[string]string {
	f.t.Helper()
	env := map[string]string{}
	_, err := Prepare(env, f.Places)
	f.must(err)
	return env
}

// has requires exactly these files in the cache, bar the stamps.
func (f fixture) has(dir string, want ...string) {
	f.t.Helper()
	var got []string
	dir = filepath.Join(f.Cache, dir)
	f.must(filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() && d.Name() != ".locum-lent" {
			got = append(got, path[len(dir)+1:])
		}
		return err
	}))
	if slices.Sort(want); !slices.Equal(got, want) {
		f.t.Errorf("the cache has %q, want %q", got, want)
	}
}

// oversize makes the user's cache too large to lend whole.
func (f fixture) oversize(path string) {
	f.t.Helper()
	f.write(path, "")
	f.must(os.Truncate(path, maxCopied+1))
}

func TestLargeNpmCacheLendsWhatIsLocked(t *testing.T) {
	f := newFixture(t)
	sum := sha512.Sum512([]byte("tarball"))
	content := fmt.Sprintf("content-v2/sha512/%x/%x/%x", sum[:1], sum[1:2], sum[2:])
	f.write(f.home+"/.npm/_cacache/"+content, "tarball")
	f.write(f.home+"/.npm/_cacache/content-v2/sha512/00/00/other", "")
	f.oversize(f.home + "/.npm/_cacache/index-v5/big")
	f.write(f.Workspace+"/web/package.json", "{}")
	f.write(f.Workspace+"/web/package-lock.json", `"integrity": "sha512-`+base64.StdEncoding.EncodeToString(sum[:])+`"`)
	f.prepare()
	f.has("npm/_cacache", content)
}

func TestLargeCargoCacheLendsWhatIsLocked(t *testing.T) {
	f := newFixture(t)
	want := []string{
		"registry/cache/r/Serde-1.0.0.crate", "registry/cache/r/cc-1.2.0+x.crate", "registry/index/r/config.json",
		"registry/index/r/.cache/se/rd/serde", "registry/index/r/.cache/2/cc", "git/db/tool-1a2b/HEAD",
	}
	for _, name := range append(want, "registry/cache/r/cc-0.1.0.crate", "credentials.toml") {
		f.write(f.home+"/.cargo/"+name, "")
	}
	f.oversize(f.home + "/.cargo/registry/index/r/.cache/3/b/big")
	f.oversize(f.home + "/.cargo/git/db/big-3c4d/pack")
	f.write(f.Workspace+"/Cargo.toml", "")
	f.write(f.Workspace+"/Cargo.lock", "name = \"Serde\"\r\nversion = \"1.0.0\"\r\n\nname = \"cc\"\nversion = \"1.2.0+x\"\n"+
		`source = "git+https://example.com/org/tool.git?rev=1#1"`)
	f.prepare()
	f.has("cargo", want...)
}

func TestLoanFollowsTheUsersCache(t *testing.T) {
	f := newFixture(t)
	crates := f.home + "/.cargo/registry/cache/r/"
	f.write(f.Workspace+"/Cargo.toml", "")
	f.write(crates+"old-1.crate", "")
	f.must(os.Chtimes(crates, time.Time{}, time.Unix(1, 0)))
	f.prepare()
	f.has("cargo/registry/cache/r", "old-1.crate")
	f.must(os.Rename(crates+"old-1.crate", crates+"new-1.crate"))
	f.prepare()
	f.has("cargo/registry/cache/r", "new-1.crate")
}

func TestPlantedLinksLeadNowhere(t *testing.T) {
	f := newFixture(t)
	outside := t.TempDir()
	const modules = "storeDir: /store/v10\n"
	f.write(outside+"/.modules.yaml", modules)
	f.write(f.home+"/.cargo/registry/index/r/config.json", "")
	for _, name := range []string{"Cargo.toml", "package.json", "pnpm-lock.yaml"} {
		f.write(f.Workspace+"/"+name, "")
	}
	f.must(os.Symlink(outside, f.Cache+"/cargo"))
	f.must(os.Symlink(outside, f.Workspace+"/node_modules"))
	f.must(syscall.Mkfifo(f.Workspace+"/Cargo.lock", 0o600))
	f.prepare()
	entries, _ := os.ReadDir(outside)
	if text, _ := os.ReadFile(outside + "/.modules.yaml"); len(entries) != 1 || string(text) != modules {
		t.Errorf("written outside: %v, %q", entries, text)
	}
}

func TestPrivateGoModulesNeverReachThePublicProxy(t *testing.T) {
	f := newFixture(t)
	f.write(f.home+"/go/pkg/mod/cache/download/x", "")
	t.Setenv("GOPRIVATE", "corp.test")
	t.Setenv("GOPROXY", "https://public.test,direct")
	if env := f.prepare(); env["GOPROXY"] != "file://"+f.home+"/go/pkg/mod/cache/download,direct" || env["GONOPROXY"] != "none" {
		t.Errorf("GOPROXY=%s GONOPROXY=%s", env["GOPROXY"], env["GONOPROXY"])
	}
}

func TestGosOwnDefaultProxyComesAfterTheUsersCache(t *testing.T) {
	f := newFixture(t)
	f.write(f.home+"/go/pkg/mod/cache/download/x", "")
	f.write(f.home+"/sdk/go.env", "GOPROXY=https://shipped.test,direct\n")
	f.write(f.home+"/sdk/bin/go", "")
	if err := os.Chmod(f.home+"/sdk/bin/go", 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", f.home+"/sdk/bin")
	t.Setenv("GOROOT", "")
	t.Setenv("GOPROXY", "")
	if got := f.prepare()["GOPROXY"]; got != "file://"+f.home+"/go/pkg/mod/cache/download,https://shipped.test,direct" {
		t.Errorf("GOPROXY=%s", got)
	}
}

func TestDownloadedGoVersionsAreOnPath(t *testing.T) {
	f := newFixture(t)
	f.write(f.home+"/go/pkg/mod/cache/download/x", "")
	f.write(f.home+"/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.99.1."+runtime.GOOS+"-"+runtime.GOARCH+"/bin/go", "")
	f.write(f.Workspace+"/go.mod", "")
	if dirs := filepath.SplitList(f.prepare()["PATH"]); len(dirs) == 0 || !exists(dirs[len(dirs)-1]+"/go1.99.1") {
		t.Errorf("PATH is %q", dirs)
	}
}

func TestEditableInstallOutsideTheProjectLeadsToTheWorkspace(t *testing.T) {
	f := newFixture(t)
	f.Project, f.Root = "/live/app", f.Workspace
	site := f.home + "/env/lib/python3.12/site-packages/"
	f.write(site+"app.pth", "import x\n/live/app/src\n/live/app-2\n")
	f.write(site+"__editable___b_1_finder.py", "MAPPING: dict[str, str] = {'b': '/live/app/libs/b', 'c': '/other/c'}\n")
	t.Setenv("CONDA_PREFIX", f.home+"/env")
	if got := f.prepare()["PYTHONPATH"]; got != "/live/app/src:/live/app/libs" {
		t.Errorf("PYTHONPATH is %q", got)
	}
	f.Root = f.Project
	if got := f.prepare()["PYTHONPATH"]; got != "" {
		t.Errorf("at the project's own path, PYTHONPATH is %q", got)
	}
}
