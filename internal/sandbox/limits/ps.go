package limits

import (
	"fmt"
	"strings"
	"time"
)

// sampleListing samples the descendants of keeper in the output of macOS's ps. Each counts as one thread.
// The columns are the process, its parent, its kilobytes, and its time as minutes:seconds.
func sampleListing(listing string, keeper int) sample {
	type row struct {
		id                 int
		kilobytes, minutes int64
		seconds            float64
	}
	children := map[int][]row{}
	for line := range strings.Lines(listing) {
		var r row
		var parent int
		_, err := fmt.Sscanf(line, "%d %d %d %d:%f", &r.id, &parent, &r.kilobytes, &r.minutes, &r.seconds)
		if err == nil && r.id != keeper {
			children[parent] = append(children[parent], r)
		}
	}
	var s sample
	for queue := children[keeper]; len(queue) > 0; {
		r := queue[0]
		queue = append(queue[1:], children[r.id]...)
		s.memory += r.kilobytes * 1024
		s.threads++
		s.processorTime += time.Duration(r.minutes)*time.Minute + time.Duration(r.seconds*float64(time.Second))
	}
	return s
}
