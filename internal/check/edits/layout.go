package edits

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// layout is the text of a file that mixes code and tests, with the places of its test parts.
type layout struct {
	text string
	// parts are in order, and do not overlap.
	parts []part
	// homes says where a part that the file lacks would go, by the part's home. The home "" is the file's end.
	homes map[string]int
	// codeKeys are the keys of what the file has as code, so that a part which has become code is not added again.
	codeKeys map[string]bool
	keyCount map[string]int
}

// part is a stretch of a file that serves the tests.
type part struct {
	span

	// key is the same for this part in every version of the file. Home names what it is nested in.
	key, home string
	// onlyLinks is set for a part that says what a test is built against, which follows the code.
	onlyLinks bool
}

// parser finds the test parts of a file's plain text.
type parser func(content string) *layout

func newLayout(content string) *layout {
	return &layout{text: content, homes: map[string]int{"": len(content)}, codeKeys: map[string]bool{}, keyCount: map[string]int{}}
}

// add notes the next test part, with the indentation before it and the line end after it.
// One that starts inside the last is covered already.
func (l *layout) add(p part) {
	floor := 0
	if len(l.parts) > 0 {
		floor = l.parts[len(l.parts)-1].end
	}
	if p.start < floor {
		return
	}
	p.start = max(floor, lineStartBefore(l.text, p.start))
	rest := strings.TrimLeft(l.text[p.end:], " \t")
	if strings.HasPrefix(rest, "\n") && !strings.HasSuffix(l.text[:p.end], "\n") {
		p.end = len(l.text) - len(rest) + 1
	}
	l.keyCount[p.key]++
	if n := l.keyCount[p.key]; n > 1 {
		p.key += "#" + strconv.Itoa(n)
	}
	l.parts = append(l.parts, p)
}

// lineStartBefore returns the start of the line if only indentation comes before a place, and otherwise the place.
func lineStartBefore(content string, at int) int {
	before := strings.TrimRight(content[:at], " \t")
	if before == "" || strings.HasSuffix(before, "\n") {
		return len(before)
	}
	return at
}

// testText returns the test parts in a form that compares equal across versions that have the same ones.
func (l *layout) testText() string {
	var b strings.Builder
	for _, p := range l.parts {
		b.WriteString(strings.TrimSpace(p.of(l.text)) + "\x00")
	}
	return b.String()
}

// codeText returns the text without its test parts.
func (l *layout) codeText() string { return l.withPartsOf(newLayout("")) }

func (l *layout) partsByKey() map[string]part {
	byKey := map[string]part{}
	for _, p := range l.parts {
		byKey[p.key] = p
	}
	return byKey
}

// replacement puts text in the place of a span, which may be empty.
type replacement struct {
	span

	text string
}

// withPartsOf returns the file's text with the test parts of donor in place of its own.
func (l *layout) withPartsOf(donor *layout) string {
	own := l.partsByKey()
	given := donor.partsByKey()
	var replacements []replacement
	for _, p := range l.parts {
		replacements = append(replacements, replacement{p.span, given[p.key].of(donor.text)})
	}
	// A part that is missing goes before its next neighbour that is not, which keeps the parts in order.
	var insertions []replacement
	next := map[string]int{}
	for _, p := range slices.Backward(donor.parts) {
		if mine, found := own[p.key]; found {
			next[p.home] = mine.start
			continue
		}
		at, found := next[p.home]
		if !found {
			at, found = l.homes[p.home]
		}
		if found && !l.codeKeys[p.key] {
			insertions = append(insertions, replacement{span{at, at}, onItsOwnLine(l.text[:at], p.of(donor.text))})
		}
	}
	slices.Reverse(insertions)
	return replaceAll(l.text, append(insertions, replacements...))
}

func onItsOwnLine(before, content string) string {
	if before != "" && !strings.HasSuffix(before, "\n") {
		content = "\n" + content
	}
	return strings.TrimSuffix(content, "\n") + "\n"
}

// replaceAll makes replacements that do not overlap. Those that start at the same place keep their order.
func replaceAll(content string, replacements []replacement) string {
	slices.SortStableFunc(replacements, func(a, b replacement) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, r := range replacements {
		b.WriteString(content[done:max(done, r.start)])
		b.WriteString(r.text)
		if r.text != "" && strings.HasSuffix(r.of(content), "\n") && !strings.HasSuffix(r.text, "\n") {
			b.WriteString("\n")
		}
		done = max(done, r.end)
	}
	return b.String() + content[done:]
}
