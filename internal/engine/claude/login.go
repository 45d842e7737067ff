package claude

import (
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/launch"
)

// storageVariable names the folder of Claude Code's login and of its refresh lock. Empty means ~/.claude.
// On macOS it decides the login's name in the Keychain.
const storageVariable = "CLAUDE_SECURESTORAGE_CONFIG_DIR"

// loginFolder returns the folder of the user's login, and the value of storageVariable that leads there.
func loginFolder() (folder, value string) {
	variable := storageVariable
	if _, set := os.LookupEnv(variable); !set {
		variable = "CLAUDE_CONFIG_DIR"
	}
	return home.Real(variable, ".claude"), os.Getenv(variable)
}

func loginFile() string {
	folder, _ := loginFolder()
	return folder + "/.credentials.json"
}

// hasLogin reports whether that file holds a subscription login. It may hold only those of MCP servers.
func hasLogin() bool {
	var saved struct{ ClaudeAIOAuth *struct{} }
	home.Peek(loginFile(), &saved)
	return saved.ClaudeAIOAuth != nil
}

// lendLogin lets Claude Code read the user's login where it is. It cannot take its lock there, so it never tries to
// refresh the login, even in a run that has the whole network.
func (a agent) lendLogin(h *home.Home, o engine.Options) {
	inKeychain := runtime.GOOS == "darwin"
	if !inKeychain && !home.Exists(loginFile()) {
		return
	}
	_, value := loginFolder()
	h.Set(storageVariable, value)
	h.Read(loginFile())
	if inKeychain {
		// The Keychain's client opens these itself.
		h.Read(home.Real("", "Library/Keychains"), home.Real("", "Library/Preferences/com.apple.security.plist"))
	}
	h.Quiet(strings.Fields(provider.RefreshHosts)...)
	h.Lend(home.Login{
		File:    loginFile(),
		Env:     []string{"CLAUDE_CONFIG_DIR", storageVariable},
		Refresh: func(ctx context.Context, outside launch.Launcher) error { return a.refresh(ctx, outside, o) },
	}, nil)
}

// refresh asks for the account's usage, which takes no model. Unlike `claude auth status`, that also refreshes a token
// which the server refuses before its time.
func (a agent) refresh(ctx context.Context, outside launch.Launcher, o engine.Options) error {
	path, err := a.Locate(o)
	if err != nil {
		return err
	}
	_, err = drive.Output(ctx, outside, launch.Command{
		Path: path,
		Args: []string{"-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--tools", "", "--", "/usage"},
		Env:  []string{"DISABLE_AUTOUPDATER=1"},
	})
	return err
}
