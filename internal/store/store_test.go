package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/locum/locum/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, cancelled func()) (Store, *Live, record.Result) {
	t.Helper()
	s, r := Store{Dir: t.TempDir()}, record.Result{Status: record.Running, Project: "/p", Started: time.Now()}
	live, err := s.Create(record.Request{}, &r, cancelled)
	must(t, err)
	t.Cleanup(func() { _ = live.Close() })
	return s, live, r
}

func TestADeadRunIsUnfinishedAndNotAlive(t *testing.T) {
	cancelled := make(chan struct{})
	s, live, r := create(t, func() { close(cancelled) })
	if alive, err := s.Alive(r.ID); !alive {
		t.Fatalf("a held run is not alive: %v", err)
	}
	must(t, s.Cancel(r.ID))
	<-cancelled
	must(t, live.Abandon())
	must(t, s.Cancel(r.ID))
	ids, _ := s.Unfinished()
	if alive, err := s.Alive(r.ID); alive || err != nil || !slices.Equal(ids, []string{r.ID}) {
		t.Errorf("alive %v, unfinished %q, error %v", alive, ids, err)
	}
}

func TestASealSurvivesApplyAndNothingElse(t *testing.T) {
	s, _, r := create(t, func() {})
	r.Status, r.Ended = record.PatchReady, r.Started.Add(time.Minute)
	must(t, touch(filepath.Join(r.Bundle, record.PatchDir, "index.json")))
	must(t, s.Seal(r))
	// This is how the first release marked a run as applied.
	file := filepath.Join(r.Bundle, record.ResultFile)
	sealed, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, append([]byte("{\n  \"applied_at\": \"2026-01-02T03:04:05Z\","), sealed[1:]...), 0o600))
	if _, problems, err := Verify(r.Bundle); len(problems) > 0 || err != nil {
		t.Errorf("an applied bundle has problems %q, error %v", problems, err)
	}
	r, err = s.Result(r.ID)
	must(t, err)
	r.Verified = true
	must(t, s.Save(r))
	if _, problems, _ := Verify(r.Bundle); !slices.Equal(problems, []string{"result.json was changed"}) {
		t.Errorf("an edited result has problems %q", problems)
	}
	must(t, s.Remove(r))
	must(t, touch(filepath.Join(s.Dir, "applied", r.ID)))
	if _, err := s.Find(r.ID); !errors.Is(err, ErrNoRun) || s.AppliedAndRemoved(r.ID).IsZero() || !s.AppliedAndRemoved("..").IsZero() {
		t.Errorf("after removal, Find gives %v, and it was applied at %v", err, s.AppliedAndRemoved(r.ID))
	}
}

func TestATornEventIsReadOnceItIsWhole(t *testing.T) {
	s, _, r := create(t, func() {})
	var texts []string
	var offset int64
	for _, log := range []string{"{\"text\":\"a\"}\n\x00\x00\n{\"te", "{\"text\":\"a\"}\n\x00\x00\n{\"text\":\"b\"}\n"} {
		err := os.WriteFile(filepath.Join(r.Bundle, record.EventsFile), []byte(log), 0o600)
		must(t, err)
		offset, err = s.ReadEvents(r.ID, offset, func(e record.Event) { texts = append(texts, e.Text) })
		must(t, err)
	}
	if !slices.Equal(texts, []string{"a", "b"}) {
		t.Errorf("read %q", texts)
	}
}

func TestSeatsGoInOrderOfArrival(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	first, err := s.Seat(t.Context(), 1, nil)
	must(t, err)
	const waiters = 3
	seated := make(chan int, waiters)
	for i := range waiters {
		queued := make(chan struct{})
		go func() {
			seat, err := s.Seat(t.Context(), 1, func() { close(queued) })
			if seated <- i; err == nil {
				_ = seat.Close()
			}
		}()
		<-queued
	}
	must(t, first.Close())
	for want := range waiters {
		if got := <-seated; got != want {
			t.Errorf("run %d got the turn of run %d", got, want)
		}
	}
}

func TestALineThatACrashCutShortHidesNoOtherApply(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	must(t, s.AppendApplies("/p", Entry{Action: Applied, Run: "first"}, Entry{Action: Applied, Run: "torn"}))
	must(t, os.Truncate(s.appliesFile("/p"), s.AppliesSize("/p")-5))
	must(t, s.AppendApplies("/p", Entry{Action: Applied, Run: "last"}))
	entries, err := s.Applies("/p")
	must(t, err)
	if len(entries) != 2 || entries[0].Run != "first" || entries[1].Run != "last" {
		t.Errorf("got %+v", entries)
	}
}
