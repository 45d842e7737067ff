package model

import (
	"strings"
)

// Script decides the model's next reply. It may be called concurrently, and again when a host retries.
type Script func(Request) Reply

// Steps gives the replies in order, one more for each tool result since the latest prompt. The last one repeats.
func Steps(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(len(r.Results), len(replies)-1)] }
}

// Request is the conversation so far, whichever protocol brought it.
type Request struct {
	// Protocol is "chat", "messages", "responses" or "gemini".
	Protocol string
	Model    string
	// System holds the instructions, and the context that the host adds in the user's name.
	System string
	// Prompts are the user's texts, and Answers the model's, oldest first.
	Prompts, Answers []string
	// Results are the tool results since the latest prompt.
	Results []string
	// Tools are the names of the tools on offer.
	Tools []string
	// Images are the media types of the images in the conversation.
	Images []string
	// Key is the credential that the host sent.
	Key string
	// Body is the request as it arrived.
	Body string
}

// Prompt is the latest of the user's texts.
func (r Request) Prompt() string { return last(r.Prompts) }

// Result is the latest tool result since that text.
func (r Request) Result() string { return last(r.Results) }

func last(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[len(texts)-1]
}

// injected are the openings of texts that hosts send in the user's name.
var injected = []string{
	"<system-reminder>", "<environment_context>", "<session_context>", "<turn_aborted>", "# AGENTS.md instructions",
	"<image ", "</image>", "[Image: ", "Attached image(s) from tool result",
}

// add files one text under its speaker.
func (r *Request) add(role, text string) {
	for _, opening := range injected {
		if role == "user" && strings.HasPrefix(strings.TrimSpace(text), opening) {
			role = "system"
		}
	}
	switch {
	case text == "":
	case role == "user":
		r.Prompts, r.Results = append(r.Prompts, text), nil
	case role == "assistant" || role == "model":
		r.Answers = append(r.Answers, text)
	default:
		r.System += text + "\n"
	}
}

// Args are a tool's arguments.
type Args = map[string]any

// Reply is what the model does next.
type Reply struct {
	text string
	// call picks the tool call that has the wanted effect in a host.
	call    func(dialect) call
	status  int
	release <-chan struct{}
}

// Say ends the turn with text.
func Say(text string) Reply { return Reply{text: text} }

// Shell runs a line with the host's shell tool.
func Shell(line string) Reply {
	return Reply{call: func(d dialect) call { return d.shell(line) }}
}

// Write creates a file with the host's own tool for that. Some hosts refuse to replace a file that the model has
// not read, and Codex ends every file with a newline; Shell has neither limit.
func Write(path, content string) Reply {
	return Reply{call: func(d dialect) call { return d.write(path, content) }}
}

// Call calls the tool with exactly this name, whether or not it is on offer.
func Call(name string, args Args) Reply {
	return Reply{call: func(dialect) call { return call{name: name, args: args} }}
}

// MCP calls a tool of an MCP server, by the name that the host gives it.
func MCP(server, tool string, args Args) Reply {
	return Reply{call: func(d dialect) call { return d.mcp(server, tool, args) }}
}

// Fail answers with an HTTP error, which asks not to be retried. Some hosts retry a 429 or 5xx for minutes anyway.
func Fail(status int, message string) Reply { return Reply{status: status, text: message} }

// Hang never answers.
func Hang() Reply { return Reply{}.After(make(chan struct{})) }

// After holds the reply back until release is closed.
func (r Reply) After(release <-chan struct{}) Reply {
	r.release = release
	return r
}

// Saying adds text before a tool call.
func (r Reply) Saying(text string) Reply {
	r.text = text
	return r
}
