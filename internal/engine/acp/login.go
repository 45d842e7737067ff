package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/launch"
)

// absentModel is one that no provider has. The name is of a form that OpenCode lets through for a ChatGPT login.
const absentModel = "gpt-99.0-none"

// lendGeminiLogin links Gemini CLI's login. The host that refreshes it stays open, because Gemini CLI checks its token
// there at every start. That spends nothing, since Google's refresh tokens work many times.
func lendGeminiLogin(h *home.Home, program string) {
	const name = geminiDir + "/oauth_creds.json"
	file := realGeminiDir() + "/oauth_creds.json"
	h.Discard(name)
	h.Discard(name + ".lent") // Earlier versions kept a copy there.
	if !home.Exists(file) || h.Guards() || geminiSignIn(h.Getenv) == geminiVertex {
		return
	}
	refresh := func(ctx context.Context, outside launch.Launcher) error {
		// It signs in before it lists the sessions, of which this folder has none.
		c := launch.Command{Path: program, Args: []string{"--list-sessions"}, Env: []string{"NO_BROWSER=true", "GEMINI_SANDBOX=false"}}
		_, err := drive.Output(ctx, outside, c)
		return err
	}
	h.Lend(home.Login{File: file, Env: []string{"GEMINI_CLI_HOME"}, Refresh: refresh}, func() { h.Link(file, name) })
}

// lendOpenCodeLogin gives OpenCode copies of the user's accounts that can refresh nothing. A link would not do: they hold
// API keys too, and a run with the whole network would spend a refresh token whose successor it cannot save.
// The providers in leftOut are not among them.
func lendOpenCodeLogin(h *home.Home, program string, leftOut []string) {
	const name = "data/opencode/auth.json"
	file := realOpenCodeLogin()
	h.Discard(name + ".lent") // Earlier versions kept a copy there.
	show := func() {
		h.Copy(file, name, home.Without(leftOut...), home.WithoutRefreshTokens)
		saved, err := readSavedCredentials(realOpenCodeDatabase())
		h.Fail(err)
		lendSavedCredentials(h, slices.DeleteFunc(saved, func(c savedCredential) bool { return slices.Contains(leftOut, c.Provider) }))
	}
	expiries := func() home.Expiries { return savedExpiries().Without(leftOut) }
	refreshOne := refreshOpenCode2
	if saved, _ := readSavedCredentials(realOpenCodeDatabase()); len(saved) == 0 {
		expiries = func() home.Expiries { return home.ReadExpiries(file).Without(leftOut) }
		refreshOne = refreshOpenCode
	}
	if len(expiries()) == 0 {
		show()
		return
	}
	refresh := func(ctx context.Context, outside launch.Launcher) error {
		var failures []error
		for _, id := range expiries().Due() {
			failures = append(failures, refreshOne(ctx, outside, program, id))
		}
		return errors.Join(failures...)
	}
	h.Quiet(strings.Fields(provider.RefreshHosts)...)
	h.Lend(home.Login{File: file, Env: []string{"OPENCODE_DB"}, Expiries: expiries, Refresh: refresh}, show)
}

// savedExpiries returns those of the logins in OpenCode 2's database. Lending them is what reports a fault in it.
func savedExpiries() home.Expiries {
	saved, _ := readSavedCredentials(realOpenCodeDatabase())
	expiries := home.Expiries{}
	for _, c := range saved {
		kind, _ := c.Value["type"].(string)
		if expiry, ok := c.Value["expires"].(float64); ok && home.IsSpendable(c.Provider, kind) {
			expiries[c.Provider] = int64(expiry)
		}
	}
	return expiries
}

// refreshOpenCode2 has OpenCode 2 list its models, with none of the user's settings. For that it refreshes its logins.
func refreshOpenCode2(ctx context.Context, outside launch.Launcher, program, _ string) error {
	_, err := drive.Output(ctx, outside, launch.Command{Path: program, Args: []string{"models", "--standalone"}, Env: withoutSettings(outside)})
	return err
}

// withoutSettings returns the variables that keep OpenCode from the plugins, servers and instructions of the user's.
func withoutSettings(outside launch.Launcher) []string {
	return []string{
		"XDG_CONFIG_HOME=" + filepath.Join(outside.Dir(), "config"),
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1",
	}
}

// refreshOpenCode asks a provider for a model that does not exist, because OpenCode 1 refreshes a login only on its way
// to a request. It starts with none of the user's settings, no tools, and a database that is thrown away.
func refreshOpenCode(ctx context.Context, outside launch.Launcher, program, id string) error {
	if err := skipPluginKit(outside.Dir()); err != nil {
		return fmt.Errorf("make OpenCode's settings: %w", err)
	}
	settings, err := json.Marshal(home.Object{
		"provider":   home.Object{id: home.Object{"models": home.Object{absentModel: home.Object{}}}},
		"permission": "deny", "snapshot": false, "share": "disabled",
	})
	if err != nil {
		return fmt.Errorf("make OpenCode's settings: %w", err)
	}
	// The request is meant to fail, so the exit code says nothing.
	_, err = launch.Run(ctx, outside, launch.Command{
		Path: program,
		Args: []string{"run", "--pure", "--title", "none", "--model=" + id + "/" + absentModel, "."},
		Env:  append(withoutSettings(outside), "OPENCODE_CONFIG_CONTENT="+string(settings), "OPENCODE_DB=:memory:"),
	})
	return err
}
