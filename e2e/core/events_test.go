package core_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

type event struct{ Kind, Stage, Text string }

func TestEventsNameTheStagesAndChecksInOrder(t *testing.T) {
	t.Parallel()
	w := makeProject(t)
	ask(w, "run", "--command", edit, "--check", "test -s a.txt", "--check", "grep two a.txt")
	out := w.Locum("logs", "--json", "last").Want(0)

	want := []string{"stage copy", "stage turn", "stage capture", "check test -s a.txt", "check grep two a.txt"}
	var got []string
	decoder := json.NewDecoder(strings.NewReader(out.Stdout))
	for decoder.More() {
		var e event
		if err := decoder.Decode(&e); err != nil {
			t.Fatalf("decode an event: %v", err)
		}
		name := e.Kind + " " + e.Text
		if e.Kind == "stage" {
			name = "stage " + e.Stage
		}
		if slices.Contains(want, name) {
			got = append(got, name)
		}
	}
	// A stage may report its progress more than once.
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("got %q, want %q, in:\n%s", got, want, out.Stdout)
	}
}
