package bench_test

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// bars are the times of one tree, in the order of barNames.
type bars struct {
	input string
	times [5]time.Duration
}

var (
	barNames   = [5]string{"one git status", "locum run, warm", "locum run, cold", "git worktree: add, diff, remove", "v1 wrapper's git steps (replay)"}
	barColours = [5]string{"#9aa4af", "#1a7f37", "#7bc98f", "#c9a26b", "#d98880"}
)

// chart draws the trees' times on a logarithmic axis.
func (t table) chart() string {
	const left, decade, line = 230, 92, 19
	x := func(d time.Duration) float64 {
		return decade * max(math.Log10(float64(d)/float64(time.Millisecond)), 0.02)
	}
	height := 62 + len(t.bars)*(6*line+8)
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="740" height="%d" font-family="sans-serif" font-size="12">`+"\n", height)
	b.WriteString(`<rect width="100%" height="100%" fill="#fff"/><text x="12" y="22" font-size="14" font-weight="bold">A one-line edit, whole process (median, logarithmic axis)</text>` + "\n")
	for d := time.Millisecond; d <= 100*time.Second; d *= 10 {
		fmt.Fprintf(&b, `<path d="M%.0f 34V%d" stroke="#e3e6ea"/>`, left+x(d), height-24)
		fmt.Fprintf(&b, `<text x="%.0f" y="%d" text-anchor="middle" fill="#666">%s</text>`+"\n", left+x(d), height-10, short(d))
	}
	y := 34
	for _, group := range t.bars {
		y += line
		fmt.Fprintf(&b, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y-4, group.input)
		for i, d := range group.times {
			fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+12, barNames[i])
			fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%.0f" height="14" fill="%s"/>`, left, y+1, x(d), barColours[i])
			fmt.Fprintf(&b, `<text x="%.0f" y="%d">%s</text>`+"\n", left+x(d)+6, y+12, short(d))
			y += line
		}
		y += 8
	}
	return b.String() + "</svg>\n"
}
