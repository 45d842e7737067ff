package verdict

import (
	"slices"

	"github.com/locum/locum/internal/record"
)

// judgeParts has a combined patch that broke nothing carry every reason for which one of its parts needed review.
func judgeParts(p Policy, e Evidence, v Verdict) Verdict {
	if len(e.PartReasons) == 0 || !e.Work.Changed || !v.Status.BrokeNothing() {
		return v
	}
	f := compareAll(p, Passes{})
	for _, reason := range v.Reasons {
		f.adopt(reason)
	}
	testEdits := []record.ReasonKind{record.TestsRemoved, record.TestsChanged, record.PassNeedsEdits}
	for _, reason := range e.PartReasons {
		if needsReview(reason.Kind) {
			reason.Waived = p.Consent.AllowTestChanges && slices.Contains(testEdits, reason.Kind)
			f.adopt(reason)
		}
	}
	status, reasons := f.grade()
	v.Reasons = reasons
	if status == record.NeedsReview {
		v.Status = status
		v.Verified = false
	}
	return v
}

// adopt notes a reason that is already worked out.
func (f *findings) adopt(reason record.Reason) {
	f.detail(reason.Kind, reason.Detail)
	for _, name := range reason.Names {
		if reason.Waived {
			f.waive(reason.Kind, name)
		} else {
			f.note(reason.Kind, name)
		}
	}
}

func needsReview(kind record.ReasonKind) bool {
	for _, g := range grades {
		if g.kind == kind {
			return g.status == record.NeedsReview
		}
	}
	return false
}
