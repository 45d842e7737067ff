package filelock_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/locum/locum/internal/util/filelock"
)

func TestAWriterWaitsForEveryReaderAndSaysSoOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "new", "lock")
		for _, hold := range []time.Duration{time.Second, 2 * time.Second} {
			reader, err := filelock.Shared(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			time.AfterFunc(hold, func() { _ = reader.Close() })
		}
		began := time.Now()
		notices := 0
		writer, err := filelock.Exclusive(t.Context(), path, func() { notices++ })
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		if waited := time.Since(began); notices != 1 || waited < 2*time.Second {
			t.Errorf("%d notices after %v", notices, waited)
		}
	})
}

func TestACancelledWaitGivesTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	holder, err := filelock.Exclusive(t.Context(), path, func() { t.Error("waited for a free lock") })
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	cause := errors.New("the user left")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	if _, err := filelock.Exclusive(ctx, path, func() { cancel(cause) }); !errors.Is(err, cause) {
		t.Errorf("the error is %v", err)
	}
}
