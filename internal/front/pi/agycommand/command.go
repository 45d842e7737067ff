// Package agycommand carries out /agy. No turn of Pi's model is spent, and the model sees none of it.
package agycommand

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// errLeft means that the user closed a dialog, which needs no comment.
var errLeft = errors.New("left")

// command is one use of /agy.
type command struct {
	*delegation.Agy
	pi  wire.Pi
	dir string
	// footer is the key of its status. Several commands may be at work.
	footer string
}

// Run carries out what was typed after /agy. The result, or the error, goes into the transcript.
func Run(ctx context.Context, a *delegation.Agy, pi wire.Pi, typed string) {
	c := command{Agy: a, pi: pi, footer: "locum-command-" + rand.Text()}
	defer c.progress("")
	err := c.run(ctx, typed)
	if err == nil || ctx.Err() != nil || errors.Is(err, errLeft) {
		return
	}
	message := text.Clip(text.Inert(err.Error()), 4000)
	pi.Show(func(s term.Style) string { return s.Bad("✗ /agy: ") + message }, map[string]any{"error": message})
}

func (c command) run(ctx context.Context, typed string) error {
	line, err := grammar.Parse(typed)
	if err != nil {
		return err
	}
	if c.dir, err = delegation.Folder(c.pi, ""); err != nil {
		return err
	}
	switch line.Subcommand {
	case "diff":
		return c.diff(ctx, line.Argument)
	case "apply":
		return c.apply(ctx, line.Argument)
	case "sessions":
		return c.sessions(ctx)
	case "agents":
		c.progress("listing agents")
		names, wording, err := c.Agents(ctx, c.pi, c.dir)
		return c.show("agents", err, func(term.Style) string { return wording }, map[string]any{"agents": names})
	case "usage", "quota":
		c.progress("reading quota")
		quota, err := c.Quota(ctx, c.pi, c.dir, line.Argument)
		return c.show("usage", err, func(s term.Style) string { return report.Quota(quota, s) }, map[string]any{"quota_status": quota.Status})
	case "doctor":
		return c.doctor(ctx)
	case "setup":
		return c.setup(ctx)
	case "bridge":
		return c.bridge(cmp.Or(line.Argument, "status"))
	}
	order := delegation.Order{Task: line.Task, Mode: line.Mode, Model: line.Model, Agent: line.Agent, Context: line.Context, Timeout: line.Timeout}
	if line.Continue {
		if order.Earlier, err = c.Latest(ctx, c.dir); order.Earlier == nil {
			return cmp.Or(err, fmt.Errorf("%s has no agy conversation to continue", c.dir))
		}
	}
	return c.delegate(ctx, order)
}

// progress says in the footer what the command is waiting for.
func (c command) progress(doing string) {
	if doing != "" {
		doing = "agy " + text.Line(doing, 80)
	}
	c.pi.Status(c.footer, doing)
}

// show adds a titled report to the transcript, unless there was an error in making it.
func (c command) show(title string, err error, body wire.Note, details map[string]any) error {
	if err == nil {
		c.pi.Show(func(s term.Style) string { return s.Accent("agy › ") + s.Dim(title) + "\n\n" + body(s) }, details)
	}
	return err
}

func (c command) bridge(setting string) error {
	if setting != "status" {
		if err := c.Config.SaveBridge(setting == "on"); err != nil {
			return err
		}
	}
	on := c.Settings(c.pi).ProviderBridge
	return c.show("bridge", nil, func(term.Style) string { return "The bridge is " + bridgeState(on) + "." }, map[string]any{"providerBridge": on})
}

func bridgeState(on bool) string {
	if on {
		return "on: as Pi's model, agy calls Pi's tools"
	}
	return "off: as Pi's model, agy can read the project but change nothing"
}
