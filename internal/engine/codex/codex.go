// Package codex drives the Codex CLI through `codex exec`.
package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

// codexHome is in Options.State.
const codexHome = "codex"

var failures = fault.Agent{Name: "Codex", SignIn: "run `codex login`, or set CODEX_API_KEY or your provider's API key"}

// New returns the engine.
func New() engine.Engine { return agent{} }

type agent struct{}

func (agent) Name() string { return "codex" }

func (agent) Locate(o engine.Options) (string, error) {
	return drive.Locate(o, "codex", "install it with `npm install -g @openai/codex`")
}

func (a agent) CheckOptions(o engine.Options) error {
	if o.AskPermission {
		return errors.New("the codex engine cannot keep its approval rules on: they need its own sandbox, which locum's replaces")
	}
	choices := drive.Choices{Efforts: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}}
	return choices.Check(a.Name(), o)
}

func (a agent) Prepare(o engine.Options) (engine.Needs, error) {
	if err := a.CheckOptions(o); err != nil {
		return engine.Needs{}, err
	}
	from := home.Real("CODEX_HOME", ".codex")
	h := home.For(o)
	h.Pass("OPENAI_*", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "AZURE_OPENAI_*")
	moves := seal(h, from)
	a.lendLogin(h, o, from)
	h.CopyOrMake(from+"/config.toml", codexHome+"/config.toml", privateConfig(h, from, moves))
	h.Copy(from+"/.env", codexHome+"/.env", withoutSpares(h))
	h.Discard(codexHome + "/shell_snapshots") // They hold the environment, with its keys.
	h.Share(from, codexHome, "AGENTS.override.md", "AGENTS.md")
	return h.Needs()
}

// privateConfig drops the settings that run other programs or lead out of the private folder,
// passes the variables that the user's providers name, and gives them their moved base URLs.
func privateConfig(h *home.Home, from string, moves map[string]move) home.Edit {
	return func(content string) (string, error) {
		config := map[string]any{}
		if err := toml.Unmarshal([]byte(content), &config); err != nil {
			return "", err
		}
		for _, key := range []string{"mcp_servers", "notify", "hooks", "plugins", "marketplaces", "projects", "sqlite_home", "log_dir"} {
			delete(config, key)
		}
		anchorFiles(h, config, from)
		for id, m := range moves {
			m.applyTo(config, id)
		}
		for _, provider := range tablesIn(config["model_providers"]) {
			headers, _ := provider["env_http_headers"].(map[string]any)
			for _, variable := range append(slices.Collect(maps.Values(headers)), provider["env_key"]) {
				if name, ok := variable.(string); ok {
					h.Pass(name)
				}
			}
		}
		edited, err := toml.Marshal(config)
		return string(edited), err
	}
}

// withoutSpares is the edit that drops from a .env file the lines which hold credentials for other purposes.
// It must follow privateConfig, which passes the variables that providers name.
func withoutSpares(h *home.Home) home.Edit {
	return func(content string) (string, error) {
		var kept strings.Builder
		for line := range strings.Lines(content) {
			// A line that is no whole setting is left for Codex to judge.
			variables, _ := godotenv.Unmarshal(line)
			isSpare := func(name string) bool { return h.IsSpare(name, variables[name]) }
			if !slices.ContainsFunc(slices.Collect(maps.Keys(variables)), isSpare) {
				kept.WriteString(line)
			}
		}
		return kept.String(), nil
	}
}

// applyTo leads a provider in the config to the gateway.
func (m move) applyTo(config map[string]any, id string) {
	if id == builtInProvider {
		config["openai_base_url"] = m.baseURL
		return
	}
	provider := tableAt(tableAt(config, "model_providers"), id)
	provider["base_url"] = m.baseURL
	if m.helperKey != "" {
		provider["auth"] = map[string]any{"command": "/bin/sh", "args": []string{"-c", "echo " + m.helperKey}}
	}
}

func (a agent) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	return drive.Open(ctx, l, o, a.play), nil
}

func (a agent) play(ctx context.Context, t *drive.Turn) error {
	path, err := a.Locate(t.Options)
	if err != nil {
		return err
	}
	if _, err := drive.ReadImages(t.Prompt.Images); err != nil {
		return err
	}
	if i := slices.IndexFunc(t.Prompt.Images, func(path string) bool { return strings.Contains(path, ",") }); i >= 0 {
		return fmt.Errorf("the codex engine cannot take the image %q, because of the comma in its path; rename it", t.Prompt.Images[i])
	}
	s := stream{turn: t, started: map[string]bool{}}
	exit, err := drive.Stream(ctx, t, launch.Command{
		Path:  path,
		Args:  arguments(t),
		Env:   []string{"CODEX_HOME=" + filepath.Join(t.Options.State, codexHome)},
		Stdin: strings.NewReader(t.Prompt.Text),
	}, drive.Decoding(s.handle))
	if err != nil {
		return err
	}
	return s.verdict(exit)
}

func arguments(t *drive.Turn) []string {
	o := t.Options
	// A resumed thread keeps its old directory and sandbox, unless these come before "resume".
	args := []string{
		"exec", "--json", "--skip-git-repo-check", "-C", t.Launcher.Dir(), "--dangerously-bypass-approvals-and-sandbox",
		"--disable", "plugins", "--disable", "apps",
	}
	args = append(args, drive.Flag("--model", o.Model)...)
	if o.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+o.Effort)
	}
	args = append(args, drive.Flag("resume", o.Conversation)...)
	for _, image := range t.Prompt.Images {
		args = append(args, "--image="+image)
	}
	return append(args, "-")
}
