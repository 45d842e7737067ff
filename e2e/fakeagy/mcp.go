package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// server is a connected MCP server. Its tools are listed once, at start-up.
type server struct {
	name    string
	session *mcp.ClientSession
	tools   []*mcp.Tool
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// connect starts every server that HOME or a workspace names. The SDK's client opens with server/discover, as agy's does.
func (a *agent) connect() {
	paths := []string{filepath.Join(os.Getenv("HOME"), ".gemini", "config", "mcp_config.json")}
	for _, dir := range a.dirs {
		paths = append(paths, filepath.Join(dir, ".agents", "mcp_config.json"))
	}
	ctx := context.Background()
	for _, path := range paths {
		var config struct {
			MCPServers map[string]struct {
				Command, ServerURL, URL string
				Args                    []string
				Headers                 headers
			}
		}
		readJSON(path, &config)
		for name, c := range config.MCPServers {
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: cmp.Or(c.ServerURL, c.URL), HTTPClient: &http.Client{Transport: c.Headers}}
			if c.Command != "" {
				transport = &mcp.CommandTransport{Command: exec.CommandContext(ctx, c.Command, c.Args...)}
			}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "antigravity-client", Version: "1.5.13"}, nil).Connect(ctx, transport, nil)
			if err != nil {
				warn(fmt.Sprintf("MCP server %s: %v", name, err))
				continue
			}
			list, err := session.ListTools(ctx, nil)
			must(err)
			a.servers = append(a.servers, server{name, session, list.Tools})
		}
	}
}

func (a *agent) mcpTools() (tools []*mcp.Tool) {
	for _, s := range a.servers {
		tools = append(tools, s.tools...)
	}
	return tools
}

// callMCP polls a call that is still running, as its result tells a model to.
func (a *agent) callMCP(name, arguments string, poll bool) string {
	for _, s := range a.servers {
		for _, t := range s.tools {
			if t.Name != name {
				continue
			}
			raw := json.RawMessage(cmp.Or(arguments, "{}"))
			parameters := object{"ServerName": s.name, "ToolName": name, "Arguments": raw}
			out := a.tool("call_mcp_tool", "mcp", s.name+"/"+name, parameters, func() (string, error) { return s.call(name, raw) })
			if m := regexp.MustCompile(`^STILL RUNNING.* (\w+) with (\{.*\})`).FindStringSubmatch(out); m != nil && poll {
				return a.callMCP(m[1], m[2], poll)
			}
			return out
		}
	}
	return "ERROR: no MCP tool " + name
}

func (s server) call(name string, arguments json.RawMessage) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 180*time.Second)
	defer cancel()
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, content := range result.Content {
		if t, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, t.Text)
		}
	}
	if result.IsError {
		return "", fmt.Errorf("%s", strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}
