// Package fault tells from an agent's error message whether it needs a sign-in, has run out of quota, or neither.
package fault

import (
	"fmt"
	"regexp"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// A status code counts only where it stands alone: not in a port, a path, an id or a line number.
const beforeCode, afterCode = `(?:^|[\s(\[]|"(?:code|status)":\s*)`, `(?:$|[\s:,)\]}])`

var (
	signIn = pattern(beforeCode + `401` + afterCode + `|unauthori[sz]ed|unauthenticated|authentication[ _](?:failed|error|required)` +
		`|failed to authenticate|not (?:logged|signed) in|/login\b|(?:log|sign) ?in again` +
		`|(?:invalid|incorrect|missing|no)[ _](?:x-)?api[ _-]key|api[ _]key (?:is )?(?:missing|not valid|invalid|expired)` +
		`|missing environment variable|invalid_grant|token (?:has |is )?(?:expired|been revoked)|could not be refreshed|(?:oauth|token) refresh failed|/oauth/token\b`)
	quota = pattern(beforeCode + `4(?:29|02)` + afterCode + `|rate[ _]limit|usage[ _]limit|hit your [\w -]*limit|too many requests` +
		`|resource[ _]exhausted|insufficient[ _](?:quota|credits|balance)|credit balance|out of credits` +
		`|(?:exceeded|exhausted) your [\w ]*(?:quota|capacity)|(?:^|[^k] )quota (?:exceeded|exhausted)`)
)

func pattern(expr string) func() *regexp.Regexp {
	return text.Pattern(`(?i)` + expr)
}

// Agent words the failures of one agent.
type Agent struct {
	Name string
	// SignIn says how the user signs in to it.
	SignIn string
}

// Classify returns the failure that an error message stands for. Never give it the model's own text.
func (a Agent) Classify(message string) *engine.Failure {
	switch {
	case signIn().MatchString(message):
		return a.SignedOut(message)
	case quota().MatchString(message):
		return a.Exhausted(message, time.Time{})
	default:
		return &engine.Failure{Status: record.Error, Message: a.Name + ": " + clip(message)}
	}
}

// SignedOut returns the failure of an agent that has no valid login.
func (a Agent) SignedOut(message string) *engine.Failure {
	return &engine.Failure{
		Status:  record.AuthRequired,
		Message: fmt.Sprintf("%s is not signed in; %s. It said: %s", a.Name, a.SignIn, clip(message)),
	}
}

// NoCredentials returns the failure of an agent that was not started, since no login or key was found for it.
func (a Agent) NoCredentials() *engine.Failure {
	return &engine.Failure{Status: record.AuthRequired, Message: fmt.Sprintf("%s is not signed in; %s", a.Name, a.SignIn)}
}

// Exhausted returns the failure of an agent that is out of quota. A zero reset time is looked for in the message.
func (a Agent) Exhausted(message string, resets time.Time) *engine.Failure {
	if resets.IsZero() {
		resets = resetTime(message, time.Now())
	}
	return &engine.Failure{
		Status:  record.QuotaExhausted,
		Message: fmt.Sprintf("%s reached a usage limit; continue the run later, or use another engine. It said: %s", a.Name, clip(message)),
		Resets:  resets,
	}
}

func clip(message string) string { return text.Clip(message, 2000) }
