// Package agy drives Google's Antigravity CLI through its headless stream-json mode.
package agy

import (
	"context"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/util/launch"
)

// Name is the engine's name, and that of its executable.
const Name = "agy"

// Config holds what is particular to agy.
type Config struct {
	// Auth is the user's sign-in choice: one of AuthChoices, or empty when none was made.
	Auth string
	// Allow and Deny are permission rules, such as "command(*)", added to the user's own.
	// A deny rule holds even when approvals are skipped.
	Allow, Deny []string
	// MCP holds the servers that agy connects to, by name.
	MCP map[string]MCPServer
}

// MCPServer is a Streamable HTTP server, in the form of agy's configuration.
type MCPServer struct {
	URL     string            `json:"serverUrl"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Engine is the engine for agy. It holds no state, so it is safe for concurrent use.
type Engine struct{ config Config }

var _ interface {
	engine.Engine
	engine.Selector
	engine.ModelLister
	engine.AgentLister
	engine.QuotaReporter
} = (*Engine)(nil)

// New returns the engine.
func New(c Config) *Engine { return &Engine{c} }

// Name returns "agy".
func (*Engine) Name() string { return Name }

// Locate finds the executable.
func (*Engine) Locate(o engine.Options) (string, error) {
	return drive.Locate(o, Name, "get the Antigravity CLI from https://antigravity.google")
}

// Open returns a session. Its process starts with the first turn.
func (e *Engine) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	c, err := e.streamCommand(l.Dir(), o)
	if err != nil {
		return nil, err
	}
	if err := checkValue("conversation id", o.Conversation); err != nil {
		return nil, err
	}
	return &session{ctx: ctx, launcher: l, command: c, options: o, quotaCache: e.cachePath(o, quotaFile), conversation: o.Conversation}, nil
}
