package agy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/fault"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// exitUsage is agy's exit code for a flag that it does not know.
const exitUsage = 2

// quotaPhrases are the ways in which agy says that quota has run out, in lower case.
var quotaPhrases = []string{"quota reached", "quota exceeded", "credits balance is too low", "resource_exhausted"}

// zeroLimit matches the Gemini API's account of a model that the key may not use at all.
var zeroLimit = text.Pattern(`\blimit: 0\b`)

func mentionsQuota(line string) bool {
	lower := strings.ToLower(line)
	return slices.ContainsFunc(quotaPhrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
}

// succeeded reports whether agy says that nothing went wrong. It says SUCCESS after a denial or a timeout too.
func (r *result) succeeded() bool {
	return r != nil && r.Status == "SUCCESS" && r.FinishedReason == "" && len(r.Denied) == 0
}

// explain says why a turn or a listing gave no answer. res is nil when no result came.
func explain(res *result, r report, exitCode int) *engine.Failure {
	fail := func(status record.Status, format string, args ...any) *engine.Failure {
		return &engine.Failure{Status: status, Message: fmt.Sprintf(format, args...)}
	}
	quiet := res.succeeded() || (res == nil && exitCode == 0)
	if res == nil {
		res = &result{}
	}
	cause := text.Line(cmp.Or(res.Error, r.detail.Message, r.first, strings.Join(r.last, "; ")), maxMessageText)
	says := func(phrases ...string) bool {
		all := strings.ToLower(cmp.Or(res.Error, r.first) + "\n" + r.detail.Message + "\n" + r.detail.Status)
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(all, p) })
	}
	ranOut := res.FinishedReason == "print_timeout" || r.timedOut

	switch {
	case r.signedOut:
		return authFailure(signedOutMessage)
	case says(quotaPhrases...) && zeroLimit().MatchString(res.Error+r.detail.Message):
		// Waiting would not help, although the message names a time to try again.
		return fail(record.QuotaExhausted, "this API key has no quota at all for that model, as is usual for a free key: "+
			"use --model flash, or turn billing on. agy said: %s", cause)
	case says(quotaPhrases...):
		// agy marks this as retryable, which it is not.
		return fault.Agent{Name: Name}.Exhausted(cause, time.Time{})
	case ranOut && r.quota != "":
		// agy tries again until its time is up, and then reports only that.
		return fault.Agent{Name: Name}.Exhausted(r.quota, time.Time{})
	case ranOut:
		return fail(record.Timeout, "agy ran out of its own time: %s", cmp.Or(cause, "the answer may be incomplete"))
	case says("authentication required", "authentication failed", "authentication expired", "unauthenticated",
		"please sign in", "api_key_invalid", "api key not valid"):
		return authFailure(signedOutMessage)
	case len(res.Denied) > 0 || r.denied:
		return fail(record.Denied, "agy stopped at an action that needs approval (%s): allow it in agy's permission rules, or let locum skip agy's approvals",
			cmp.Or(text.List(res.deniedActions(), 5), "it does not say which"))
	case res.FinishedReason == "interrupted" || res.Error == "interrupted" || res.Status == "INTERRUPTED" || res.Status == "CANCELED":
		return fail(record.Interrupted, "agy was interrupted")
	case quiet:
		return fail(record.NoOutput, "agy ended without an answer%s", after(": ", cause))
	case says("invalid model selection"):
		return fail(record.Error, "agy: %s; `locum models` lists what this account can use", cause)
	case exitCode == exitUsage && says("flags provided but not defined"):
		return fail(record.Error, "this agy is too old (%s): run `agy update`", cause)
	}
	f := fail(record.Error, "agy failed: %s", cmp.Or(cause, strings.TrimSpace(res.Status+" "+res.FinishedReason), "no reason given"))
	if res.Status == "" && res.Error == "" {
		f.Message = fmt.Sprintf("agy ended with exit code %d before it finished%s", exitCode, after(": ", cause))
	}
	if r.detail.Retryable != nil {
		f.Transient = *r.detail.Retryable
	} else {
		f.Transient = says("code 503", "error 503", "503 service", "service unavailable", "connection reset")
	}
	return f
}

func after(separator, s string) string {
	if s == "" {
		return ""
	}
	return separator + s
}

func (r *result) deniedActions() []string {
	var names []string
	for _, d := range r.Denied {
		names = append(names, cmp.Or(d.Action, d.Name, "unknown"))
	}
	return names
}
