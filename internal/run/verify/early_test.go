package verify

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPassThatNeverEndsSpendsTheBudget(t *testing.T) {
	for name, c := range map[string]struct {
		testRun time.Duration
		isFinal bool
		// want is how long the pass goes on, if it would take an hour.
		want time.Duration
	}{
		"slow tests":    {testRun: time.Minute, want: 3 * time.Minute},
		"quick tests":   {testRun: time.Second, want: 30 * time.Second},
		"a final patch": {testRun: time.Second, isFinal: true, want: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				allowance := &budget{testRun: c.testRun}
				e := &early{budget: allowance}
				work := e.withinBudget(takeAnHour, allowance)
				if c.isFinal {
					e.makeFinal()
				}
				began := time.Now()
				_, err := work(t.Context(), nil)
				if took := time.Since(began); took != c.want || (err == nil) != c.isFinal {
					t.Errorf("it ended after %v with %v, want after %v", took, err, c.want)
				}
				if allowance.exhausted() == c.isFinal {
					t.Errorf("the budget has spent %v", allowance.spent)
				}
			})
		})
	}
}

func takeAnHour(ctx context.Context, _ *Verifier) (outcome, error) {
	select {
	case <-ctx.Done():
		return outcome{}, ctx.Err()
	case <-time.After(time.Hour):
		return outcome{}, nil
	}
}
