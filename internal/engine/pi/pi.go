// Package pi drives the Pi coding agent in its JSON mode.
package pi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

// The folders in Options.State.
const agentDir, sessionDir = "pi", "pi/sessions"

var failures = fault.Agent{Name: "Pi", SignIn: "start `pi` and use /login, or set your provider's API key"}

// New returns the engine.
func New() engine.Engine { return agent{} }

type agent struct{}

func (agent) Name() string { return "pi" }

func (agent) Locate(o engine.Options) (string, error) {
	return drive.Locate(o, "pi", "install it with `npm install -g @earendil-works/pi-coding-agent`")
}

func (a agent) CheckOptions(o engine.Options) error {
	choices := drive.Choices{Efforts: []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}}
	return choices.Check(a.Name(), o)
}

func (a agent) Prepare(o engine.Options) (engine.Needs, error) {
	if err := a.CheckOptions(o); err != nil {
		return engine.Needs{}, err
	}
	from := home.Real("PI_CODING_AGENT_DIR", ".pi/agent")
	h := home.For(o)
	h.Pass(drive.ProviderEnv()...)
	h.Pass("ANTHROPIC_OAUTH_TOKEN", "PI_OFFLINE", "PI_PACKAGE_DIR", "PI_CACHE_RETENTION", "PI_TELEMETRY")
	changes := seal(h, o, from)
	a.lendLogin(h, o, from, changes)
	if edits := changes.edits[modelsFile]; len(edits) == 0 {
		h.Copy(from+"/"+modelsFile, agentDir+"/"+modelsFile, h.PassNamed(home.Dollar))
	} else {
		h.CopyOrMake(from+"/"+modelsFile, agentDir+"/"+modelsFile, append(edits, h.PassNamed(home.Dollar))...)
	}
	h.Copy(from+"/models-store.json", agentDir+"/models-store.json")
	// Pi would install the listed packages again, even though it is told not to load them.
	h.Copy(from+"/settings.json", agentDir+"/settings.json", home.Without("packages", "extensions"))
	h.Share(from, agentDir, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "SYSTEM.md", "APPEND_SYSTEM.md", "skills", "bin")
	return h.Needs()
}

func (a agent) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	return drive.Open(ctx, l, o, a.play), nil
}

// command starts Pi with its private folder, and without the extensions and servers that could call locum again.
func (a agent) command(o engine.Options, args ...string) (launch.Command, error) {
	path, err := a.Locate(o)
	return launch.Command{
		Path: path,
		Args: append([]string{"--no-approve", "--no-extensions", "--no-mcp"}, args...),
		Env:  []string{"PI_CODING_AGENT_DIR=" + filepath.Join(o.State, agentDir), "PI_SKIP_VERSION_CHECK=1"},
	}, err
}

func (a agent) play(ctx context.Context, t *drive.Turn) error {
	o := t.Options
	if _, err := drive.ReadImages(t.Prompt.Images); err != nil {
		return err
	}
	args := slices.Concat([]string{"--mode", "json", "--session-dir", filepath.Join(o.State, sessionDir)},
		drive.Flag("--model", o.Model), drive.Flag("--thinking", o.Effort))
	if o.ReadOnly {
		args = append(args, "--exclude-tools", "edit,write")
	}
	if o.ProjectHooks {
		args = append(args, projectExtensions(t.Launcher.Dir())...)
	}
	if file := sessionFile(o); file != "" {
		if err := moveSession(o.State, file, t.Launcher.Dir()); err != nil {
			return fmt.Errorf("resume Pi's session: %w", err)
		}
		args = append(args, "--session", filepath.Join(o.State, file))
	}
	for _, image := range t.Prompt.Images {
		args = append(args, "@"+image)
	}
	c, err := a.command(o, args...)
	if err != nil {
		return err
	}
	c.Stdin = strings.NewReader(drive.Plain(t.Prompt.Text))
	s := stream{turn: t}
	exit, err := drive.Stream(ctx, t, c, drive.Decoding(s.handle))
	if err != nil {
		return err
	}
	warnOfFallback(t)
	return s.verdict(exit)
}

// projectExtensions returns the flags that load the extensions of the project in dir, but for locum's own.
func projectExtensions(dir string) []string {
	folder := filepath.Join(dir, ".pi/extensions")
	entries, _ := os.ReadDir(folder) // A folder that has gone holds nothing to load.
	var args []string
	for _, entry := range entries {
		name := entry.Name()
		loadable := entry.IsDir() || strings.HasSuffix(name, ".ts") || strings.HasSuffix(name, ".js")
		if loadable && name != "locum" && name != "node_modules" {
			args = append(args, "--extension", filepath.Join(folder, name))
		}
	}
	return args
}

// warnOfFallback says so when Pi quietly replaced its default provider, as it does one that an extension supplies.
func warnOfFallback(t *drive.Turn) {
	var settings struct{ DefaultProvider string }
	data, _ := home.ReadFile(t.Options.State, agentDir+"/settings.json")
	if json.Unmarshal(data, &settings) != nil || settings.DefaultProvider == "" || t.Options.Model != "" || t.Model == "" {
		return
	}
	if !strings.HasPrefix(t.Model, settings.DefaultProvider+"/") {
		t.Warn(fmt.Sprintf("Pi used %s, not your default provider %s, which may need an extension or a login; choose with --model",
			t.Model, settings.DefaultProvider))
	}
}

// sessionFile returns the file of the conversation to resume, or "" when Pi never saved it.
func sessionFile(o engine.Options) string {
	files, _ := fs.Glob(os.DirFS(o.State), sessionDir+"/*.jsonl")
	for _, file := range files {
		if o.Conversation != "" && strings.HasSuffix(file, "_"+o.Conversation+".jsonl") {
			return file
		}
	}
	return ""
}

// moveSession makes dir the session's directory: Pi resumes in the one that the file's first line names.
func moveSession(state, file, dir string) error {
	data, err := home.ReadFile(state, file)
	if err != nil {
		return err
	}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var header map[string]any
	if err := json.Unmarshal(first, &header); err != nil || header == nil || header["cwd"] == dir {
		return err
	}
	header["cwd"] = dir
	if first, err = json.Marshal(header); err != nil {
		return err
	}
	return home.WriteFile(state, file, slices.Concat(first, []byte("\n"), rest))
}
