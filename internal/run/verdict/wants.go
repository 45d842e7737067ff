package verdict

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Want is something that a check did not get, with the signs that its tests need it.
type Want struct {
	record.Need
	// Files are those of the base that read the variable behind it. Shared is true if any test may depend on one of them.
	Files  []string
	Shared bool
	// Tests are the IDs of those whose failure or skip speaks of it, and InOutput is true if the failed check's output does.
	Tests    []string
	InOutput bool
}

// Dismisses reports whether the user has said that the tests may go without something.
func (p Policy) Dismisses(need record.Need) bool {
	return slices.ContainsFunc(p.Without, func(pattern string) bool { return matches(pattern, need.Name) })
}

// isReadBy reports whether a test's own file reads the variable. Where a runner names no file, the suite stands for it.
func (w Want) isReadBy(t record.Test) bool {
	return slices.ContainsFunc(w.Files, func(file string) bool {
		if t.File != "" {
			return t.File == file
		}
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		dir := path.Dir(file)
		return dir == "." || hasWord(t.ID(), stem) || strings.HasSuffix(t.Suite, dir)
	})
}

// judgeWants notes what the check ran without. A test that does nothing without it looks like a pass, so reading it is enough.
func (c comparison) judgeWants() {
	for _, w := range c.Wants {
		if len(w.Files) == 0 && !c.wasMissed(w) {
			continue
		}
		if c.policy.Dismisses(w.Need) {
			c.waive(w.Kind, w.Name)
		} else {
			c.note(w.Kind, w.Name)
		}
	}
}

// wasMissed reports whether anything complained of a want, and had not done well without it on the base.
func (c comparison) wasMissed(w Want) bool {
	if w.InOutput && c.failsOnBase() {
		return true
	}
	return len(w.Tests) > 0 && slices.ContainsFunc(c.Patched.last().Report.Tests, func(t record.Test) bool {
		return t.Outcome != record.TestPassed && slices.Contains(w.Tests, t.ID()) && c.Base.outcome(t) != record.TestPassed
	})
}

// lackOf reports whether a failed test lacked something that still counts, and whether it lacked something dismissed.
// A test that passed on the base did without the thing, so the need is the patch's doing.
func (c comparison) lackOf(t record.Test, before record.Outcome) (counts, dismissed bool) {
	if before == record.TestPassed {
		return false, false
	}
	older := before == record.TestFailed
	for _, w := range c.Wants {
		own := slices.Contains(w.Tests, t.ID()) || (older && w.isReadBy(t))
		if older && c.policy.Dismisses(w.Need) {
			dismissed = dismissed || own
		} else {
			counts = counts || own || (older && w.Shared)
		}
	}
	_, denied := slices.BinarySearch(c.Withheld, t.ID())
	return counts || (denied && !dismissed), dismissed
}

// failsForWant reports whether a check that fails on the base too may do so because of what it lacks.
func (c comparison) failsForWant() bool {
	return c.failsOnBase() && slices.ContainsFunc(c.Wants, func(w Want) bool {
		return w.InOutput || (len(w.Files) > 0 && !c.policy.Dismisses(w.Need))
	})
}
