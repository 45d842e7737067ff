package land

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/latent"
	"github.com/locum/locum/internal/run/ledger"
)

// The reasons for which a patch may not land before a person has seen it.
var (
	ErrUnverified     = errors.New("no check verified it")
	ErrCheckedByModel = errors.New("the checks that verified it were named in a tool call, in place of the project's")
	ErrActsOutside    = errors.New("a part of it would act outside the sandbox")
)

// Unseen returns an error unless r's patch has earned the right to land without a person's look at it.
func Unseen(runs *ledger.Ledger, r record.Result) error {
	switch {
	case !r.Verified:
		return ErrUnverified
	case r.CheckedByModel():
		return ErrCheckedByModel
	}
	p, err := runs.Patch(r.ID)
	if err != nil {
		return fmt.Errorf("its patch cannot be opened (%w)", err)
	}
	if len(latent.Warnings(p, r.Project)) > 0 {
		return ErrActsOutside
	}
	return nil
}

// Takes reports whether a patch with that status can land without force.
func Takes(status record.Status) bool { return status.BrokeNothing() && status != record.Success }

// Trusted returns an error if r's patch needs force to be applied after those of the runs in with.
// One that needs review does not, but the caller must get the user's word for it.
func Trusted(runs *ledger.Ledger, r record.Result, with []string) error {
	if later, _ := runs.Successor(r); later != "" {
		return fmt.Errorf("run %s carried on run %s and is applied, so this patch is out of date: --force applies it all the same", later, r.ID)
	}
	status := cmp.Or(runs.ExportOf(r).Status, r.Status)
	if !Takes(status) {
		return fmt.Errorf("run %s ended as %s, so its patch is not trusted: read it with \"locum diff %[1]s\", then apply it with --force", r.ID, status)
	}
	return Grounded(runs, r, with)
}

// Grounded returns an error if r builds on work that is neither in the project nor among the runs in with.
func Grounded(runs *ledger.Ledger, r record.Result, with []string) error {
	for _, under := range runs.Beneath(r) {
		if slices.Contains(with, under) {
			continue
		}
		if _, err := runs.Stored(under); err != nil {
			return fmt.Errorf("run %s builds on run %s, which was discarded unapplied, so no check has seen its patch alone: "+
				"read it, then apply it with --force", r.ID, under)
		}
		return fmt.Errorf("run %s builds on run %s: apply both, with \"locum apply %[2]s %[1]s\"", r.ID, under)
	}
	return nil
}
