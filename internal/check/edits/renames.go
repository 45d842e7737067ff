package edits

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// move is a case of the base, and the same case as the patch has it.
type move struct{ from, to testCase }

const (
	// maxCandidates bounds the cases or tests that one is compared with, so that many renames stay linear.
	maxCandidates = 64
	// maxNameEdges bounds the places in a test's name at which a label is looked for.
	maxNameEdges = 80
)

// Renames pairs the tests that vanished with those that appeared, where a test was only renamed or moved.
// It maps the old ID to the new one. No test is in two pairs.
func (s *Split) Renames(gone, appeared []record.Test) map[string]string {
	renames := map[string]string{}
	if len(gone) == 0 || len(appeared) == 0 {
		return renames
	}
	m := newMatcher(s.moves(), appeared)
	// Tests that stay in their suite and group are paired first, so that a namesake elsewhere cannot take their place.
	for _, inPlace := range []bool{true, false} {
		for _, test := range gone {
			if renames[test.ID()] != "" {
				continue
			}
			if id := m.take(test, inPlace); id != "" {
				renames[test.ID()] = id
			}
		}
	}
	return renames
}

// moves pairs the cases that left their place with those that took a new one. A whole file counts as a case too.
func (s *Split) moves() []move {
	var left, came, deletedFiles, addedFiles []testCase
	for _, f := range s.files {
		oldCases := f.oldCases()
		newCases := casesIn(f.Path, f.after)
		left = append(left, missingFrom(newCases, oldCases)...)
		came = append(came, missingFrom(oldCases, newCases)...)
		if f.New == nil {
			deletedFiles = append(deletedFiles, wholeFile(f.Path, f.followed))
		}
		if f.Old == nil {
			addedFiles = append(addedFiles, wholeFile(f.Path, f.after))
		}
	}
	return append(pairCases(left, came), pairCases(deletedFiles, addedFiles)...)
}

// oldCases returns the base's cases under their own labels, but with the code's new names in their bodies.
func (f *file) oldCases() []testCase {
	cases := casesIn(f.Path, f.before)
	if f.followed == f.before {
		return cases
	}
	if followed := casesIn(f.Path, f.followed); len(followed) == len(cases) {
		for i := range cases {
			cases[i].lines = followed[i].lines
		}
	}
	return cases
}

// wholeFile is a row, since it must stay just as it is to vouch for every test in it.
func wholeFile(name, content string) testCase {
	return testCase{file: name, label: stem(name), parents: wholeFileMark, isRow: true, lines: tellingLines(strings.Split(plain(content), "\n"))}
}

const wholeFileMark = "\x00"

// missingFrom returns the cases for which others has none of the same label in the same group.
func missingFrom(others, cases []testCase) []testCase {
	has := map[string]bool{}
	for _, c := range others {
		has[c.parents+c.label] = true
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c testCase) bool { return has[c.parents+c.label] })
}

// pairCases pairs cases with the same body, and then those whose body is mostly retained.
func pairCases(left, came []testCase) []move {
	byBody := map[string][]int{}
	byLine := map[string][]int{}
	for i, c := range came {
		body := strings.Join(c.lines, "\n")
		byBody[body] = append(byBody[body], i)
		byBody[c.label+"\x00"+body] = append(byBody[c.label+"\x00"+body], i)
		for _, line := range c.lines {
			byLine[line] = append(byLine[line], i)
		}
	}
	taken := map[int]bool{}
	sameBody := func(key string) (int, bool) {
		for len(byBody[key]) > 0 && taken[byBody[key][0]] {
			byBody[key] = byBody[key][1:]
		}
		if len(byBody[key]) == 0 {
			return 0, false
		}
		return byBody[key][0], true
	}

	var moves []move
	for _, find := range []func(testCase) (int, bool){
		func(c testCase) (int, bool) { return sameBody(c.label + "\x00" + strings.Join(c.lines, "\n")) },
		func(c testCase) (int, bool) { return sameBody(strings.Join(c.lines, "\n")) },
		func(c testCase) (int, bool) { return mostAlike(c, came, byLine, taken) },
	} {
		var unpaired []testCase
		for _, c := range left {
			i, found := find(c)
			if !found || len(c.lines) == 0 && c.label != came[i].label {
				unpaired = append(unpaired, c)
				continue
			}
			taken[i] = true
			moves = append(moves, move{c, came[i]})
		}
		left = unpaired
	}
	return moves
}

// scaffolding matches the lines, without their white space, that unrelated tests have in common.
var scaffolding = text.Pattern(`^(t\.(Parallel|Helper|Run|Error|Fatal)|iferr!=nil|for.*:=range|\w+:=(\[\]|map\[string\])struct\{|namestring$)`)

// mostAlike returns the free case that retains most of c's body, if that is at least two thirds.
// A line counts for less the more cases have it, so that what all tests repeat does not make two of them alike.
func mostAlike(c testCase, came []testCase, byLine map[string][]int, taken map[int]bool) (best int, found bool) {
	if c.isRow {
		return 0, false
	}
	total := 0.0
	retained := map[int]float64{}
	for _, line := range c.lines {
		if scaffolding().MatchString(line) {
			continue
		}
		holders := slices.Compact(slices.Clone(byLine[line][:min(len(byLine[line]), maxCandidates)]))
		weight := float64(len(line))
		if len(holders) > 2 {
			weight /= float64(len(holders))
		}
		total += weight
		for _, i := range holders {
			retained[i] += weight
		}
	}
	for i, weight := range retained {
		isBetter := !found || weight > retained[best] || weight == retained[best] && i < best
		if isBetter && !taken[i] && !came[i].isRow && 3*weight >= 2*total {
			best = i
			found = true
		}
	}
	return best, found
}

// matcher finds the test that appeared in place of one that vanished.
// Runners join labels in many ways, so it looks for a label anywhere in a name, and compares what follows it.
type matcher struct {
	// byLabel has each move under its old label, and under its old file and label.
	byLabel map[string][]move
	// movedFiles maps a test file's old path to its new one.
	movedFiles map[string]string
	// byID and byTail index the tests that appeared: by ID, and by file and each end of the name at which a label could start.
	byID   map[string]record.Test
	byTail map[string][]record.Test
	taken  map[string]bool
}

func newMatcher(moves []move, appeared []record.Test) *matcher {
	m := &matcher{
		byLabel:    map[string][]move{},
		movedFiles: map[string]string{},
		byID:       map[string]record.Test{},
		byTail:     map[string][]record.Test{},
		taken:      map[string]bool{},
	}
	for _, mv := range moves {
		label := spelled(mv.from.label)
		if mv.from.parents == wholeFileMark {
			m.movedFiles[mv.from.file] = mv.to.file
		}
		m.byLabel[label] = append(m.byLabel[label], mv)
		m.byLabel[mv.from.file+"\x00"+label] = append(m.byLabel[mv.from.file+"\x00"+label], mv)
	}
	for _, test := range appeared {
		m.byID[spelled(test.ID())] = test
		starts, _ := labelEdges(test.Name)
		for _, start := range starts {
			tail := test.File + "\x00" + spelled(test.Name[start:])
			m.byTail[tail] = append(m.byTail[tail], test)
		}
	}
	return m
}

// take returns the ID of a vanished test's successor, or "". With inPlace, nothing but one label may differ.
func (m *matcher) take(test record.Test, inPlace bool) string {
	if to := m.movedFiles[test.File]; to != "" && !inPlace {
		if id := m.takeFrom(to + "\x00" + spelled(test.Name)); id != "" {
			return id
		}
	}
	starts, ends := labelEdges(test.Name)
	for _, start := range starts {
		for _, end := range ends {
			if end <= start {
				continue
			}
			for _, mv := range m.movesOf(test, test.Name[start:end]) {
				if id := m.takeMoved(test, span{start, end}, mv, inPlace); id != "" {
					return id
				}
			}
		}
	}
	return ""
}

// movesOf returns the moves of the cases with a label that may define a test.
func (m *matcher) movesOf(test record.Test, label string) []move {
	key := spelled(label)
	if test.File != "" {
		key = test.File + "\x00" + key
	}
	return m.byLabel[key][:min(len(m.byLabel[key]), maxCandidates)]
}

// takeMoved returns the ID of the test that a move has made of test, whose name has the old label at a place.
func (m *matcher) takeMoved(test record.Test, label span, mv move, inPlace bool) string {
	tail := mv.to.label + test.Name[label.end:]
	if inPlace {
		test.Name = test.Name[:label.start] + tail
		successor, found := m.byID[spelled(test.ID())]
		if !found || m.taken[successor.ID()] {
			return ""
		}
		m.taken[successor.ID()] = true
		return successor.ID()
	}
	if id := m.takeFrom(mv.to.file + "\x00" + spelled(tail)); id != "" {
		return id
	}
	// The runner may not say which file a test is in.
	return m.takeFrom("\x00" + spelled(tail))
}

// takeFrom returns the ID of the first free test under a key of byTail, or "".
func (m *matcher) takeFrom(key string) string {
	for len(m.byTail[key]) > 0 {
		id := m.byTail[key][0].ID()
		m.byTail[key] = m.byTail[key][1:]
		if !m.taken[id] {
			m.taken[id] = true
			return id
		}
	}
	return ""
}

// spelled returns a name as Go spells its subtests, so that either spelling compares equal.
func spelled(name string) string { return strings.ReplaceAll(name, " ", "_") }

// labelEdges returns the places in a test's name at which a label could start, and those at which one could end.
func labelEdges(name string) (starts, ends []int) {
	starts = []int{0}
	for i := 0; i < len(name) && len(starts) < maxNameEdges; i++ {
		if strings.IndexByte(" /:.[]()#$", name[i]) >= 0 {
			ends = append(ends, i)
			starts = append(starts, i+1)
		}
	}
	return starts, append(ends, len(name))
}
