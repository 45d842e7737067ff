package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/land"
)

// validate returns the first thing that is wrong with a plan, looking at the cheapest first.
func validate(ctx context.Context, plan Plan) error {
	request := plan.Request
	if err := validateFlags(request, plan.Policy.ReadOnly); err != nil {
		return err
	}
	if checker, ok := plan.Engine.(engine.OptionChecker); ok {
		if err := checker.CheckOptions(plan.Options); err != nil {
			return err
		}
	}
	for _, image := range request.Images {
		if err := validateImage(image); err != nil {
			return err
		}
	}
	if request.Branch {
		return land.CanBranch(ctx, plan.Site.Project.Root, request.BranchName)
	}
	return nil
}

func validateFlags(request record.Request, readOnly bool) error {
	switch {
	case len(request.Task)+len(request.Context)+len(request.Instructions) > record.TaskLimit:
		return fmt.Errorf("the task is longer than the limit of %d MiB: put the bulk in a file of the project and name it", record.TaskLimit>>20)
	case request.Unchecked() && len(request.Checks) > 0:
		return errors.New("--check and --no-check contradict each other: keep one")
	case slices.ContainsFunc(request.Checks, check.RunsNothing):
		return errors.New("a check is empty, or only a comment, and would pass anything: give a shell line, or use --no-check")
	case request.Repair < 0 || request.Repair > config.RepairLimit:
		return fmt.Errorf("--repair takes 0 to %d, not %d", config.RepairLimit, request.Repair)
	case readOnly && (request.Apply || request.Branch):
		return errors.New("a read-only run has no patch to apply or to put on a branch: drop one of the flags")
	case request.Timeout < 0 || request.Silence < 0:
		return errors.New("a time limit cannot be negative")
	}
	return config.CheckNames(request.Model, request.Effort, request.Agent)
}

func validateImage(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("read the image: %w", err)
	}
	if !info.Mode().IsRegular() || info.Size() > engine.ImageLimit {
		return fmt.Errorf("the image %s must be a file of at most %d MiB", path, engine.ImageLimit>>20)
	}
	return nil
}
