package patch

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

// edits returns n files of 100 lines, before and after one line is added to each.
func edits(n int) (before, after tree) {
	before, after = tree{}, tree{}
	for i := range n {
		name := fmt.Sprintf("src/%d/%d.txt", i/50, i)
		before[name] = name + numbered(100)
		after[name] = before[name] + "more\n"
	}
	return before, after
}

func BenchmarkBuild(b *testing.B) {
	for _, n := range []int{1, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			before, after := edits(n)
			for b.Loop() {
				build(b, before, after)
			}
		})
	}
}

func BenchmarkApply(b *testing.B) {
	for _, n := range []int{1, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			before, after := edits(n)
			patches, root, journal := []*Patch{build(b, before, after), build(b, after, before)}, before.write(b, b.TempDir()), b.TempDir()
			for i := 0; b.Loop(); i++ {
				_, err := patches[i%2].Apply(b.Context(), root, ApplyOptions{Journal: journal})
				must(b, err)
			}
		})
	}
}

func BenchmarkHugeFile(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		builder, err := NewBuilder(b.TempDir())
		must(b, err)
		img, err := builder.Store(Regular, io.LimitReader(rand.NewChaCha8([32]byte{}), 500<<20))
		must(b, err)
		p, err := builder.Finish(b.Context(), []Change{{Path: "huge", New: img}})
		must(b, err)
		_, err = p.Apply(b.Context(), b.TempDir(), ApplyOptions{})
		must(b, err)
	}
}
