package fault

import (
	"testing"
	"time"

	"github.com/locum/locum/internal/record"
)

func TestMessagesGetTheirStatus(t *testing.T) {
	for status, messages := range map[record.Status][]string{
		record.AuthRequired: {
			`401: {"message":"no"}`, `{"error":{"code":401}}`, "Invalid API key", "invalid x-api-key", "OAuth token has expired",
			"Missing environment variable: `OPENAI_API_KEY`.", "API key not valid",
		},
		record.QuotaExhausted: {
			"last status: 429", "You've hit your weekly limit", "Credit balance is too low", "Quota exceeded for this metric",
			"You exceeded your current quota", "RESOURCE_EXHAUSTED",
		},
		record.Error: {
			"500 from http://localhost:401/v1", "at main (cli.js:429:12)", "request req-401-429 failed", "used 14290 tokens",
			"write: disk quota exceeded", "open /tmp/401: no such file",
		},
	} {
		for _, message := range messages {
			if got := (Agent{}).Classify(message).Status; got != status {
				t.Errorf("%q is %s, want %s", message, got, status)
			}
		}
	}
}

func TestResetTimes(t *testing.T) {
	now := time.Date(2027, 12, 30, 12, 0, 0, 0, time.UTC)
	for message, want := range map[string]string{
		"try again in 1 day 2 hours, 5 minutes.": "2027-12-31 14:05:00",
		"Please retry in 36.5s.":                 "2027-12-30 12:00:36",
		"Your quota will reset after 2h3m4s.":    "2027-12-30 14:03:04",
		"Try again in ~90 min.":                  "2027-12-30 13:30:00",
		"try again at 7:53 AM.":                  "2027-12-31 07:53:00",
		"try again at Jan 3rd, 2028 7:53 PM.":    "2028-01-03 19:53:00",
		"resets 3pm (UTC)":                       "2027-12-30 15:00:00",
		"resets Jan 2 at 12am":                   "2028-01-02 00:00:00",
		"try again later":                        "0001-01-01 00:00:00",
	} {
		if got := resetTime(message, now).UTC().Format(time.DateTime); got != want {
			t.Errorf("%q gives %s, want %s", message, got, want)
		}
	}
}
