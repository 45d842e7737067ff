package run

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/sandbox"
)

// policy is what every confined process starts from: no project, none of locum's own files, and the user's exceptions.
func (c *Core) policy(s site) sandbox.Policy {
	p := sandbox.Policy{
		Project: s.project.Root,
		Hide:    slices.Concat([]string{c.Paths.Config, c.Paths.Store, c.Paths.Cache}, s.project.GitDirs),
	}
	grant(&p, s.settings.Access)
	return p
}

func grant(p *sandbox.Policy, a config.Access) {
	p.Env = append(p.Env, a.Env...)
	for _, path := range a.AllowRead {
		p.Read = append(p.Read, homePath(path))
	}
	for _, path := range a.AllowWrite {
		p.Write = append(p.Write, homePath(path))
	}
}

// forAgent adds what an agent needs to a policy.
func forAgent(p sandbox.Policy, s config.Settings, e engine.Engine, o engine.Options, needs engine.Needs) sandbox.Policy {
	grant(&p, s.Engines[e.Name()].Access)
	p.Env = append(p.Env, needs.Env...)
	p.Read = append(p.Read, needs.Read...)
	p.Write = append(append(p.Write, needs.Write...), o.State)
	return p
}

// forChecks takes model credentials out of a policy, and adds the variables that are meant for checks.
func forChecks(p sandbox.Policy, s config.Settings) sandbox.Policy {
	p.Env = slices.Concat(slices.DeleteFunc(sandbox.Named(p.Env), modelCredential), s.CheckEnv)
	p.Cache = filepath.Join(filepath.Dir(p.Cache), "checks")
	p.Loopback = s.Checks.Network != "host"
	return p
}

func modelCredential(name string) bool {
	vendors := []string{"ANTHROPIC_", "CLAUDE_", "OPENAI_", "AZURE_OPENAI_", "CODEX_", "GEMINI_", "OPENROUTER_", "AWS_BEARER_TOKEN_BEDROCK"}
	return strings.HasSuffix(name, "_API_KEY") || slices.ContainsFunc(vendors, func(v string) bool { return strings.HasPrefix(name, v) })
}
