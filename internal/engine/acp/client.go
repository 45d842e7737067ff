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
	// unnamed holds the edits whose file is not known yet.
	unnamed map[sdk.ToolCallId]bool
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
		c.call(u.ToolCall.ToolCallId, u.ToolCall.Kind, u.ToolCall.Locations)
	case u.ToolCallUpdate != nil && c.unnamed[u.ToolCallUpdate.ToolCallId]:
		locations, _ := u.ToolCallUpdate.Locations.Value()
		c.call(u.ToolCallUpdate.ToolCallId, sdk.ToolKindEdit, locations)
	}
}

// call names a tool by its kind, because a title can be a whole command line.
func (c *client) call(id sdk.ToolCallId, kind sdk.ToolKind, locations []sdk.ToolCallLocation) {
	name := cmp.Or(string(kind), "tool")
	writes := slices.Contains([]sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}, kind)
	switch {
	case writes && len(locations) > 0:
		delete(c.unnamed, id)
		for _, location := range locations {
			c.turn.Call(name, location.Path)
		}
	case c.unnamed[id]:
	case writes:
		c.unnamed[id] = true
		fallthrough
	default:
		c.turn.Call(name, "")
	}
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
