package sandbox_test

import (
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// BenchmarkRun measures a box's whole life around a program that does nothing.
func BenchmarkRun(b *testing.B) {
	b.Setenv("HOME", b.TempDir())
	p := sandbox.Policy{Project: b.TempDir(), Workspace: b.TempDir(), Cache: b.TempDir()}
	for _, e := range available(sandbox.Off) {
		b.Run(string(e), func(b *testing.B) {
			for b.Loop() {
				box, err := sandbox.New(e, p)
				if err != nil {
					b.Fatal(err)
				}
				if code, err := launch.Run(b.Context(), box, launch.Command{Path: "true"}); code != 0 || err != nil {
					b.Fatal(code, err)
				}
				if err := box.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
