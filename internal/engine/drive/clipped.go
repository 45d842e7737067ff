package drive

import (
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// clipHalf is how many bytes a Clipped keeps of each end.
const clipHalf = 512 << 10

// Clipped is a writer that keeps the first and last half megabyte of any amount of text.
type Clipped struct {
	head  []byte
	ends  *text.Ends // nil until the first write
	total int64
}

// Write never fails.
func (c *Clipped) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	if c.ends == nil {
		c.ends = text.NewEnds(clipHalf, clipHalf)
	}
	c.head = append(c.head, c.ends.Add(p)...)
	return len(p), nil
}

// Len is the number of bytes written.
func (c *Clipped) Len() int64 { return c.total }

// String returns valid UTF-8, and says how much is missing.
func (c *Clipped) String() string {
	if c.ends == nil {
		return ""
	}
	return strings.ToValidUTF8(string(c.head)+string(c.ends.Rest()), "\uFFFD")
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
