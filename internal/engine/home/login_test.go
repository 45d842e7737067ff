package home

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/internal/util/launch"
)

func TestRunsThatShareAStaleLoginRefreshItOnce(t *testing.T) {
	file := t.TempDir() + "/auth.json"
	save(t, file, "stale")
	var refreshes atomic.Int32
	login := Login{File: file, Refresh: func(context.Context, launch.Launcher) error {
		refreshes.Add(1)
		return os.WriteFile(file, []byte("refreshed"), 0o600)
	}}
	var runs sync.WaitGroup
	start := make(chan struct{})
	for range 8 {
		renewal := login.Renewal()
		runs.Go(func() {
			<-start
			if renewed, err := renewal.Renew(t.Context(), nil); !renewed {
				t.Errorf("a run was given no newer login: %v", err)
			}
		})
	}
	close(start)
	runs.Wait()
	if refreshes.Load() != 1 {
		t.Errorf("it was refreshed %d times", refreshes.Load())
	}
}

func TestRenewalSaysWhetherAnotherTryIsWorthwhile(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		inKeychain, rewrites, want bool
		fails, wantErr             error
	}{
		"nothing changed":            {},
		"the program failed":         {fails: refused, wantErr: refused},
		"it failed after refreshing": {rewrites: true, fails: refused, want: true},
		"there is no file to watch":  {inKeychain: true, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			file := t.TempDir() + "/auth.json"
			if !c.inKeychain {
				save(t, file, "stale")
			}
			login := Login{File: file, Refresh: func(context.Context, launch.Launcher) error {
				if c.rewrites {
					save(t, file, "refreshed")
				}
				return c.fails
			}}
			if got, err := login.Renewal().Renew(t.Context(), nil); got != c.want || !errors.Is(err, c.wantErr) {
				t.Errorf("got %t and %v", got, err)
			}
		})
	}
}

func TestCancelLetsARefreshFinish(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	login := Login{File: t.TempDir() + "/auth.json", Refresh: func(ctx context.Context, _ launch.Launcher) error {
		cancel()
		return ctx.Err()
	}}
	_, err := login.Renewal().Renew(ctx, nil)
	must(t, err)
}

func TestOnlyRefreshTokensThatCanBeSpentAreWithheld(t *testing.T) {
	const table = `{"a":{"access":"a1","expires":1798774984558,"refresh":"%s","type":"oauth"},` +
		`"b":{"key":"k","type":"api"},"c":null,"github-copilot":{"refresh":"lasting","type":"oauth"}}`
	got, err := WithoutRefreshTokens(fmt.Sprintf(table, "r1"))
	if got != fmt.Sprintf(table, "withheld-by-locum") {
		t.Errorf("got %s and %v", got, err)
	}
}
