package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/locum/locum/internal/record"
)

// meter reads a session's total from a running agent whose own report of a turn is incomplete.
type meter func(context.Context, sdk.SessionId) (record.Usage, error)

// openCodeMeter asks OpenCode's HTTP server. Over ACP it reports only a turn's last request.
func openCodeMeter(address, password string) meter {
	return func(ctx context.Context, id sdk.SessionId) (record.Usage, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/session/"+url.PathEscape(string(id)), nil)
		if err != nil {
			return record.Usage{}, err
		}
		request.SetBasicAuth("opencode", password)
		direct := http.Client{
			Transport:     &http.Transport{DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Timeout:       30 * time.Second,
		}
		response, err := direct.Do(request)
		if err != nil {
			return record.Usage{}, err
		}
		defer response.Body.Close()
		var session struct {
			Tokens *struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
		if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&session) != nil || session.Tokens == nil {
			return record.Usage{}, fmt.Errorf("its answer (%s) has no totals", response.Status)
		}
		n := session.Tokens
		return record.Usage{
			InputTokens: n.Input + n.Cache.Write, OutputTokens: n.Output + n.Reasoning, CacheReadTokens: n.Cache.Read, ThinkingTokens: n.Reasoning,
		}, nil
	}
}

// measure returns a function that gives the usage since now, or else what the agent reported.
func (c *client) measure(ctx context.Context, id sdk.SessionId) func(reported *sdk.Usage) record.Usage {
	if c.meter == nil {
		return usage
	}
	before, err := c.meter(ctx, id)
	return func(reported *sdk.Usage) record.Usage {
		after, afterErr := c.meter(ctx, id)
		if err := cmp.Or(err, afterErr); err != nil {
			if reported != nil {
				c.locked(func() { c.turn.Warn("the token count covers only the last request: " + err.Error()) })
			}
			return usage(reported)
		}
		return record.Usage{
			InputTokens: after.InputTokens - before.InputTokens, OutputTokens: after.OutputTokens - before.OutputTokens,
			CacheReadTokens: after.CacheReadTokens - before.CacheReadTokens, ThinkingTokens: after.ThinkingTokens - before.ThinkingTokens,
		}
	}
}

func usage(u *sdk.Usage) record.Usage {
	if u == nil {
		return record.Usage{}
	}
	count := func(n *int64) int64 {
		if n == nil {
			return 0
		}
		return *n
	}
	read, written, thought := count(u.CachedReadTokens), count(u.CachedWriteTokens), count(u.ThoughtTokens)
	// Agents differ in whether input holds the cached tokens, and output the thoughts. The total holds everything once.
	output := u.OutputTokens + thought
	if rest := u.TotalTokens - u.InputTokens - u.OutputTokens; rest == 0 || rest == read+written {
		output = u.OutputTokens
	}
	input := u.InputTokens + written
	if u.TotalTokens > 0 {
		input = max(u.TotalTokens-output-read, 0)
	}
	return record.Usage{InputTokens: input, OutputTokens: output, CacheReadTokens: read, ThinkingTokens: thought}
}
