package patch

import (
	"bytes"
	"fmt"

	"github.com/rogpeppe/go-internal/diff"
)

// contextLines is how many unchanged lines a hunk shows on each side.
const contextLines = 3

// findHunks returns the hunks that turn one text into another.
// Comparing lines is the slow part, and most edits are small, so what both texts start and end with is left out of it.
func findHunks(before, after []byte) []byte {
	shorter, head, tail := min(len(before), len(after)), 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	head = bytes.LastIndexByte(before[:head], '\n') + 1
	for tail < shorter-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	// Both give back their context, and the tail also what may be only the end of a line.
	for i := 0; i < contextLines && head > 0; i++ {
		head = bytes.LastIndexByte(before[:head-1], '\n') + 1
	}
	for range contextLines + 1 {
		_, rest, _ := bytes.Cut(before[len(before)-tail:], []byte("\n"))
		tail = len(rest)
	}
	hunks := compare(before[head:len(before)-tail], after[head:len(after)-tail])
	// Among repeated lines a change can slide past its context, and git takes a hunk without any for the file's end.
	if last := bytes.LastIndexByte(hunks[:max(len(hunks)-1, 0)], '\n') + 1; tail > 0 && last > 0 && hunks[last] != ' ' {
		hunks = compare(before[head:], after[head:])
	}
	if head == 0 {
		return hunks
	}
	skipped := bytes.Count(before[:head], []byte("\n"))
	var moved []byte
	for line := range bytes.Lines(hunks) {
		var oldStart, oldCount, newStart, newCount int
		if line[0] != '@' {
			moved = append(moved, line...)
			continue
		}
		// Prove would catch a header that is misread.
		_, _ = fmt.Sscanf(string(line), hunkHeader, &oldStart, &oldCount, &newStart, &newCount)
		moved = fmt.Appendf(moved, hunkHeader, oldStart+skipped, oldCount, newStart+skipped, newCount)
	}
	return moved
}

func compare(before, after []byte) []byte {
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n+++ b\n"))
	return hunks
}

const hunkHeader = "@@ -%d,%d +%d,%d @@\n"
