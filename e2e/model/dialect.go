package model

import (
	"fmt"
	"slices"
	"strings"
)

// call is one tool call. It has args, or free-form input.
type call struct {
	name, namespace string
	args            Args
	input           string
}

func (c call) arguments() Args {
	if c.args == nil {
		return Args{}
	}
	return c.args
}

// dialect is how one host names its tools and their arguments.
type dialect struct {
	shell func(line string) call
	write func(path, content string) call
	mcp   func(server, tool string, args Args) call
}

func dialectOf(r Request) dialect {
	switch {
	case r.Protocol == "messages":
		return plain("Bash", "Write", "file_path", "mcp__%s__%s")
	case r.Protocol == "gemini":
		return plain("run_shell_command", "write_file", "file_path", "mcp_%s_%s")
	case r.Protocol == "responses" && !slices.Contains(r.Tools, "webfetch"):
		return codex(slices.Contains(r.Tools, "exec"))
	case slices.Contains(r.Tools, "shell"):
		return plain("shell", "write", "path", "%s_%s") // OpenCode 2
	case slices.Contains(r.Tools, "webfetch") || strings.Contains(r.Body, `"filePath":{`):
		return plain("bash", "write", "filePath", "%s_%s") // OpenCode
	default:
		return plain("bash", "write", "path", "mcp__%s__%s") // Pi
	}
}

func plain(shell, write, pathKey, mcpFormat string) dialect {
	return dialect{
		shell: func(line string) call {
			return call{name: shell, args: Args{"command": line, "description": "Run a command"}}
		},
		write: func(path, content string) call {
			return call{name: write, args: Args{pathKey: path, "content": content}}
		},
		mcp: func(server, tool string, args Args) call {
			return call{name: fmt.Sprintf(mcpFormat, server, tool), args: args}
		},
	}
}

// codexYield is how long Codex is asked to wait for a tool before it hands control back, in milliseconds.
const codexYield = 300_000

// codex calls tools directly, or in code mode from a line of JavaScript.
func codex(codeMode bool) dialect {
	wrap := func(c call) call {
		if !codeMode {
			return c
		}
		name, argument := c.name, any(c.arguments())
		if c.namespace != "" {
			name = c.namespace + "__" + name
		}
		if c.input != "" {
			argument = c.input
		}
		code := fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\ntext(await tools.%s(%s))", codexYield, name, marshal(argument))
		return call{name: "exec", input: code}
	}
	return dialect{
		shell: func(line string) call {
			// A login shell would replace the world's PATH.
			return wrap(call{name: "exec_command", args: Args{"cmd": line, "login": false, "yield_time_ms": codexYield}})
		},
		write: func(path, content string) call {
			lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
			return wrap(call{name: "apply_patch", input: "*** Begin Patch\n*** Add File: " + path + "\n+" + lines + "\n*** End Patch"})
		},
		mcp: func(server, tool string, args Args) call {
			return wrap(call{namespace: "mcp__" + server, name: tool, args: args})
		},
	}
}
