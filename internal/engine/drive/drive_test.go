package drive

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
)

func TestOptionsAreRefusedWithTheirRemedy(t *testing.T) {
	for want, o := range map[string]engine.Options{
		"valid model":        {Model: "--yolo"},
		"valid conversation": {Conversation: "-x"},
		"control character":  {Model: "a\x00"},
		"one of low, high":   {Effort: "huge"},
		"leave out --agent":  {Agent: "reviewer"},
	} {
		if err := (Choices{Efforts: []string{"low", "high"}}).Check("x", o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

func TestOnlyPicturesPassAsImages(t *testing.T) {
	path := t.TempDir() + "/a.png"
	if err := os.WriteFile(path, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadImages([]string{path}); err == nil || !strings.Contains(err.Error(), "not a PNG") {
		t.Errorf("got %v", err)
	}
}

func TestCloseStopsTheTurnAndKeepsWhatItHad(t *testing.T) {
	began, ended := make(chan struct{}), make(chan engine.Outcome)
	s := Open(t.Context(), nil, engine.Options{Conversation: "old"}, func(ctx context.Context, turn *Turn) error {
		turn.Say("first")
		turn.Call("shell", "")
		turn.Say("half")
		close(began)
		<-ctx.Done()
		return ctx.Err()
	})
	go func() { ended <- s.Turn(t.Context(), engine.Prompt{}, func(record.Event) {}) }()
	<-began
	_ = s.Close()
	if o := <-ended; o.Failure.Status != record.Cancelled || o.Answer != "half" || o.Conversation != "old" || o.Afresh {
		t.Errorf("outcome is %+v", o)
	}
}

func TestClippedStaysSmall(t *testing.T) {
	var c Clipped
	piece := []byte(strings.Repeat("é", 5001))
	for range 5000 {
		_, _ = c.Write(piece)
	}
	if held := cap(c.head) + cap(c.ends.Rest()); held > 8*clipHalf {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestALostConversationGetsTheRecap(t *testing.T) {
	s := Open(t.Context(), nil, engine.Options{Conversation: "old"}, func(_ context.Context, turn *Turn) error {
		if turn.Lost = turn.Options.Conversation != ""; !turn.Lost {
			turn.Conversation, turn.Answer = "new", turn.Prompt.Text
		}
		return nil
	})
	defer s.Close()
	if o := s.Turn(t.Context(), engine.Prompt{Text: "go on", Recap: "all of it"}, func(record.Event) {}); o.Answer != "all of it" || !o.Afresh {
		t.Errorf("outcome is %+v", o)
	}
}
