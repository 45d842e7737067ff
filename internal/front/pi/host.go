// Package pi is the front for Pi: the process behind the extension in integrations/pi.
package pi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/pi/agycommand"
	"github.com/locum/locum/internal/front/pi/agyconfig"
	"github.com/locum/locum/internal/front/pi/agytools"
	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/locumtools"
	"github.com/locum/locum/internal/front/pi/provider"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/op/install"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
)

// Command is the hidden argument with which the extension starts locum. The version of its protocol follows.
const Command = "__pi"

type host struct {
	*delegation.Agy
	// ctx bounds the refresh of the models at start.
	ctx     context.Context
	refresh sync.WaitGroup
	resume  sync.Once
}

// Serve answers one Pi session until in ends. The runs that it started go on.
func Serve(ctx context.Context, core *run.Core, version string, in io.Reader, out io.Writer) error {
	if version != wire.Version {
		return errors.New("the Pi extension is from another version of locum: run \"locum install pi\", or update the copy that Pi loads")
	}
	ctx, stop := context.WithCancel(ctx)
	h := &host{ctx: ctx, Agy: &delegation.Agy{
		Core: core, Desk: desk.New(core), Config: agyconfig.In(install.PiFolder()),
		Provider: provider.New(core, filepath.Join(core.Paths.Store, "provider")),
	}}
	err := wire.Serve(ctx, in, out, h.handle)
	stop()
	h.Desk.Close()
	h.refresh.Wait()
	return errors.Join(err, h.Provider.Close())
}

// params holds those of every method but stream.
type params struct {
	Name, Text string
	Args       json.RawMessage
	// Tools and Commands are what Pi has when a session starts.
	Tools    []string
	Commands []struct{ Name, Source string }
}

func (h *host) handle(ctx context.Context, req wire.Request) (any, error) {
	pi := req.Pi
	// This is the session's start, or else the first request after a crash of this process.
	if pi.Session != "" {
		h.resume.Do(func() { h.Desk.Resume(pi) })
	}
	if req.Method == "stream" {
		h.stream(ctx, req)
		return nil, nil
	}
	var p params
	if err := json.Unmarshal(req.Params, &p); err != nil {
		return nil, fmt.Errorf("read Pi's request: %w", err)
	}
	switch req.Method {
	case "hello":
		models, _, _ := h.Provider.Models(ctx, pi.Cwd, engine.CacheOnly) // bad settings are reported where they stop something
		return map[string]any{"inside": confine.Inside(), "models": models}, nil
	case "start":
		return h.start(pi, p), nil
	case "tool":
		return h.call(ctx, req, p)
	case "command":
		agycommand.Run(ctx, h.Agy, pi, p.Text)
		return nil, nil
	case "complete":
		q := delegation.Question(pi.Cwd, "")
		q.Freshness = engine.CacheOnly
		_, list, _ := catalog.Models(ctx, h.Core, q) // the keywords need no list
		return grammar.Complete(p.Text, list), nil
	case "models":
		models, _, err := h.Provider.Models(ctx, pi.Cwd, engine.Fresh)
		if err != nil && !h.usesAgy(pi) {
			err = nil
		}
		return models, err
	case "settled":
		h.Provider.Settled(pi.Session)
		return nil, nil
	}
	return nil, fmt.Errorf("locum has no method %q", req.Method)
}

func (h *host) tools(pi wire.Pi) []wire.Tool {
	return slices.Concat(agytools.All(h.Agy), locumtools.All(h.Core, h.Desk, h.Provider, pi.Cwd))
}

// start returns the tools to register: those whose names no other extension has.
func (h *host) start(pi wire.Pi, p params) []wire.Tool {
	tools := h.tools(pi)
	all := len(tools)
	tools = slices.DeleteFunc(tools, func(t wire.Tool) bool { return slices.Contains(p.Tools, t.Name) })
	var rivals []string
	for _, c := range p.Commands {
		if strings.HasPrefix(c.Name, "agy:") {
			rivals = append(rivals, "/"+c.Name+" from "+c.Source)
		}
	}
	if len(rivals) > 0 || len(tools) < all {
		pi.Warn("another extension also provides /agy or the agy tools: remove it with \"pi remove\". " + strings.Join(rivals, ", "))
	}
	// Pi refreshes the models by itself only in its own terminal.
	if pi.Mode != "tui" && os.Getenv("PI_OFFLINE") == "" && h.usesAgy(pi) {
		h.refresh.Go(func() { _, _, _ = h.RefreshModels(h.ctx, pi, engine.Recent) }) // the last good list stays
	}
	return tools
}

// usesAgy is false until the user has chosen how agy signs in. Until then, its absence is no error.
func (h *host) usesAgy(pi wire.Pi) bool {
	settings, err := h.Core.Settings(pi.Cwd)
	return err == nil && settings.Agy.Auth != ""
}

func (h *host) call(ctx context.Context, req wire.Request, p params) (wire.Result, error) {
	for _, t := range h.tools(req.Pi) {
		if t.Name == p.Name {
			result, err := t.Run(ctx, wire.Call{Pi: req.Pi, Args: p.Args, Progress: func(line string) { req.Emit(wire.Result{Text: line}) }})
			return req.Pi.Answer(result), err
		}
	}
	return wire.Result{}, fmt.Errorf("the tool %s is no longer offered here", p.Name)
}

func (h *host) stream(ctx context.Context, req wire.Request) {
	pi, settings := req.Pi, h.Settings(req.Pi)
	_ = h.EnsureSignIn(ctx, pi, pi.Cwd) // the provider reports what is still missing, in a form that Pi will not retry
	h.Provider.Stream(ctx, provider.Request{
		Dir: pi.Cwd, Body: req.Params, NoBridge: !settings.ProviderBridge, AskPermission: !settings.SkipPermissions, Warn: pi.Warn,
	}, func(e provider.Event) { req.Emit(e) }, func(line string) { pi.Status("locum-model", line) })
}
