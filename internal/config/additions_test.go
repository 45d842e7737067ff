package config

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/util/dirs"
)

func TestAdditionsKeepWhatTheFileHas(t *testing.T) {
	root := dirs.Real(t.TempDir())
	for source, wantEnv := range map[string][]string{
		"":                      {"B"},
		"# Mine.":               {"B"},
		"# Mine.\nengine: pi\n": {"B"},
		"# Mine.\nprojects:\n":  {"B"},
		"projects:\n  ROOT/:\n    check_env: A # Mine.\n    checks: make test\n": {"A", "B"},
		"projects:\n  ROOT: {check_env: [B], checks: [make test]} # Mine.\n":     {"B"},
	} {
		paths := Paths{Config: t.TempDir(), Store: t.TempDir()}
		if err := os.WriteFile(paths.UserFile(), []byte(strings.ReplaceAll(source, "ROOT", root)), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := AddToProject(paths, root, []Addition{{Key: "check_env", Value: "B"}, HostNetwork()}); err != nil {
			t.Fatalf("for %q: %v", source, err)
		}
		saved, _ := os.ReadFile(paths.UserFile())
		s, err := Load(paths, root)
		keptComment := strings.Contains(source, "# Mine.") == strings.Contains(string(saved), "# Mine.")
		keptChecks := strings.Contains(source, "make test") == slices.Contains(s.Checks.Commands, "make test")
		if err != nil || !keptComment || !keptChecks || !slices.Equal(s.CheckEnv, wantEnv) || s.Checks.Network != "host" {
			t.Errorf("%q became %q (%v)", source, saved, err)
		}
		if others, _ := Load(paths, ""); len(others.CheckEnv) > 0 {
			t.Errorf("other projects get %q", others.CheckEnv)
		}
	}
}
