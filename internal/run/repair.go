package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/dirs"
)

// readyRepair keeps a failed attempt's files, puts its patch back into the workspace, and returns the brief for the next turn.
func (j *job) readyRepair(ctx context.Context, failed *attempt, brief prompt.Brief) (prompt.Brief, error) {
	if j.story.repairs() == 0 {
		brief.Earlier = append(brief.Earlier, brief.Task)
	}
	brief.Task = prompt.Repair(failed.evidence.Passes.Shown(), failed.verdict.Tests)
	brief.Conflicts = nil
	brief.Context = ""

	if err := failed.archive(j.story.header.Bundle, len(j.story.attempts)); err != nil {
		return brief, fmt.Errorf("keep the failed attempt: %w", err)
	}
	if err := j.copy.Reset(ctx, failed.work.patch); err != nil {
		return brief, fmt.Errorf("ready the workspace for a repair: %w", err)
	}
	return brief, nil
}

// archive moves the files of the attempt with that number to a folder of their own, so that the bundle keeps every one.
func (a *attempt) archive(bundle string, number int) error {
	dir := filepath.Join(bundle, record.AttemptsDir, strconv.Itoa(number))
	if err := dirs.CopyFile(a.work.patch.DiffFile(), filepath.Join(dir, "patch.diff")); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, record.AnswerFile), []byte(a.turn.Answer), 0o600); err != nil {
		return err
	}
	if err := verify.MoveFiles(a.evidence.Passes, &a.testEdits, dir); err != nil {
		return err
	}
	return os.Rename(filepath.Join(bundle, record.PromptFile), filepath.Join(dir, record.PromptFile))
}
