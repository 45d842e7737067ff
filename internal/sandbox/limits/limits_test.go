package limits

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSampleListing(t *testing.T) {
	const listing = `
   10     1   9000   0:00.01
   11    10   1000   1:02.50
   12    11     24   0:00.25
   20     1 500000 100:00.00
`
	want := sample{memory: 1 << 20, threads: 2, processorTime: 62750 * time.Millisecond}
	if got := sampleListing(listing, 10); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDiskCountsEachNewFileOnce(t *testing.T) {
	const megabyte = 1 << 20
	dir := t.TempDir()
	write(t, dir+"/inner/new", strings.Repeat("x", megabyte))
	if err := os.Link(dir+"/inner/new", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	write(t, dir+"/inner/other", strings.Repeat("x", megabyte))
	gauge := newDiskGauge([]string{dir + "/inner", dir}, megabyte)

	gauge.began = time.Now().Add(time.Hour)
	if got := gauge.written(t.Context()); got != 0 {
		t.Errorf("older files counted as %d bytes", got)
	}
	gauge.began = time.Now().Add(-time.Hour)
	if got := gauge.written(t.Context()); got/megabyte != 2 {
		t.Errorf("two megabytes counted as %d bytes", got)
	}
}

func TestDiskIsNotWalkedFarFromTheCap(t *testing.T) {
	gauge := newDiskGauge([]string{t.TempDir()}, 1e15)
	if gauge.exceeded(t.Context()) || !gauge.nextWalk.IsZero() {
		t.Error("the folder was walked")
	}
}
