package patch

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

// Each block of the text is far enough from the next to be a hunk of its own.
func TestPickedHunksLandAloneAndTheRestFollows(t *testing.T) {
	t.Parallel()
	content := rapid.SampledFrom([]string{"", "one\n", "two\r\n", "@@ \n\\ x\n", "+ one\n\n"})
	seeded.Check(t, func(t *rapid.T) {
		var before, after, want string
		var picked []bool
		for block := range rapid.IntRange(1, 4).Draw(t, "blocks") {
			gap := strings.ReplaceAll(numbered(8), "line", fmt.Sprint("gap ", block))
			old := content.Draw(t, "old")
			edited := fmt.Sprint(content.Draw(t, "new"), "edit ", block, "\n")
			pick := block == 0 || rapid.Bool().Draw(t, "pick")
			picked = append(picked, pick)
			before += old + gap
			after += edited + gap
			if pick {
				want += edited + gap
			} else {
				want += old + gap
			}
		}
		lastIsPicked := rapid.Bool().Draw(t, "pick the open end")
		picked = append(picked, lastIsPicked)
		want += map[bool]string{false: "old end", true: "new end"}[lastIsPicked]
		old := tree{"f": before + "old end", "other": "1"}
		result := tree{"f": after + "new end", "other": "2"}

		p := build(t, old, result)
		hunks, err := p.Hunks("f")
		if err != nil || len(hunks) != len(picked) {
			t.Fatalf("got %q, %v; want %d hunks", hunks, err, len(picked))
		}
		var first []record.Pick
		rest := []record.Pick{{Path: "other"}}
		for i, h := range hunks {
			pick := record.Pick{Path: "f", Hunks: []string{h.Header}}
			if picked[i] {
				first = append(first, pick)
			} else {
				rest = append(rest, pick)
			}
		}
		root := old.write(t, tempDir(t))
		applyPart(t, p, root, first)
		wantTree(t, root, tree{"f": want, "other": "1"})
		applyPart(t, p, root, rest)
		wantTree(t, root, result)

		early, _ := p.CoveredBy(first)
		late, _ := p.CoveredBy(append(first, rest...))
		if early || !late {
			t.Fatalf("covered by the first part: %v, by both: %v", early, late)
		}
	})
}

func applyPart(t failer, p *Patch, root string, picks []record.Pick) {
	t.Helper()
	part, err := p.Part(context.Background(), tempDir(t), picks)
	must(t, err)
	_, err = part.Apply(context.Background(), root, ApplyOptions{})
	must(t, err)
}

func TestPartRefusesWhatThePatchLacks(t *testing.T) {
	t.Parallel()
	p := build(t, tree{"f": "a\n", "bin": "\x00"}, tree{"f": "b\n", "bin": "\x00b", "new": "c\n"})
	for _, pick := range []record.Pick{
		{Path: "missing"},
		{Path: "f", Hunks: []string{"@@ -9,1 +9,1 @@"}},
		{Path: "bin", Hunks: []string{"@@ -1,1 +1,1 @@"}},
		{Path: "new", Hunks: []string{"@@ -0,0 +1,1 @@"}},
	} {
		if _, err := p.Part(t.Context(), t.TempDir(), []record.Pick{pick}); err == nil {
			t.Errorf("%+v was accepted", pick)
		}
	}
}
