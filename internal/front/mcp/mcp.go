// Package mcp serves locum's tools to any MCP host.
package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/internal/front/tools"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/text"
)

// NewServer returns a server for a host that works in dir.
func NewServer(set tools.Set, dir, version string) *sdk.Server {
	identity := &sdk.Implementation{Name: "locum", Version: version}
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}
	// A delegate that loads the user's servers finds this one working, and empty.
	if confine.Inside() {
		return sdk.NewServer(identity, &sdk.ServerOptions{Capabilities: capabilities, Instructions: "You are a locum delegate, and cannot delegate further."})
	}
	server := sdk.NewServer(identity, &sdk.ServerOptions{Capabilities: capabilities, Instructions: tools.Instructions})
	for _, t := range set.All(dir) {
		server.AddTool(&sdk.Tool{
			Name: t.Name, Description: t.Description, InputSchema: t.Schema,
			Annotations: &sdk.ToolAnnotations{
				ReadOnlyHint: t.ReadOnly, DestructiveHint: &t.Destructive, IdempotentHint: t.Idempotent, OpenWorldHint: &t.OpenWorld,
			},
		}, handler(t, dir))
	}
	return server
}

func handler(t tools.Tool, dir string) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		call := tools.Call{Dir: dir, Args: req.Params.Arguments, Ask: asker(req)}
		if token := req.Params.GetProgressToken(); token != nil {
			var count float64
			call.Progress = func(message string) {
				count++
				// A host that has gone will not miss it.
				_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
			}
		}
		result, err := t.Call(ctx, call)
		if unanswered, ok := errors.AsType[*unansweredError](err); ok {
			return unanswered.result(), nil
		}
		if err != nil {
			message := text.Clip(text.Inert(err.Error()), 4000)
			result = tools.Result{Text: message, Data: map[string]string{"error": message}, IsError: true}
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, StructuredContent: result.Data, IsError: result.IsError}, nil
	}
}
