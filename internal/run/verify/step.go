package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/text"
)

// step is one command in one pass.
type step struct {
	check.Check
	// setup marks an install, which has the network.
	setup bool
	pass  record.Pass
	// log is the name of the file for its output.
	log string
}

// run runs a step in the workspace as it stands. For a failure it also returns the exceptions that seem to be called for.
func (v *Verifier) run(ctx context.Context, s step) (ran record.Check, hints []string, err error) {
	v.Emit(record.Event{Kind: record.CheckEvent, Pass: s.pass, Text: s.Command})
	policy := v.Site.ForCheck(v.pass.Workspace())
	if s.setup {
		policy = v.Site.ForSetup(v.pass.Workspace())
	}
	box, err := v.Site.Open(policy)
	if err != nil {
		return ran, nil, err
	}
	defer box.Close()
	logs := filepath.Join(v.Bundle, record.ChecksDir)
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return ran, nil, fmt.Errorf("keep the check's output: %w", err)
	}

	confined := s.Check
	confined.Command = box.Rewrite(s.Command)
	trial, err := check.Run(ctx, box, confined, check.RunOptions{Tree: v.Copy.Tree, Log: filepath.Join(logs, s.log), Timeout: v.Timeout})
	ran = trial.Check
	ran.Command = s.Command
	ran.Setup = s.setup
	if err != nil || ran.Passed {
		return ran, nil, err
	}
	hints, err = v.remedies(box, ran.Excerpt)
	return ran, hints, err
}

// remedies names what a failed check was denied, and the ignored files that it seems to need.
func (v *Verifier) remedies(box *sandbox.Box, output string) ([]string, error) {
	hints := box.Explain(output)
	missed, err := v.Copy.Missed(output)
	if err != nil {
		return hints, fmt.Errorf("look for ignored files that the check needs: %w", err)
	}
	if len(missed) > 0 {
		// The box names the one file that was asked for, where a whole folder of build output is missing.
		hints = slices.DeleteFunc(hints, func(hint string) bool { return strings.Contains(hint, " with --include ") })
	}
	for _, name := range missed[:min(len(missed), 3)] {
		// Both paths are relative to the project's root, so this cannot fail.
		typed, _ := filepath.Rel(v.Site.Project.Sub, name)
		hints = append(hints, text.Name(name)+" is ignored, so it is not in the workspace: have the check build it, "+
			"or bring your copy, which no patch updates, with --include "+text.Name(text.ShellWord(typed)))
	}
	return hints, nil
}
