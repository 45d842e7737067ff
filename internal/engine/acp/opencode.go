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
	"strconv"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

const loopback = "127.0.0.1"

// The paths in Options.State.
const (
	openCodeConfig = "config/opencode"
	openCodeExtra  = "config/extra.json"
	// openCodeContent holds the user's OPENCODE_CONFIG_CONTENT, with the base URLs that were moved. It outranks the files.
	openCodeContent = "config/content.json"
)

// openCodeLeftOut are the settings that start other programs, in the words of both versions, and those of its own server.
var openCodeLeftOut = []string{"mcp", "plugin", "plugins", "server"}

// OpenCode returns the engine for OpenCode 1 and 2, which take the same command line.
func OpenCode() engine.Engine {
	return &agent{
		name:     "opencode",
		program:  "opencode",
		install:  "install it with `npm install -g @opencode/cli`",
		failures: fault.Agent{Name: "OpenCode", SignIn: "run `opencode auth login`, or set your provider's API key"},
		choices:  drive.Choices{AnyEffort: true, Agents: true},
		sameDir:  true, // It loads a session anywhere, and then works in the directory where that began.
		seed:     seedOpenCode,
		start:    startOpenCode,
		before:   importSavedCredentials,
		erase:    eraseSavedCredentials,
	}
}

func seedOpenCode(h *home.Home, o engine.Options, program string) {
	h.Pass(drive.ProviderEnv()...)
	h.Pass("OPENCODE_DISABLE_*", "OPENCODE_EXPERIMENTAL*")
	saved, err := readSavedCredentials(realOpenCodeDatabase())
	if err != nil {
		h.Fail(fmt.Errorf("read the credentials in %s: %w; see whether `opencode auth list` works", realOpenCodeDatabase(), err))
	}
	moves, leftOut := sealOpenCode(h, o, saved)
	h.Copy(home.Real("XDG_STATE_HOME", ".local/state")+"/opencode/model.json", "state/opencode/model.json")

	passNamed := h.PassNamed(variableReference)
	leaveOut := withoutProviders(leftOut)
	copyConfig := func(from, name string) {
		dir := filepath.Dir(from)
		h.Copy(from, name, home.Without(openCodeLeftOut...), leaveOut, concealReferred(h, dir), passNamed, lendFiles(h, dir))
	}
	config := realOpenCodeConfig()
	for _, name := range openCodeFiles {
		copyConfig(config+"/"+name, openCodeConfig+"/"+name)
	}
	if os.Getenv("OPENCODE_CONFIG") != "" {
		copyConfig(home.Real("OPENCODE_CONFIG", ""), openCodeExtra)
	}
	const variable = "OPENCODE_CONFIG_CONTENT"
	h.Make(variable, openCodeContent, os.Getenv(variable), append(moves, leaveOut, concealReferred(h, ""), passNamed)...)
	h.Share(config, openCodeConfig, "AGENTS.md", "agent", "agents", "skill", "skills")
	lendOpenCodeLogin(h, program, leftOut)
}

var (
	// fileReference matches a {file:PATH} that starts at the root or the home folder, and relativeReference the start of any other.
	fileReference     = text.Pattern(`\{file:~?/[^{}]+\}`)
	relativeReference = text.Pattern(`\{file:[^/~{}]`)
)

const referenceStart = "{file:"

// anchorFiles keeps each relative {file:PATH} in content pointing into dir.
func anchorFiles(dir, content string) string {
	return relativeReference().ReplaceAllStringFunc(content, func(match string) string {
		return referenceStart + dir + "/" + match[len(referenceStart):]
	})
}

// referredFile returns the path in a match of fileReference.
func referredFile(reference string) string {
	path := reference[len(referenceStart) : len(reference)-1]
	if inHome, ok := strings.CutPrefix(path, "~"); ok {
		return home.Real("", inHome)
	}
	return path
}

// jsonString matches a string with its quotes.
var jsonString = text.Pattern(`"(?:[^"\\]|\\.)*"`)

// concealReferred is the edit that writes a placeholder into each setting whose variables and files make up a withheld key.
// OpenCode then needs none of those. The settings must have lost their comments, and dir is as for expand.
func concealReferred(h *home.Home, dir string) home.Edit {
	return func(content string) (string, error) {
		return jsonString().ReplaceAllStringFunc(content, func(quoted string) string {
			var setting string
			if !strings.Contains(quoted, "{") || json.Unmarshal([]byte(quoted), &setting) != nil {
				return quoted
			}
			value := expand(setting, dir)
			concealed := h.Conceal(value)
			if concealed == value {
				return quoted
			}
			requoted, _ := json.Marshal(concealed) // A string can always be encoded.
			return string(requoted)
		}), nil
	}
}

// lendFiles is the edit that lets OpenCode read each {file:PATH} that the user's settings in dir name.
func lendFiles(h *home.Home, dir string) home.Edit {
	return func(content string) (string, error) {
		content = anchorFiles(dir, content)
		for _, reference := range fileReference().FindAllString(content, -1) {
			h.Read(referredFile(reference))
		}
		return content, nil
	}
}

func startOpenCode(t *drive.Turn) (launch.Command, meter, error) {
	state := t.Options.State
	overrides, err := openCodeOverrides(t.Options, t.Launcher.Dir())
	if err != nil {
		return launch.Command{}, nil, fmt.Errorf("read OPENCODE_CONFIG_CONTENT: %w", err)
	}
	if err := skipPluginKit(state); err != nil {
		return launch.Command{}, nil, err
	}
	port, err := chooseOpenCodePort(state)
	if err != nil {
		return launch.Command{}, nil, fmt.Errorf("choose a port for OpenCode: %w", err)
	}
	// Without a password, the server would answer anyone.
	password := rand.Text()
	c := launch.Command{
		Args:   []string{"acp"},
		Serves: []int{port},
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
	return c, openCodeMeter(net.JoinHostPort(loopback, strconv.Itoa(port)), password), nil
}

// chooseOpenCodePort gives a free port to the HTTP server that OpenCode 1 runs beside ACP.
// It goes into a settings file that only version 1 reads, because version 2 refuses the flags for it.
func chooseOpenCodePort(state string) (int, error) {
	const file = openCodeConfig + "/config.json"
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port

	settings, err := readOpenCodeSettings(state, file)
	if err != nil {
		return 0, err
	}
	settings["server"] = fmt.Appendf(nil, `{"hostname":%q,"port":%d}`, loopback, port)
	data, err := json.Marshal(settings)
	if err != nil {
		return 0, err
	}
	return port, home.WriteFile(state, file, data)
}

// readOpenCodeSettings returns the top-level settings in a private file, which need not exist.
// Their values stay as they are written, since the order of permission rules matters.
func readOpenCodeSettings(state, file string) (map[string]json.RawMessage, error) {
	data, err := home.ReadFile(state, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	content, err := home.Without(openCodeLeftOut...)(string(data))
	if err != nil {
		return nil, err
	}
	var settings map[string]json.RawMessage
	if err := json.Unmarshal([]byte(content), &settings); err != nil {
		return nil, err
	}
	if settings == nil {
		return nil, errors.New("the settings are not an object")
	}
	return settings, nil
}

// openCodeOverrides adds to the settings in the user's environment.
func openCodeOverrides(o engine.Options, dir string) (string, error) {
	theirs, err := readOpenCodeSettings(o.State, openCodeContent)
	if err != nil {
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
	delete(all, "snapshots")
	all["snapshot"] = false
	all["share"] = "disabled"
	all["instructions"] = instructions
	if o.ReadOnly && all["permission"] == nil {
		// Version 2 has no variable for this.
		all["permission"] = map[string]string{"edit": "deny"}
	}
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
