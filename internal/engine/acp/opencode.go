package acp

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

// The paths in Options.State.
const (
	openCodeConfig = "config/opencode"
	openCodeExtra  = "config/extra.json"
	// openCodeContent holds the user's OPENCODE_CONFIG_CONTENT, with the base URLs that were moved. It outranks the files.
	openCodeContent = "config/content.json"
)

// OpenCode returns the engine for OpenCode.
func OpenCode() engine.Engine {
	return &agent{
		name:     "opencode",
		program:  "opencode",
		install:  "install it with `npm install -g opencode-ai`",
		failures: fault.Agent{Name: "OpenCode", SignIn: "run `opencode auth login`, or set your provider's API key"},
		choices:  drive.Choices{AnyEffort: true, Agents: true},
		sameDir:  true, // It loads a session anywhere, and then works in the directory where that began.
		seed:     seedOpenCode,
		start:    startOpenCode,
	}
}

func seedOpenCode(h *home.Home) {
	h.Pass(drive.ProviderEnv()...)
	h.Pass("OPENCODE_DISABLE_*", "OPENCODE_EXPERIMENTAL*")
	moves := sealOpenCode(h)
	h.Login(realOpenCodeLogin(), "data/opencode/auth.json")
	h.Copy(home.Real("XDG_STATE_HOME", ".local/state")+"/opencode/model.json", "state/opencode/model.json")

	passNamed := h.PassNamed(`\{env:(\w+)\}`)
	copyConfig := func(from, name string) {
		h.Copy(from, name, home.Without("mcp", "plugin"), passNamed, anchorFiles(filepath.Dir(from)), readFiles(h))
	}
	config := realOpenCodeConfig()
	for _, name := range openCodeFiles {
		copyConfig(config+"/"+name, openCodeConfig+"/"+name)
	}
	if os.Getenv("OPENCODE_CONFIG") != "" {
		copyConfig(home.Real("OPENCODE_CONFIG", ""), openCodeExtra)
	}
	const variable = "OPENCODE_CONFIG_CONTENT"
	h.Make(variable, openCodeContent, os.Getenv(variable), append(moves, passNamed)...)
	h.Share(config, openCodeConfig, "AGENTS.md", "agent", "agents", "skill", "skills")
}

// anchorFiles is the edit that keeps each relative {file:NAME} pointing into dir.
func anchorFiles(dir string) home.Edit {
	const opening = "{file:"
	return func(content string) (string, error) {
		return regexp.MustCompile(`\{file:[^/~{}]`).ReplaceAllStringFunc(content, func(match string) string {
			return opening + dir + "/" + match[len(opening):]
		}), nil
	}
}

// readFiles is an edit that changes nothing. It lets OpenCode read each {file:NAME} that the user's settings name.
func readFiles(h *home.Home) home.Edit {
	return func(content string) (string, error) {
		for _, match := range regexp.MustCompile(`\{file:(~?)(/[^{}]+)\}`).FindAllStringSubmatch(content, -1) {
			path := match[2]
			if match[1] != "" {
				path = home.Real("", path)
			}
			h.Read(path)
		}
		return content, nil
	}
}

func startOpenCode(t *drive.Turn) (launch.Command, meter, error) {
	state := t.Options.State
	overrides, err := openCodeOverrides(state, t.Launcher.Dir())
	if err != nil {
		return launch.Command{}, nil, fmt.Errorf("read OPENCODE_CONFIG_CONTENT: %w", err)
	}
	if err := skipPluginKit(state); err != nil {
		return launch.Command{}, nil, err
	}
	// OpenCode also serves HTTP, to anyone unless there is a password.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return launch.Command{}, nil, err
	}
	address, password := listener.Addr().(*net.TCPAddr), rand.Text()
	listener.Close()
	c := launch.Command{
		Args:   []string{"acp", "--hostname", address.IP.String(), "--port", strconv.Itoa(address.Port)},
		Serves: []int{address.Port},
		Env: []string{
			"XDG_CONFIG_HOME=" + filepath.Join(state, "config"),
			"XDG_DATA_HOME=" + filepath.Join(state, "data"),
			"XDG_STATE_HOME=" + filepath.Join(state, "state"),
			"OPENCODE_CONFIG=" + filepath.Join(state, openCodeExtra),
			"OPENCODE_CONFIG_CONTENT=" + overrides,
			"OPENCODE_SERVER_PASSWORD=" + password,
			"OPENCODE_DISABLE_AUTOUPDATE=1",
			// It would start the project's servers, and install packages into .opencode, and so into the patch.
			"OPENCODE_DISABLE_PROJECT_CONFIG=1",
		},
	}
	if t.Options.ReadOnly {
		c.Env = append(c.Env, `OPENCODE_PERMISSION={"edit":"deny"}`)
	}
	return c, openCodeMeter(address.String(), password), nil
}

// openCodeOverrides adds to the settings in the user's environment.
func openCodeOverrides(state, dir string) (string, error) {
	prepared, err := home.ReadFile(state, openCodeContent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	content, err := home.Without("mcp", "plugin")(string(prepared))
	if err != nil {
		return "", err
	}
	var theirs map[string]json.RawMessage
	if err := json.Unmarshal([]byte(content), &theirs); err != nil {
		return "", err
	}
	// Without the project's config it reads no AGENTS.md either, so they are named.
	var instructions []string
	_ = json.Unmarshal(theirs["instructions"], &instructions) // There may be none.
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		instructions = append(instructions, filepath.Join(dir, "AGENTS.md"))
	}
	all := map[string]any{}
	for key, value := range theirs {
		all[key] = value
	}
	// Snapshots are for its undo command, and each hashes the whole workspace.
	all["snapshot"], all["share"], all["instructions"] = false, "disabled", instructions
	data, err := json.Marshal(all)
	return string(data), err
}

// skipPluginKit keeps OpenCode from downloading its library for plugins into each new private folder.
func skipPluginKit(state string) error {
	const lock = `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`
	return errors.Join(
		home.WriteFile(state, openCodeConfig+"/node_modules/.keep", nil),
		home.WriteFile(state, openCodeConfig+"/package-lock.json", []byte(lock)))
}
