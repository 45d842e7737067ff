package check

import (
	"runtime"
	"testing"
)

// BenchmarkDetectionOnGosTree finds the checks of the Go installation that runs it, a tree of some 15,000 files.
func BenchmarkDetectionOnGosTree(b *testing.B) {
	root := runtime.GOROOT() //nolint:staticcheck // The benchmark runs where it was built.
	for b.Loop() {
		pl, err := Resolve(root, "src", Given{})
		if err != nil || len(pl.Checks) == 0 {
			b.Fatalf("got %+v, %v", pl.Checks, err)
		}
	}
}
