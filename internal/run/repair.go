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

	dir := filepath.Join(j.story.header.Bundle, record.AttemptsDir, strconv.Itoa(len(j.story.attempts)))
	if err := failed.archive(j.story.header.Bundle, dir); err != nil {
		return brief, fmt.Errorf("keep the failed attempt: %w", err)
	}
	if err := j.copy.Reset(ctx, failed.work.patch); err != nil {
		return brief, fmt.Errorf("ready the workspace for a repair: %w", err)
	}
	places, err := j.restoreKept(ctx, filepath.Join(dir, record.KeptDir))
	brief.Kept = places
	return brief, err
}

// archive moves the files of the attempt to dir, so that the bundle keeps every one.
func (a *attempt) archive(bundle, dir string) error {
	if err := dirs.CopyFile(a.work.patch.DiffFile(), filepath.Join(dir, "patch.diff")); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, record.AnswerFile), []byte(a.turn.Answer), 0o600); err != nil {
		return err
	}
	if len(a.work.kept) > 0 {
		if err := os.CopyFS(filepath.Join(dir, record.KeptDir), os.DirFS(filepath.Join(bundle, record.KeptDir))); err != nil {
			return err
		}
	}
	if err := verify.MoveFiles(a.evidence.Passes, &a.testEdits, dir); err != nil {
		return err
	}
	return os.Rename(filepath.Join(bundle, record.PromptFile), filepath.Join(dir, record.PromptFile))
}
