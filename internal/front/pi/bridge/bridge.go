// Package bridge serves a host's tools to an agent, as an MCP server on loopback.
// It runs no tool of the host's itself: it holds each call open until the host has answered it.
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/internal/util/text"
)

// MaxResult is the size of the longest result, in bytes. A longer one keeps both its ends.
const MaxResult = 64_000

// Tool is one tool that the agent sees.
type Tool struct {
	Name, Description string
	// Schema describes the arguments. Nil means that there are none.
	Schema json.RawMessage
	// Run answers a call at once. When it is nil, calls go to Options.Park.
	Run func(ctx context.Context, arguments json.RawMessage) Result
}

// Result is what the agent is told.
type Result struct {
	Text    string
	IsError bool
}

// Failed returns the result that reports an error.
func Failed(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), IsError: true}
}

// Options configure a bridge.
type Options struct {
	Tools []Tool
	// Park takes a call for the host to answer later, or refuses it. It must not block.
	Park func(*Call) bool
	// Patience is how long a call is held before the agent is told to poll. Zero means 20 s.
	Patience time.Duration
}

// Bridge is a running server. It is safe for concurrent use.
type Bridge struct {
	// Skipped says which tools are not served, and why.
	Skipped []string

	options     Options
	host, token string
	server      *http.Server

	mu    sync.Mutex
	calls map[string]*Call
}

// Start serves on a free port, under a new secret.
func Start(o Options) (*Bridge, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the tool bridge: %w", err)
	}
	o.Patience = cmp.Or(o.Patience, 20*time.Second)
	var secret [32]byte
	_, _ = rand.Read(secret[:]) // it never fails
	b := &Bridge{options: o, host: listener.Addr().String(), token: hex.EncodeToString(secret[:]), calls: map[string]*Call{}}

	server := mcp.NewServer(&mcp.Implementation{Name: "locum-bridge", Version: "1"}, nil)
	for _, t := range append(o.Tools[:len(o.Tools):len(o.Tools)], b.pollTool()) {
		if err := b.add(server, t); err != nil {
			b.Skipped = append(b.Skipped, fmt.Sprintf("%s is left out: %v", text.Name(t.Name), err))
		}
	}
	// With no sessions there are none to count or expire, and an agent that restarts just carries on.
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	b.server = &http.Server{Handler: b.guard(handler), ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = b.server.Serve(listener) }() // it ends with Close
	return b, nil
}

func (b *Bridge) add(server *mcp.Server, t Tool) (err error) {
	schema, err := objectSchema(t.Schema)
	if err != nil {
		return err
	}
	// The SDK panics on a schema that it cannot serve, and these come from other people's extensions.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	tool := &mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: schema, Meta: mcp.Meta{"antigravity/alwaysLoad": true}}
	server.AddTool(tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		r := b.call(ctx, t, req.Params.Arguments)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.Clip(r.Text, MaxResult)}}, IsError: r.IsError}, nil
	})
	return nil
}

// objectSchema adds the root type that MCP requires. All else stays, so that a root of oneOf or $ref is not widened.
func objectSchema(schema json.RawMessage) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if len(schema) > 0 {
		if err := json.Unmarshal(schema, &members); err != nil {
			return nil, fmt.Errorf("its schema is not an object: %w", err)
		}
	}
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	if members["type"] == nil {
		members["type"] = json.RawMessage(`"object"`)
	}
	return members, nil
}

// URL is the server's Streamable HTTP endpoint.
func (b *Bridge) URL() string { return "http://" + b.host + path }

// Headers are what each request must carry.
func (b *Bridge) Headers() map[string]string { return map[string]string{tokenHeader: b.token} }

// Close releases every call and stops the server.
func (b *Bridge) Close() error {
	b.Release()
	return b.server.Close()
}
