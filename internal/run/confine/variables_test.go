package confine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
)

func TestAnAgentGetsNoOtherCredentialOfItsVendor(t *testing.T) {
	m := newMachine(t)
	m.site.Settings.Env = []string{"OPENAI_WEBHOOK_SECRET"}
	agent := confine.Agent{Needs: engine.Needs{Env: []string{"ANTHROPIC_*", "OPENAI_*", "OPENAI_ADMIN_TOKEN"}}}
	passed := map[string]bool{
		"ANTHROPIC_MODEL":       true,
		"ANTHROPIC_ADMIN_KEY":   false,
		"ANTHROPIC_OAUTH_TOKEN": false,
		"OPENAI_ADMIN_KEY":      false,
		// The engine names the first of these in full, and the user the second.
		"OPENAI_ADMIN_TOKEN":    true,
		"OPENAI_WEBHOOK_SECRET": true,
	}
	for name := range passed {
		t.Setenv(name, "dummy")
	}
	given := sandbox.Named(m.site.ForQuestion(agent).Env)
	for name, want := range passed {
		if got := slices.Contains(given, name); got != want {
			t.Errorf("%s is passed: %v, want %v", name, got, want)
		}
	}
}

func TestAnAgentGetsNoKeyOfASecondAccount(t *testing.T) {
	m := newMachine(t)
	agent := confine.Agent{Needs: engine.Needs{
		Env:     []string{"ANTHROPIC_*", "OPENAI_*"},
		Conceal: func(value string) string { return strings.ReplaceAll(value, "guarded", "placeholder") },
		Exposed: []engine.ExposedKey{{Key: "dummy-key-that-is-exposed"}},
	}}
	for name, c := range map[string]struct {
		value  string
		passed bool
	}{
		"OPENAI_API_KEY_WORK":      {"dummy-key-of-another-account", false},
		"ANTHROPIC_TOKEN_2":        {"sk-ant-oat-of-another-account", false},
		"OPENAI_API_KEY":           {"dummy-key-that-is-guarded", true},
		"OPENAI_RARE_KEY":          {"dummy-key-that-is-exposed", true},
		"ANTHROPIC_AUTH_TOKEN":     {"sk-ant-oat-of-the-login", true},
		"ANTHROPIC_IDENTITY_TOKEN": {"dummy-token-of-the-workload", true},
	} {
		t.Setenv(name, c.value)
		if got := slices.Contains(sandbox.Named(m.site.ForQuestion(agent).Env), name); got != c.passed {
			t.Errorf("%s is passed: %v, want %v", name, got, c.passed)
		}
	}
}
