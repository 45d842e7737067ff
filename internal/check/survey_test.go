package check

import (
	"runtime"
	"syscall"
	"testing"
	"time"
)

// BenchmarkDetectionOnGosTree finds the checks of the Go installation that runs it, and reads its folders itself.
// On a busy machine, the processor time and the fastest round say more than the mean.
func BenchmarkDetectionOnGosTree(b *testing.B) {
	root := runtime.GOROOT() //nolint:staticcheck // The benchmark runs where it was built.
	before := processorTime(b)
	fastest := time.Hour
	for b.Loop() {
		began := time.Now()
		pl, err := Resolve(root, "src", Given{})
		if err != nil || len(pl.Checks) == 0 {
			b.Fatalf("got %+v, %v", pl.Checks, err)
		}
		fastest = min(fastest, time.Since(began))
	}
	b.ReportMetric((processorTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(fastest.Seconds()*1000, "fastest-ms")
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
