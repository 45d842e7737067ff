package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
)

// review lets a combined patch stay ready only if the review that was asked for passes it.
func (j *job) review(ctx context.Context) error {
	r := &j.result
	if j.req.Review == nil || r.Status != record.PatchReady {
		return nil
	}
	// Until the verdict is in, no onlooker and no crash may find the patch ready.
	r.Status = record.Running
	j.checkpoint()
	review, err := j.fetchReview(ctx)
	if err != nil {
		return fmt.Errorf("review the patch: %w", err)
	}
	r.Status, r.Review, r.Verdict, r.Findings = record.PatchReady, review.ID, review.Verdict, review.Findings
	r.Warn(review.Warnings...)
	if !review.Status.Passed() {
		r.Fail(review.Status, fmt.Sprintf("the review, run %s, did not pass: %s", review.ID, *review.Error))
	}
	return nil
}

func (j *job) fetchReview(ctx context.Context) (record.Result, error) {
	if j.req.Reviewed != "" {
		return j.core.Store.Result(j.req.Reviewed)
	}
	req := *j.req.Review
	req.On, req.Hidden = slices.Concat(j.req.On, j.req.Combine), true
	return j.core.Run(ctx, req, func(e record.Event) {
		if e.Kind == record.Step {
			j.step("review: %s", e.Text)
		}
	})
}
