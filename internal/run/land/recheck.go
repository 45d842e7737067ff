package land

import (
	"fmt"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// RestsOnChecks reports whether checks gave r its verdict, so that other files could give another.
func RestsOnChecks(r record.Result) bool {
	return len(r.Checks) > 0 && r.Reason().Kind != record.OptionalCheckFailed
}

// OnlyChecksObject reports whether r has gone through every step, so that a better outcome of its checks would settle its verdict.
// A team's review and a role's report are not heard once the checks have failed, and a front's demands are its own to judge.
func OnlyChecksObject(runs *ledger.Ledger, r record.Result) bool {
	if !Takes(r.Status) && (r.Status != record.ChecksFailed || len(r.Checks) == 0) {
		return false
	}
	request, err := runs.Request(r.ID)
	return err == nil && !request.Whole && !request.Provenance && r.Role == "" && runs.ExportOf(r).ID == ""
}

// Reconsidered returns r with the verdict of its newest "locum check", if that is better than its own.
func Reconsidered(runs *ledger.Ledger, r record.Result) record.Result {
	for _, id := range runs.ChecksOf(r) {
		request, err := runs.Request(id)
		if err != nil || request.Recheck {
			// A recheck asks less than a verdict does.
			continue
		}
		check, err := runs.Stored(id)
		if err != nil || check.Status.Live() || !OnlyChecksObject(runs, r) {
			continue
		}
		return verdict.Reconsider(r, check)
	}
	return r
}

// Holds returns an error unless r's patch breaks nothing in the files on which check has run. The warnings name what fails anyway.
func Holds(r, check record.Result) (warnings []string, err error) {
	const changed = "nothing was applied, because your files have changed since the verdict, and "
	holds := verdict.StillHolds(r, check)
	switch {
	case !holds && check.Status == record.ChecksFailed:
		return nil, fmt.Errorf(changed+"the patch now fails on them: %s. Have the delegate mend it with \"locum continue %s\", "+
			"try again with \"locum check %[2]s\", or apply it with --no-check", whyNot(check), r.ID)
	case !holds:
		return nil, fmt.Errorf(changed+"the patch could not be checked on them: %s. \"locum apply --no-check %s\" goes without", whyNot(check), r.ID)
	case check.Status == record.ChecksFailed:
		return []string{"your own edits already fail " + failedChecks(check) + ", so that shows nothing about the patch"}, nil
	case check.Error != nil && (r.Error == nil || *check.Error != *r.Error):
		return []string{"on your files as they are now, the patch breaks nothing, but " + whyNot(check)}, nil
	}
	return nil, nil
}

func whyNot(check record.Result) string {
	if check.Error == nil {
		return "run " + check.ID + " is " + string(check.Status)
	}
	return strings.TrimSuffix(*check.Error, ".")
}

func failedChecks(r record.Result) string {
	var commands []string
	for _, c := range r.Checks {
		if !c.Passed && !slices.Contains(commands, c.Command) {
			commands = append(commands, text.Line(c.Command, 200))
		}
	}
	return text.List(commands, 5)
}
