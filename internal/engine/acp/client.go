package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/record"
)

// client is locum's side of one turn.
type client struct {
	agent *agent
	meter meter
	conn  *sdk.Connection
	// refusal is the agent's last error, and loadFailed says that it did not load the conversation.
	// They are read once the process and the talk have ended.
	refusal    *sdk.RequestError
	loadFailed bool

	// mu guards the turn's outcome and all that follows.
	mu   sync.Mutex
	turn *drive.Turn
	// prompted is true while the prompt is out. Updates before that replay an earlier turn.
	prompted bool
	message  sdk.MessageId
	// unnamed holds the kinds of the calls whose command or file is not known yet.
	unnamed map[sdk.ToolCallId]sdk.ToolKind
}

func (c *client) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) update(u sdk.SessionUpdate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch t := c.turn; {
	case !c.prompted:
	case u.AgentMessageChunk != nil:
		if id := u.AgentMessageChunk.MessageId; id != nil && *id != c.message {
			c.message = *id
			t.EndMessage()
		}
		t.Say(textOf(u.AgentMessageChunk.Content))
	case u.AgentThoughtChunk != nil:
		kind, thought := record.Thinking, textOf(u.AgentThoughtChunk.Content)
		if strings.HasPrefix(thought, "[Retry ") { // That is how Gemini CLI reports one.
			kind = record.Notice
		}
		t.Emit(kind, thought)
	case u.ToolCall != nil:
		c.startCall(u.ToolCall)
	case u.ToolCallUpdate != nil:
		c.updateCall(u.ToolCallUpdate)
	}
}

// toolCall is what an agent has said so far of one call.
type toolCall struct {
	id        sdk.ToolCallId
	kind      sdk.ToolKind
	command   string
	locations []sdk.ToolCallLocation
}

// commandIn returns the shell line in a tool's input, or "".
func commandIn(input json.RawMessage) string {
	var fields struct{ Command string }
	// An input of any other shape has no command.
	_ = json.Unmarshal(input, &fields)
	return fields.Command
}

func (c *client) startCall(start *sdk.SessionUpdateToolCall) {
	call := toolCall{id: start.ToolCallId, kind: start.Kind, command: commandIn(start.RawInput), locations: start.Locations}
	// Gemini CLI sends no input, and has the command as the title.
	if start.Kind == sdk.ToolKindExecute && start.RawInput == nil {
		call.command = start.Title
	}
	if !c.reportTarget(call) {
		c.unnamed[call.id] = call.kind
		c.turn.Call(call.name(), "")
	}
}

// updateCall reports a call again when its command or its files become known.
func (c *client) updateCall(update *sdk.SessionToolCallUpdate) {
	kind, waiting := c.unnamed[update.ToolCallId]
	if !waiting {
		return
	}
	locations, _ := update.Locations.Value()
	input, _ := update.RawInput.Value()
	if c.reportTarget(toolCall{id: update.ToolCallId, kind: kind, command: commandIn(input), locations: locations}) {
		delete(c.unnamed, update.ToolCallId)
	}
}

// name is the tool's kind, because a title can hold a secret.
func (call toolCall) name() string { return cmp.Or(string(call.kind), "tool") }

// reportTarget reports a call with its command or its files. It is false if neither is known.
func (c *client) reportTarget(call toolCall) bool {
	writes := slices.Contains([]sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}, call.kind)
	switch {
	case writes && len(call.locations) > 0:
		for _, location := range call.locations {
			c.turn.Call(call.name(), location.Path)
		}
	case call.kind == sdk.ToolKindExecute && call.command != "":
		c.turn.Use(call.name(), call.command, "")
	case call.kind == sdk.ToolKindRead && len(call.locations) > 0:
		c.turn.Use(call.name(), "", call.locations[0].Path)
	default:
		return false
	}
	return true
}

func textOf(block sdk.ContentBlock) string {
	if block.Text == nil {
		return ""
	}
	return block.Text.Text
}

// serve answers the agent's requests. Nobody is there to ask, so it allows everything or nothing.
func (c *client) serve(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	kind, _ := request.ToolCall.Kind.Value()
	wanted := []sdk.PermissionOptionKind{sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways}
	if c.turn.Options.AskPermission {
		wanted = []sdk.PermissionOptionKind{sdk.PermissionOptionKindRejectOnce}
		if c.prompted {
			c.turn.Deny(cmp.Or(string(kind), "tool"))
		}
	}
	for _, want := range wanted {
		if i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == want }); i >= 0 {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)}, nil
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}
