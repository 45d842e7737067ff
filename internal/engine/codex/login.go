package codex

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/util/launch"
)

const (
	refreshVariable = "CODEX_REFRESH_TOKEN_URL_OVERRIDE"
	// nowhere has a port on which nothing can listen. An error that names its path counts as a stale login.
	nowhere = "http://127.0.0.1:0/oauth/token"

	// refreshRequests ask Codex's app server about the account. It refreshes a stale or refused login, and saves that,
	// before it answers refreshID. Forcing a refresh would make its other requests fail and start one more, which its
	// exit could cut short.
	refreshRequests = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"locum","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"account/read","params":{"refreshToken":false}}
`
	refreshID = 2
)

// lendLogin gives Codex the user's auth.json, which holds a login, an API key or both.
// Its refreshes lead nowhere, even in a run that has the whole network.
func (a agent) lendLogin(h *home.Home, o engine.Options, from string) {
	const name = codexHome + "/auth.json"
	file := from + "/auth.json"
	h.Set(refreshVariable, nowhere)
	h.Discard(name + ".lent") // Earlier versions kept a copy there.
	saved := readAccount(from)
	// A file that shows no credential at all may be a login that Codex is just rewriting.
	undecided := saved.auth.Tokens == nil && saved.auth.Key == "" && saved.usesOpenAIAuth() && home.Exists(file)
	if !undecided && (saved.auth.Tokens == nil || !saved.mayUseLogin()) {
		h.Copy(file, name, home.Without("tokens"))
		return
	}
	show := func() { h.Link(file, name) }
	if saved.auth.Key != "" || saved.auth.Bedrock.Key != "" {
		// Only a copy can have a placeholder for the key.
		show = func() { h.Copy(file, name) }
	}
	h.Lend(home.Login{
		File:    file,
		Env:     []string{"CODEX_HOME", "CODEX_CA_CERTIFICATE", refreshVariable},
		Refresh: func(ctx context.Context, outside launch.Launcher) error { return a.refresh(ctx, outside, o) },
	}, show)
}

// refresh keeps the app server's input open until it has answered, because it exits when its input ends.
func (a agent) refresh(ctx context.Context, outside launch.Launcher, o engine.Options) error {
	path, err := a.Locate(o)
	if err != nil {
		return err
	}
	input, requests, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("make a pipe: %w", err)
	}
	defer input.Close()
	defer requests.Close()
	if _, err := io.WriteString(requests, refreshRequests); err != nil {
		return fmt.Errorf("write to Codex: %w", err)
	}

	answered := false
	handle := drive.Decoding(func(message struct{ ID int }) {
		if message.ID == refreshID {
			answered = true
			requests.Close()
		}
	})
	output := lines.Writer{Handle: func(l lines.Line) { handle(l.Data) }}
	args := []string{"--disable", "plugins", "--disable", "apps", "app-server"}
	if _, err := launch.Run(ctx, outside, launch.Command{Path: path, Args: args, Stdin: input, Stdout: &output}); err != nil {
		return err
	}
	if !answered {
		return errors.New("`codex app-server` ended without an answer")
	}
	return nil
}
