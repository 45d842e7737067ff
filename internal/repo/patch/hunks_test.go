package patch

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

func TestGitAppliesSmallEditsOfLongFiles(t *testing.T) {
	t.Parallel()
	seeded.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"x\n", "x\n", "x\n", "x\n", "xx\n", "\n", "a\n", "b\n", "c\n", "open"})
		// In this one, the added line slides to the end of its context.
		before, after := tree{"slide": "a\nu\nx\nx\nx\nx\nx\nend\n"}, tree{"slide": "b\nu\nx\nx\nx\nx\nx\nx\nend\n"}
		for _, name := range strings.Split("abcdefgh", "") {
			lines := rapid.SliceOfN(line, 10, 40).Draw(t, "lines")
			before[name] = strings.Join(lines, "")
			for range 2 {
				at := rapid.IntRange(0, len(lines)).Draw(t, "at")
				lines = slices.Replace(lines, at, min(at+rapid.IntRange(0, 2).Draw(t, "gone"), len(lines)), rapid.SliceOfN(line, 0, 2).Draw(t, "new")...)
			}
			after[name] = strings.Join(lines, "")
		}
		root := before.write(t, tempDir(t))
		runGit(t, root, "apply", build(t, before, after).DiffFile())
		wantTree(t, root, after)
	})
}
