package drive

import (
	"fmt"
	"strings"
)

// clipHalf is how many bytes a Clipped keeps of each end.
const clipHalf = 512 << 10

// Clipped is a writer that keeps the first and last half megabyte of any amount of text.
type Clipped struct {
	head, tail []byte
	total      int64
}

// Write never fails.
func (c *Clipped) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(len(p), clipHalf-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[max(n, len(p)-clipHalf):]...)
	if len(c.tail) > 4*clipHalf {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-clipHalf:]...)
	}
	return len(p), nil
}

// Len is the number of bytes written.
func (c *Clipped) Len() int64 { return c.total }

// String returns valid UTF-8, and says how much is missing.
func (c *Clipped) String() string {
	tail := c.tail[max(0, len(c.tail)-clipHalf):]
	gap := ""
	if missing := c.total - int64(len(c.head)+len(tail)); missing > 0 {
		gap = fmt.Sprintf("\n[… %d bytes left out …]\n", missing)
	}
	return strings.ToValidUTF8(string(c.head)+gap+string(tail), "\uFFFD")
}

// Tail returns the last few lines, which is where a program says why it failed.
func (c *Clipped) Tail() string {
	const limit = 1500
	s := strings.TrimSpace(c.String())
	if len(s) > limit {
		s = "…" + strings.ToValidUTF8(s[len(s)-limit:], "")
	}
	return s
}
