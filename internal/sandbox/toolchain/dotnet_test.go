package toolchain

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDotNetWritesItsOwnHomeAndReadsTheUsersPackages(t *testing.T) {
	f := newFixture(t)
	t.Setenv("NUGET_PACKAGES", "")
	f.write(filepath.Join(f.Workspace, "tests/a.csproj"), "")
	f.write(filepath.Join(f.home, ".nuget/packages/xunit/2.0/xunit.nuspec"), "")
	env := f.prepare()
	for _, name := range []string{"DOTNET_CLI_HOME", "NUGET_PACKAGES"} {
		if !strings.HasPrefix(env[name], f.Cache+"/") {
			t.Errorf("%s is %q, outside the cache", name, env[name])
		}
	}
	if got := env["NUGET_FALLBACK_PACKAGES"]; got != filepath.Join(f.home, ".nuget/packages") {
		t.Errorf("the fallback folder is %q", got)
	}
}
