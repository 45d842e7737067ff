package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/verdict"
)

// layParts applies the patches of the runs to be combined to the workspace, in order.
func (j *job) layParts(ctx context.Context) error {
	ids := j.plan.Request.Combine
	patches, err := j.core.Ledger.Stack(ids, j.story.header.Started)
	if err != nil {
		return err
	}
	if picks := j.plan.Request.Part; len(picks) > 0 {
		scratch := filepath.Join(j.story.header.Bundle, "part")
		defer os.RemoveAll(scratch)
		patches[0], err = patches[0].Part(ctx, scratch, picks)
		if err != nil {
			return err
		}
	}
	for i, p := range patches {
		if _, err := p.Apply(ctx, j.copy.Tree, patch.ApplyOptions{}); err != nil {
			others := strings.Join(append([]string{"your files"}, ids[:i]...), " + ")
			return fmt.Errorf("run %s does not fit onto %s: %w", ids[i], others, err)
		}
		warnings, err := j.copy.Inherit(ctx, p)
		if err != nil {
			return err
		}
		j.story.warn(warnings...)
	}
	return j.recallParts()
}

// recallParts keeps the reasons of a team's tasks. A task may weaken a test that another added, which no pass of the whole shows.
func (j *job) recallParts() error {
	if !j.plan.Request.Whole {
		return nil
	}
	for _, id := range j.plan.Request.Combine {
		part, err := j.core.Ledger.Stored(id)
		if err != nil {
			return fmt.Errorf("read the verdict of run %s: %w", id, err)
		}
		j.story.partReasons = append(j.story.partReasons, part.Reasons...)
	}
	return nil
}

// review has a combined patch that broke nothing reviewed, if the request asks for that.
func (j *job) review(ctx context.Context, v verdict.Verdict) error {
	if j.plan.Request.Review == nil || !v.Status.BrokeNothing() || v.Status == record.Success {
		return nil
	}
	j.checkpoint()
	review, err := j.findOrRunReview(ctx)
	if err != nil {
		return fmt.Errorf("review the patch: %w", err)
	}
	j.story.review = &review
	return nil
}

func (j *job) findOrRunReview(ctx context.Context) (record.Result, error) {
	asked := j.plan.Request
	if asked.Reviewed != "" {
		return j.core.Ledger.Stored(asked.Reviewed)
	}
	request := *asked.Review
	request.On = slices.Concat(asked.On, asked.Combine)
	request.Hidden = true
	return j.core.Run(ctx, request, func(e record.Event) {
		if e.FromCore() {
			e.InReview = true
			j.supervisor.emit(e)
		}
	})
}
