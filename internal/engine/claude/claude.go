// Package claude drives Claude Code in its print mode.
package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

const (
	// configDir is in Options.State.
	configDir = "claude"
	// overrides outrank the project's settings too. Claude Code's own sandbox does not nest in every enforcer.
	overrides = `{"disableAllHooks":%t,"sandbox":{"enabled":false}}`
)

var failures = fault.Agent{Name: "Claude Code", SignIn: "run `claude auth login`, or set ANTHROPIC_API_KEY"}

// New returns the engine.
func New() engine.Engine { return agent{} }

type agent struct{}

func (agent) Name() string { return "claude" }

func (agent) Locate(o engine.Options) (string, error) {
	return drive.Locate(o, "claude", "install it with `npm install -g @anthropic-ai/claude-code`")
}

func (a agent) CheckOptions(o engine.Options) error {
	choices := drive.Choices{Efforts: []string{"low", "medium", "high", "xhigh", "max"}, Agents: true}
	return choices.Check(a.Name(), o)
}

func (a agent) Prepare(o engine.Options) (engine.Needs, error) {
	if err := a.CheckOptions(o); err != nil {
		return engine.Needs{}, err
	}
	from := home.Real("CLAUDE_CONFIG_DIR", ".claude")
	h := home.For(o)
	// Not all of CLAUDE_CODE_*: when Claude Code calls locum, some of those lead back to its own session.
	h.Pass("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "CLAUDE_CODE_DISABLE_*",
		"CLAUDE_CODE_MAX_*", "CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_SUBAGENT_MODEL", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING",
		"DISABLE_PROMPT_CACHING", "MAX_THINKING_TOKENS", "API_TIMEOUT_MS", "AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION",
		"AWS_DEFAULT_REGION", "CLOUD_ML_REGION")
	edits, mayUseLogin := seal(h, from)
	// Earlier versions kept copies of the login here.
	h.Discard(configDir + "/.credentials.json")
	h.Discard(configDir + "/.credentials.json.lent")
	if mayUseLogin {
		a.lendLogin(h, o)
	}
	h.Copy(home.Real("CLAUDE_CONFIG_DIR", "")+"/.claude.json", configDir+"/.claude.json", home.Without("mcpServers", "projects"))
	h.Copy(from+"/settings.json", configDir+"/settings.json", append(edits, home.Without("hooks", "enabledPlugins", "extraKnownMarketplaces"))...)
	h.Discard(configDir + "/backups") // They are of .claude.json, which can hold a key.
	h.Share(from, configDir, "CLAUDE.md", "rules", "agents", "skills", "output-styles")
	return h.Needs()
}

func (a agent) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	return drive.Open(ctx, l, o, a.play), nil
}

func (a agent) play(ctx context.Context, t *drive.Turn) error {
	path, err := a.Locate(t.Options)
	if err != nil {
		return err
	}
	input, err := userMessage(t.Prompt)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := stream{turn: t, stop: stop}
	c := launch.Command{Path: path, Args: arguments(t.Options), Env: environment(t.Options), Stdin: bytes.NewReader(input)}
	exit, err := drive.Stream(ctx, t, c, drive.Decoding(s.handle))
	if err != nil {
		return err
	}
	return s.verdict(exit)
}

func arguments(o engine.Options) []string {
	args := []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--strict-mcp-config", "--settings", fmt.Sprintf(overrides, !o.ProjectHooks),
	}
	if !o.AskPermission {
		args = append(args, "--permission-mode", "bypassPermissions")
	}
	if o.ReadOnly {
		args = append(args, "--disallowedTools", "Edit,Write,NotebookEdit")
	}
	return slices.Concat(args, drive.Flag("--model", o.Model), drive.Flag("--effort", o.Effort),
		drive.Flag("--agent", o.Agent), drive.Flag("--resume", o.Conversation))
}

func environment(o engine.Options) []string {
	// Without IS_SANDBOX, Claude Code refuses to bypass permissions as root.
	env := []string{"CLAUDE_CONFIG_DIR=" + filepath.Join(o.State, configDir), "IS_SANDBOX=1", "DISABLE_AUTOUPDATER=1"}
	// Its reports and surveys would only be refused.
	env = append(env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return env
}

// userMessage is the prompt as a line of Claude Code's input, the only form that can hold images.
func userMessage(p engine.Prompt) ([]byte, error) {
	type object = map[string]any
	images, err := drive.ReadImages(p.Images)
	if err != nil {
		return nil, err
	}
	var content []object
	for _, image := range images {
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": image.MediaType, "data": image.Base64}})
	}
	content = append(content, object{"type": "text", "text": drive.Plain(p.Text)})
	line, err := json.Marshal(object{"type": "user", "message": object{"role": "user", "content": content}})
	return append(line, '\n'), err
}
