// Package command runs any shell line as the delegate.
package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/launch"
)

// New returns the engine. It gives the prompt on standard input, and takes standard output as the answer.
func New() engine.Engine { return shell{} }

type shell struct{}

func (shell) Name() string { return "command" }

func (shell) Locate(o engine.Options) (string, error) {
	if strings.TrimSpace(o.Command) == "" {
		return "", errors.New("the command engine needs a shell line; give it with --command")
	}
	return launch.Shell(o.Command).Path, nil
}

func (s shell) Prepare(o engine.Options) (engine.Needs, error) {
	_, err := s.Locate(o)
	return engine.Needs{Hosts: provider.WellKnownHosts()}, err
}

func (shell) Open(ctx context.Context, l launch.Launcher, o engine.Options) (engine.Session, error) {
	return drive.Open(ctx, l, o, play), nil
}

func play(ctx context.Context, t *drive.Turn) error {
	if len(t.Prompt.Images) > 0 {
		return errors.New("the command engine takes no images; name the file in the command instead")
	}
	var stdout, stderr drive.Clipped
	c := launch.Shell(t.Options.Command)
	c.Stdin, c.Stdout, c.Stderr = strings.NewReader(t.Prompt.Text), &stdout, &stderr
	code, err := launch.Run(ctx, t.Launcher, c)
	if err != nil {
		return err
	}
	t.Answer, t.ExitCode, t.Worked, t.MayBeSilent = stdout.String(), &code, true, true
	switch said := stderr.Tail(); {
	case code == 0:
		return ctx.Err() // A command that traps the signal has still not finished.
	case said == "":
		return fmt.Errorf("the command ended with exit code %d", code)
	default:
		return fmt.Errorf("the command ended with exit code %d: %s", code, said)
	}
}
