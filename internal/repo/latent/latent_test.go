package latent

import (
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	for name, want := range map[string]string{
		".husky/pre-commit": "git hooks", "lefthook.yml": "git hooks", ".pre-commit-config.yaml": "git hooks",
		"web/.Claude/settings.local.json": "an agent's", "_agents/hooks.json": "an agent's", "opencode.jsonc": "an agent's",
		".vscode/tasks.json": "an editor's", "mise.toml": "an editor's", ".envrc": "an editor's",
		"src/hooks/useThing.ts": "", "Cargo.toml": "", ".gitignore": "", ".claude/skills/a/SKILL.md": "",
	} {
		if got := kindOf(name); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestLinks(t *testing.T) {
	for target, want := range map[string]bool{
		"b": false, "../b": false, "..": false, "/project/b": false,
		"../../b": true, "/etc/hosts": true, "/project-two": true, "../.git/hooks": true,
	} {
		if got := leavesProject("/project", "dir/link", target); got != want {
			t.Errorf("a link to %s leaves the project: %t, want %t", target, got, want)
		}
	}
}
