package caplog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/caplog"
	"github.com/locum/locum/internal/util/seeded"
)

func TestKeepsHeadAndTail(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log")
	seeded.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(2, 60).Draw(t, "limit")
		chunks := rapid.SliceOf(rapid.StringN(0, 40, -1)).Draw(t, "chunks")
		w, err := caplog.Create(path, int64(limit))
		if err != nil {
			t.Fatal(err)
		}
		for _, chunk := range chunks {
			if n, err := w.Write([]byte(chunk)); n != len(chunk) || err != nil {
				t.Fatalf("wrote %d of %d: %v", n, len(chunk), err)
			}
		}
		want, tail := strings.Join(chunks, ""), limit/2
		head := want[:min(len(want), limit-tail)]
		if got, _ := os.ReadFile(path); string(got) != head {
			t.Fatalf("before Close: got %q, want %q", got, head)
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		if len(want) > limit {
			want = fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(want)-limit, want[len(want)-tail:])
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestConcurrentWritesStayWhole(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log")
	w, err := caplog.Create(path, 500)
	if err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for range 100 {
		writers.Go(func() { fmt.Fprint(w, "line\n") })
	}
	writers.Wait()
	for range 2 {
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != strings.Repeat("line\n", 100) {
		t.Errorf("got %q", got)
	}
	if _, err := w.Write([]byte("late")); err == nil {
		t.Error("a write after Close succeeded")
	}
}
