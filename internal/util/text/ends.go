package text

import (
	"fmt"
	"slices"
)

// gapNote stands between the two ends of a text whose middle is missing.
func gapNote(missing int64) string {
	return fmt.Sprintf("\n[… %d bytes left out …]\n", missing)
}

// Ends is Clip for a stream of any length. The caller keeps the head, in memory or in a file, and Ends keeps the tail.
type Ends struct {
	headRoom  int64
	tailLimit int64
	// ring grows to tailLimit bytes. After that, new bytes replace the oldest.
	ring []byte
	// pastHead counts the bytes that came after the head.
	pastHead int64
}

// NewEnds returns an Ends for a head and a tail of these sizes in bytes. The tail's size must be positive.
func NewEnds(head, tail int64) *Ends {
	return &Ends{headRoom: head, tailLimit: tail}
}

// Add takes the next piece of the stream, and returns the part of it that belongs to the head.
func (e *Ends) Add(piece []byte) (head []byte) {
	head = piece[:min(e.headRoom, int64(len(piece)))]
	e.headRoom -= int64(len(head))
	for rest := piece[len(head):]; len(rest) > 0; {
		taken := e.keep(rest)
		e.pastHead += int64(taken)
		rest = rest[taken:]
	}
	return head
}

// keep puts as much of piece into the ring as fits before the ring's end, and returns how much that is.
func (e *Ends) keep(piece []byte) int {
	if e.pastHead >= e.tailLimit {
		return copy(e.ring[e.pastHead%e.tailLimit:], piece)
	}
	fits := min(int(e.tailLimit-e.pastHead), len(piece))
	e.ring = append(e.ring, piece[:fits]...)
	return fits
}

// Rest returns what follows the head: a line that says how much is missing, if anything is, and then the tail.
func (e *Ends) Rest() []byte {
	missing := e.pastHead - e.tailLimit
	if missing <= 0 {
		return slices.Clone(e.ring)
	}
	oldest := e.pastHead % e.tailLimit
	return slices.Concat([]byte(gapNote(missing)), e.ring[oldest:], e.ring[:oldest])
}
