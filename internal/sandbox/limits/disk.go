package limits

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/util/dirs"
)

const (
	// diskMargin allows for others who free space while the command fills it.
	diskMargin = 1e9
	// restFactor is how many times longer than a walk the pause after it is.
	restFactor = 50
	// clockLag is how far the clock that stamps files may be behind.
	clockLag = 10 * time.Millisecond
)

// diskGauge measures what a command has written. Walking its folders is slow, and asking a disk for its free space is
// not. So it walks only when the disks have lost enough space for the command to be near its cap.
type diskGauge struct {
	folders []string
	limit   int64
	began   time.Time

	// free is the space that the disks had at the last look.
	free int64
	// atMost is what the last walk found, plus all the space that the disks have lost since.
	atMost int64
	// nextWalk is the earliest time for another.
	nextWalk time.Time
}

func newDiskGauge(folders []string, limit int64) *diskGauge {
	g := &diskGauge{limit: limit, began: time.Now().Add(-clockLag)}
	// Sorted, a folder comes before those inside it.
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		if !slices.ContainsFunc(g.folders, func(outer string) bool { return dirs.Within(outer, folder) }) {
			g.folders = append(g.folders, folder)
		}
	}
	g.free = g.freeSpace()
	return g
}

// exceeded reports whether the command has written more than its cap. A walk gives up when ctx ends.
func (g *diskGauge) exceeded(ctx context.Context) bool {
	free := g.freeSpace()
	g.atMost += max(g.free-free, 0)
	g.free = free
	now := time.Now()
	if g.atMost+diskMargin <= g.limit || now.Before(g.nextWalk) {
		return false
	}
	written := g.written(ctx)
	if ctx.Err() == nil {
		g.atMost = written
		g.nextWalk = now.Add(restFactor * time.Since(now))
	}
	return written > g.limit
}

// hurry lets the next look walk without resting first.
func (g *diskGauge) hurry() { g.nextWalk = time.Time{} }

func (g *diskGauge) freeSpace() int64 {
	var free int64
	seen := map[unix.Fsid]bool{}
	for _, folder := range g.folders {
		var disk unix.Statfs_t
		if unix.Statfs(folder, &disk) == nil && !seen[disk.Fsid] {
			seen[disk.Fsid] = true
			free += int64(disk.Bfree * uint64(disk.Bsize))
		}
	}
	return free
}

// written adds up the space of the files that have changed since the command began. Those that it cannot see do not count.
func (g *diskGauge) written(ctx context.Context) int64 {
	var total int64
	// A file with several names counts once.
	linked := map[uint64]bool{}
	count := func(path string, _ fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err == nil && unix.Lstat(path, &stat) == nil && stat.Ctim.Nano() >= g.began.UnixNano() && !linked[stat.Ino] {
			total += stat.Blocks * 512
			if stat.Nlink > 1 {
				linked[stat.Ino] = true
			}
		}
		return ctx.Err()
	}
	for _, folder := range g.folders {
		_ = filepath.WalkDir(folder, count) // Only the end of ctx stops it.
	}
	return total
}
