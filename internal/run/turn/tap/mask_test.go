package tap

import (
	"slices"
	"strings"
	"testing"
)

func TestKeysAreMaskedHoweverTheyArrive(t *testing.T) {
	const key = "sk-0123456789abcdef"
	for name, value := range map[string]string{"MASK_KEY": key, "MASK_SHORT_KEY": "and", "MASK_MODEL": "a-model-with-a-long-name"} {
		t.Setenv(name, value)
	}
	stream := []byte("sk-" + key + " and " + key + "\na-model-with-a-long-name sk-01")
	for size := 1; size <= len(stream); size++ {
		var got strings.Builder
		m := &mask{to: &got, keys: keysIn([]string{"MASK_*"})}
		for piece := range slices.Chunk(stream, size) {
			if n, err := m.Write(piece); n != len(piece) || err != nil {
				t.Fatal(n, err)
			}
		}
		if m.flush(); got.String() != "sk-<redacted> and <redacted>\na-model-with-a-long-name sk-01" {
			t.Errorf("in pieces of %d: %q", size, got.String())
		}
	}
}
