package lines

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func split(input string, chunk, limit int) (got []string) {
	w := Writer{Limit: limit, Handle: func(l Line) { got = append(got, fmt.Sprintf("%d %s", l.Kind, l.Data)) }}
	for piece := range slices.Chunk([]byte(input), chunk) {
		_, _ = w.Write(piece)
	}
	w.Flush()
	return got
}

func TestLinesAreSortedByKind(t *testing.T) {
	input := "\ufeff{\"a\":\"é\u2028\"}\r\n\n banner\n[1]\n{\"cut\":\n{\"long\":\"0123456789abcdef\"}\n{}"
	want := []string{"0 {\"a\":\"é\u2028\"}", "1 banner", "1 [1]", `1 {"cut":`, `2 {"long":"0123456789a`, "0 {}"}
	for _, chunk := range []int{1, 3, 1000} {
		if got := split(input, chunk, 20); !slices.Equal(got, want) {
			t.Errorf("in pieces of %d: got %q, want %q", chunk, got, want)
		}
	}
}

func TestLongRecordArrivesWhole(t *testing.T) {
	long := `{"a":"` + strings.Repeat("x", 5<<20) + `"}`
	var got []string
	if err := Read(strings.NewReader(long), func(l Line) { got = append(got, string(l.Data)) }); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, []string{long}) {
		t.Errorf("got %d lines, want the one record", len(got))
	}
}

func TestEndlessLineIsNotKept(t *testing.T) {
	w := Writer{Limit: 1 << 16}
	for range 1000 {
		_, _ = w.Write(make([]byte, 4096))
	}
	if cap(w.pending) > 2*headSize {
		t.Errorf("holds %d bytes", cap(w.pending))
	}
}

func FuzzChunkingChangesNothing(f *testing.F) {
	f.Add("{}\nnoise\n{\"a\":\"é\"}", uint8(2))
	f.Fuzz(func(t *testing.T, input string, chunk uint8) {
		if got, want := split(input, int(chunk)+1, 16), split(input, len(input)+1, 16); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
