package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/engine/drive"
)

// session is the answer to session/new and session/load. The SDK's types leave out the older way to list models.
type session struct {
	SessionID     sdk.SessionId
	ConfigOptions []sdk.SessionConfigOption
	Modes         *sdk.SessionModeState
	Models        *struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	}
}

// greet returns what the agent can do. The client offers no files and no terminal: the agent uses its own, confined.
func (c *client) greet(ctx context.Context) (sdk.AgentCapabilities, error) {
	hello, err := sdk.SendRequest[sdk.InitializeResponse](c.conn, ctx, sdk.AgentMethodInitialize,
		sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err == nil && hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		err = fmt.Errorf("%s speaks version %d of ACP, and locum speaks %d", c.agent.name, hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	// Only OpenCode 1 needs a meter. Later versions report a whole turn, and serve nothing at the meter's address.
	if hello.AgentInfo != nil && !strings.HasPrefix(hello.AgentInfo.Version, "1.") {
		c.meter = nil
	}
	return hello.AgentCapabilities, err
}

// takeTurn sends the requests of one turn.
func takeTurn(ctx context.Context, c *client) error {
	t := c.turn
	can, err := c.greet(ctx)
	if err != nil {
		return err
	}
	prompt, err := c.prompt(can)
	if err != nil {
		return err
	}
	s, err := c.open(ctx, can)
	if err != nil {
		return err
	}
	c.locked(func() { t.Began(string(s.SessionID)) })
	if err := c.configure(ctx, s); err != nil {
		return err
	}

	spent := c.measure(ctx, s.SessionID)
	c.locked(func() { c.prompted = true })
	response, err := sdk.SendRequest[sdk.PromptResponse](c.conn, ctx, sdk.AgentMethodSessionPrompt,
		sdk.PromptRequest{SessionId: s.SessionID, Prompt: prompt})
	used := spent(response.Usage)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prompted, t.Usage = false, used
	if err != nil {
		return err
	}
	if response.StopReason != sdk.StopReasonEndTurn {
		return fmt.Errorf("%s stopped before it was done (%s); continue the run", c.agent.name, response.StopReason)
	}
	return t.Denial()
}

func (c *client) prompt(can sdk.AgentCapabilities) ([]sdk.ContentBlock, error) {
	p := c.turn.Prompt
	if len(p.Images) > 0 && !can.PromptCapabilities.Image {
		return nil, fmt.Errorf("%s takes no images; leave out --image", c.agent.name)
	}
	images, err := drive.ReadImages(p.Images)
	blocks := []sdk.ContentBlock{sdk.TextBlock(drive.Plain(p.Text))}
	for _, image := range images {
		blocks = append(blocks, sdk.ImageBlock(image.Base64, image.MediaType))
	}
	return blocks, err
}

// open loads the conversation, if there is one and the agent can, or else begins one.
func (c *client) open(ctx context.Context, can sdk.AgentCapabilities) (session, error) {
	dir, id := c.turn.Launcher.Dir(), sdk.SessionId(c.turn.Options.Conversation)
	method := sdk.AgentMethodSessionLoad
	if can.SessionCapabilities.Resume != nil {
		method = sdk.AgentMethodSessionResume // It does not replay the history.
	} else if !can.LoadSession {
		id = ""
	}
	if id == "" {
		s, err := sdk.SendRequest[session](c.conn, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: []sdk.McpServer{}})
		if err == nil && s.SessionID == "" {
			err = errors.New(c.agent.name + " began a session without an id")
		}
		return s, err
	}
	s, err := sdk.SendRequest[session](c.conn, ctx, method, sdk.LoadSessionRequest{SessionId: id, Cwd: dir, McpServers: []sdk.McpServer{}})
	s.SessionID = id
	c.loadFailed = err != nil
	return s, err
}

// send makes a request whose answer is not needed.
func (c *client) send(ctx context.Context, method string, params any) error {
	_, err := sdk.SendRequest[json.RawMessage](c.conn, ctx, method, params)
	return err
}
