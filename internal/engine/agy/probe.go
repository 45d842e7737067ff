package agy

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

const (
	// probeTimeout is above the slowest start-up on record, 28 s.
	probeTimeout   = 30 * time.Second
	maxProbeOutput = 4 << 20
	// failureAge is how long a failed probe is not repeated.
	failureAge = 5 * time.Second

	modelsFile = "models"
	quotaFile  = "quota"
)

// probe runs a listing and returns the lines of its stdout.
// One that times out is tried again, since it may have queued behind another's sign-in refresh.
func (e *Engine) probe(ctx context.Context, l launch.Launcher, o engine.Options, settings map[string]any, args ...string) ([]string, error) {
	c, err := e.command(o, settings, args...)
	if err != nil {
		return nil, err
	}
	out, err := probeOnce(ctx, l, c)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		out, err = probeOnce(ctx, l, c)
	}
	return out, err
}

func probeOnce(ctx context.Context, l launch.Launcher, c launch.Command) ([]string, error) {
	ctx, stop := context.WithTimeout(ctx, probeTimeout)
	defer stop()
	var (
		out  []string
		size int
		res  *result
	)
	d := &diagnostics{stop: stop}
	decode := &decoder{message: func(m message) { res = m.Result }, noise: d.add}
	stdout, stderr := &lines.Writer{Limit: maxProbeOutput, Handle: func(l lines.Line) {
		if size += len(l.Data); size <= maxProbeOutput {
			out = append(out, string(l.Data))
			decode.line(l)
		}
	}}, d.writer()
	c.Stdout, c.Stderr = stdout, stderr
	code, err := launch.Run(ctx, l, c)
	stdout.Flush()
	stderr.Flush()
	switch r := d.take(); {
	case r.signedOut:
		return nil, explain(res, r, code)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("agy did not answer: %w", ctx.Err())
	case err != nil:
		return nil, fmt.Errorf("start agy: %w", err)
	case code != 0:
		return nil, explain(res, r, code)
	}
	return out, nil
}

// Agents lists agy's custom agents.
func (e *Engine) Agents(ctx context.Context, l launch.Launcher, o engine.Options) ([]string, error) {
	out, err := e.probe(ctx, l, o, trusting(l.Dir()), "--add-dir", l.Dir(), "agents")
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, line := range out {
		if name, _, _ := strings.Cut(line, "\t"); checkValue("", name) == nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// entry is the last good answer of one probe, and the failure that came after it, if any.
type entry[T any] struct {
	Value   T               `json:"value"`
	Fetched time.Time       `json:"fetched_at,omitzero"`
	Failure *engine.Failure `json:"failure,omitempty"`
	Failed  time.Time       `json:"failed_at,omitzero"`
}

func (c entry[T]) young(age time.Duration) bool {
	when := c.Fetched
	if c.Failure != nil {
		when, age = c.Failed, failureAge
	}
	since := time.Since(when)
	return since >= 0 && since < age
}

// cachePath is empty when there is no cache. Each sign-in and each executable has lists of its own.
func (e *Engine) cachePath(o engine.Options, name string) string {
	if o.Cache == "" {
		return ""
	}
	key := sha256.Sum256([]byte(e.config.Auth + "\x00" + o.Program))
	return filepath.Join(o.Cache, fmt.Sprintf("agy-%s-%x.json", name, key[:4]))
}

func readEntry[T any](path string) entry[T] {
	var c entry[T]
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &c) != nil {
		return entry[T]{}
	}
	return c
}

// cached returns the entry at path, renewed by fetch as far as f asks. A broken cache only costs time.
func cached[T any](ctx context.Context, path string, age time.Duration, f engine.Freshness, fetch func() (T, error)) entry[T] {
	c := readEntry[T](path)
	if f == engine.CacheOnly || (f == engine.Recent && c.young(age)) {
		return c
	}
	if path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		// Runs that start together share one probe.
		lock := flock.New(path + ".lock")
		if held, _ := lock.TryLockContext(ctx, 20*time.Millisecond); held {
			defer lock.Close()
		}
		if c = readEntry[T](path); f == engine.Recent && c.young(age) {
			return c
		}
	}
	if value, err := fetch(); err == nil {
		c = entry[T]{Value: value, Fetched: time.Now()}
	} else {
		c.Failure, c.Failed = &engine.Failure{Status: record.Error, Message: err.Error()}, time.Now()
		errors.As(err, &c.Failure)
	}
	// Neither a cancel nor a missing sign-in says anything about the next attempt.
	passing := ctx.Err() != nil || (c.Failure != nil && c.Failure.Status == record.AuthRequired)
	if data, err := json.Marshal(c); err == nil && path != "" && !passing {
		_ = renameio.WriteFile(path, data, 0o600)
	}
	return c
}
