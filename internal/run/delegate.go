package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/store"
	"github.com/locum/locum/internal/util/text"
)

// delegate has the agent work, judges the work, and hands failed checks back while repairs are left.
func (j *job) delegate(ctx context.Context) error {
	brief := prompt.Brief{
		ReadOnly: j.req.ReadOnly, Instructions: j.req.Instructions, Scope: j.scope,
		Task: j.req.Task, Context: j.req.Context,
	}
	for _, c := range j.checks.Checks {
		brief.Checks = append(brief.Checks, c.Command)
	}
	if err := j.briefRole(ctx, &brief); err != nil {
		return err
	}
	if j.earlier != nil {
		if err := j.carryOn(ctx, &brief); err != nil {
			return err
		}
	}
	if err := j.selectModel(ctx); err != nil {
		return err
	}
	for left := time.Duration(j.settings.Timeout); ; {
		began := time.Now()
		if err := j.attempt(ctx, brief, left); err != nil {
			return err
		}
		left -= time.Since(began)
		if err := j.judge(ctx); err != nil {
			return err
		}
		j.hearVerdict()
		if j.result.Status != record.ChecksFailed || brief.ReadOnly || j.result.Attempts > j.req.Repair {
			return nil
		}
		if len(j.result.Repairs) == 0 {
			brief.Earlier = append(brief.Earlier, brief.Task)
		}
		brief.Task, brief.Conflicts, brief.Context = prompt.Repair(j.result.Checks), nil, ""
		if err := j.shelveAttempt(); err != nil {
			return err
		}
		if err := j.copy.Reset(ctx, j.patch); err != nil {
			return fmt.Errorf("ready the workspace for a repair: %w", err)
		}
	}
}

// attempt is one turn and the capture of what it did, however it ended.
func (j *job) attempt(ctx context.Context, brief prompt.Brief, limit time.Duration) error {
	// Not even a crash makes a patch of what a role was only allowed to try.
	j.unsaved = j.role.Access != role.Run
	if err := j.live.SetDirty(j.unsaved); err != nil {
		j.unsaved = false
		return err
	}
	j.result.Attempts++
	// An agent that was killed may not have saved even the task.
	unsure := j.earlier != nil && j.earlier.Status == record.Interrupted && j.req.Task == "" && j.result.Attempts == 1
	brief.Resumed = j.agent.options.Conversation != "" && !unsure
	sent, failure := j.turn(ctx, brief, limit)
	j.agent.sent = sent
	if err := j.capture(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	j.inspect()
	if failure != nil {
		return failure
	}
	if status, reason := prompt.Stuck(j.result.Answer, sent); status != "" {
		return &engine.Failure{Status: status, Message: "the delegate is stuck: " + cmp.Or(text.Line(reason, 500), "see its answer")}
	}
	if left := j.unresolved(j.result.Clashes); len(left) > 0 && !j.req.ReadOnly {
		return fmt.Errorf("your edits clash with the earlier work, and conflict markers are left in %s: continue this run to resolve them", text.List(left, 5))
	}
	return nil
}

// capture stores the workspace's changes as the run's patch.
func (j *job) capture(ctx context.Context) error {
	if j.role.Access == role.Run {
		return j.discard(ctx)
	}
	j.step("collecting the changes")
	captured, err := j.copy.Capture(ctx, j.core.patchDir(j.result.ID))
	if err != nil {
		return fmt.Errorf("save the patch: %w", err)
	}
	j.patch, j.ignored, j.unsaved = captured.Patch, captured.Ignored, false
	j.result.Warn(captured.Warnings...)
	j.describe()
	return j.live.SetDirty(false)
}

// peek lists how the workspace differs from the base, and keeps none of the content.
func (j *job) peek(ctx context.Context) (*patch.Patch, error) {
	scratch := filepath.Join(j.result.Bundle, "discarded")
	defer os.RemoveAll(scratch)
	captured, err := j.copy.Capture(ctx, scratch)
	return captured.Patch, err
}

// describe puts the patch into the result. A question about earlier work keeps that for the next turn, but delivers nothing.
func (j *job) describe() {
	if j.req.ReadOnly && j.idle() {
		describe(&j.result, &patch.Patch{})
	} else {
		describe(&j.result, j.patch)
	}
}

// describe puts a patch into a result.
func describe(r *record.Result, p *patch.Patch) {
	r.Patch, r.ChangedPaths, r.Files = nil, nil, p.Stats()
	for _, change := range p.Changes {
		r.Patch, r.ChangedPaths = new(p.DiffFile()), append(r.ChangedPaths, change.Path)
	}
}

func (j *job) unresolved(conflicts []string) []string {
	return slices.DeleteFunc(slices.Clone(conflicts), func(name string) bool {
		content, err := j.readResult(name)
		return err != nil || !strings.Contains(content, "<<<<<<< "+patch.ConflictLabel)
	})
}

// readResult returns what the patch makes of a file, and "" if it does not write it.
func (j *job) readResult(name string) (string, error) {
	change, _ := j.patch.Find(name)
	content, err := j.patch.Open(change.New)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return text.Read(content, TaskLimit)
}

// shelveAttempt moves the files of a failed attempt aside, so that the bundle keeps every one.
func (j *job) shelveAttempt() error {
	shelf := filepath.Join(j.result.Bundle, "attempts", strconv.Itoa(j.result.Attempts))
	if err := os.MkdirAll(shelf, 0o700); err != nil {
		return err
	}
	moves := []string{filepath.Join(j.result.Bundle, store.PromptFile)}
	for i, c := range j.result.Checks {
		moves = append(moves, c.Log)
		j.result.Checks[i].Log = filepath.Join(shelf, filepath.Base(c.Log))
	}
	for _, path := range moves {
		if err := os.Rename(path, filepath.Join(shelf, filepath.Base(path))); err != nil {
			return err
		}
	}
	j.result.Repairs = append(j.result.Repairs, j.result.Checks)
	j.result.Checks, j.result.Status, j.result.Error = nil, record.Running, nil
	j.result.Warnings = slices.DeleteFunc(j.result.Warnings, func(w string) bool { return slices.Contains(j.verdictWarnings, w) })
	j.verdictWarnings = nil
	if err := os.WriteFile(filepath.Join(shelf, store.AnswerFile), []byte(j.result.Answer), 0o600); err != nil {
		return err
	}
	return copyFile(j.patch.DiffFile(), filepath.Join(shelf, "patch.diff"))
}
