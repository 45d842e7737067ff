package confine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
)

// machine is a home folder with a project, some tools and a folder that checks may write.
type machine struct {
	*testing.T
	home     string
	site     confine.Site
	commands []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	m := &machine{T: t, home: t.TempDir()}
	for _, name := range []string{
		"src/app/a.txt", "bin/runner", "bin/go", "out/log", "venv/lib/python3.12/site-packages/a.py",
		".pyenv/version", ".rustup/toolchains/stable/bin/rustc",
	} {
		m.write(name, "one")
	}
	for _, name := range []string{"RUSTUP_HOME", "PYENV_ROOT"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", m.home+"/bin")
	t.Setenv("VIRTUAL_ENV", m.home+"/venv")
	m.site.Enforcer = sandbox.Namespace
	m.site.Project.Root = m.home + "/src/app"
	m.site.Settings.AllowWrite = []string{m.home + "/out"}
	m.site.Settings.CheckEnv = []string{"APP_*"}
	m.commands = []string{"true && runner >> " + m.home + "/out/log"}
	return m
}

func (m *machine) write(name, content string) {
	m.Helper()
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		m.Fatal(err)
	}
}

func TestCheckFingerprint(t *testing.T) {
	edit := func(name string) func(*machine) { return func(m *machine) { m.write(name, "another") } }
	export := func(name string) func(*machine) { return func(m *machine) { m.Setenv(name, "another") } }
	for name, c := range map[string]struct {
		change  func(*machine)
		matters bool
	}{
		"the terminal":              {export("TERM"), false},
		"a variable checks lack":    {export("UNRELATED"), false},
		"the project's files":       {edit("src/app/a.txt"), false},
		"a file that checks write":  {edit("out/log"), false},
		"a toolchain's variable":    {export("GOFLAGS"), true},
		"a variable for checks":     {export("APP_MODE"), true},
		"the path":                  {export("PATH"), true},
		"a program that is named":   {edit("bin/runner"), true},
		"a usual compiler":          {edit("bin/go"), true},
		"a new program":             {edit("bin/new"), true},
		"a new package":             {edit("venv/lib/python3.12/site-packages/b.py"), true},
		"the version behind a shim": {edit(".pyenv/version"), true},
		"a version file above":      {edit("src/.tool-versions"), true},
		"an updated Rust":           {edit(".rustup/toolchains/stable/bin/rustc"), true},
		"the command":               {func(m *machine) { m.commands[0] += " -v" }, true},
		"the enforcer":              {func(m *machine) { m.site.Enforcer = sandbox.Landlock }, true},
		"the network":               {func(m *machine) { m.site.Settings.Checks.Network = "host" }, true},
		"an allowed host":           {func(m *machine) { m.site.Settings.AllowHosts = []string{"localhost:5432"} }, true},
		"an exception":              {func(m *machine) { m.site.Settings.AllowRead = []string{"/data"} }, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			before := m.site.CheckFingerprint(m.commands)
			c.change(m)
			if changed := m.site.CheckFingerprint(m.commands) != before; changed != c.matters {
				t.Errorf("the fingerprint changed: %t", changed)
			}
		})
	}
}

func TestChecksShareNetwork(t *testing.T) {
	for _, c := range []struct {
		enforcer sandbox.Enforcer
		network  string
		want     bool
	}{
		{sandbox.Namespace, "private", false},
		{sandbox.Namespace, "host", true},
		{sandbox.Landlock, "private", true},
		{sandbox.Off, "private", true},
	} {
		site := confine.Site{Enforcer: c.enforcer}
		site.Settings.Checks.Network = c.network
		if got := site.ChecksShareNetwork(); got != c.want {
			t.Errorf("%s with a %s network: %t", c.enforcer, c.network, got)
		}
	}
}

func TestChecksShareAForwardedService(t *testing.T) {
	site := confine.Site{Enforcer: sandbox.Namespace}
	site.Settings.AllowHosts = []string{"localhost:5432"}
	if !site.ChecksShareNetwork() || !site.ChecksReachServices() {
		t.Error("such checks would overlap, or be remembered")
	}
}

func BenchmarkCheckFingerprint(b *testing.B) {
	site := confine.Site{Enforcer: sandbox.Namespace}
	site.Project.Root = b.TempDir()
	for b.Loop() {
		site.CheckFingerprint([]string{"go test ./...", "npm test"})
	}
}
