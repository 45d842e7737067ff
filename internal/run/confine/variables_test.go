package confine_test

import (
	"slices"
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
