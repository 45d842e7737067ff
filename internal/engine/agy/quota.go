package agy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/launch"
)

const quotaAge = time.Minute

// The values of engine.Quota.Status.
const (
	available = "available"
	exhausted = "exhausted"
	unknown   = "unknown"
)

// Quota reports what is left. It is unknown, which is no error, when agy cannot say.
func (e *Engine) Quota(ctx context.Context, l launch.Launcher, o engine.Options, f engine.Freshness) (engine.Quota, error) {
	q := engine.Quota{Status: unknown, Model: o.Model, Buckets: []engine.Bucket{}}
	if e.config.Auth == APIKey {
		q.Reason = "agy reports no quota with an API key"
		return q, nil
	}
	c := cached(ctx, e.cachePath(o, quotaFile), quotaAge, f, func() ([]engine.Bucket, error) {
		// An agy so old that it would bill this as a prompt stops at --settings.
		out, err := e.probe(ctx, l, o, map[string]any{}, "--output-format", "json", "-p", "/usage")
		if err != nil {
			return nil, err
		}
		return parseUsage(strings.Join(out, "\n"))
	})
	switch {
	case c.Failure != nil:
		q.Reason = c.Failure.Message
		return q, ctx.Err()
	case c.Fetched.IsZero():
		q.Reason = "agy has not been asked yet"
		return q, nil
	}
	q.Buckets = c.Value
	if q.Status, _ = standing(q.Buckets, cmp.Or(o.Model, Aliases()[0])); q.Status == unknown {
		q.Reason = "agy does not say which quota this model draws on"
	}
	return q, nil
}

func parseUsage(out string) ([]engine.Bucket, error) {
	var reply struct {
		Turns   int `json:"num_turns"`
		Command struct {
			Name string
			Data struct {
				Groups []struct {
					Name    string
					Buckets []struct {
						Name, Window string
						Disabled     bool
						Remaining    float64 `json:"remaining_fraction"`
						Resets       string  `json:"reset_time"`
					}
				}
			}
		}
	}
	err := json.NewDecoder(strings.NewReader(out[max(0, strings.IndexByte(out, '{')):])).Decode(&reply)
	if err != nil || reply.Command.Name != "usage" || reply.Turns != 0 {
		return nil, errors.New("agy's reply to /usage is not a quota report")
	}
	buckets := []engine.Bucket{}
	for _, g := range reply.Command.Data.Groups {
		for _, b := range g.Buckets {
			bucket := engine.Bucket{Group: g.Name, Name: b.Name, Window: b.Window, Remaining: min(max(b.Remaining, 0), 1)}
			bucket.Resets, _ = time.Parse(time.RFC3339, b.Resets) // it may be absent
			if bucket.Resets.Year() == 1970 {
				// The window has not begun, so none of it is spent.
				bucket.Resets, bucket.Remaining = time.Time{}, cmp.Or(bucket.Remaining, 1)
			}
			if !b.Disabled {
				buckets = append(buckets, bucket)
			}
		}
	}
	return buckets, nil
}

// standing says whether a model has quota. Any spent window exhausts it, until the last of them resets.
func standing(buckets []engine.Bucket, model string) (status string, resets time.Time) {
	status = unknown
	wanted := pool(model)
	for _, b := range buckets {
		switch {
		case wanted == "" || pool(b.Group) != wanted:
		case b.Remaining == 0 && (b.Resets.IsZero() || b.Resets.After(time.Now())):
			status = exhausted
			if b.Resets.After(resets) {
				resets = b.Resets
			}
		case status == unknown:
			status = available
		}
	}
	return status, resets
}

// pool says which quota an id, an alias or a group's name belongs to.
func pool(name string) string {
	for _, word := range words(name) {
		switch {
		case slices.Contains([]string{"claude", "sonnet", "opus", "haiku", "gpt"}, word):
			return "others"
		case slices.Contains([]string{"gemini", "flash", "pro"}, word):
			return "gemini"
		}
	}
	return ""
}
