package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/front/tui/syntax"
	"github.com/locum/locum/internal/record"
)

// lineKind says what a line of the diff's view is.
type lineKind int

const (
	// gapLine and headingLine belong to no file.
	gapLine lineKind = iota
	headingLine
	fileLine
	hunkLine
	// noteLine is git's remark about a file, such as its mode.
	noteLine
	contextLine
	addedLine
	removedLine
)

// diffLine is one line of the diff's view. Its text is raw.
type diffLine struct {
	kind lineKind
	text string
	// number is the line's in the new file, or for a removed line in the old one.
	number int
	// part is what picking this line picks.
	part part
	// language is the file's, or nil, and state is that in which this line of it begins.
	language *syntax.Language
	state    syntax.State
	// changed is what differs from the line that this one replaces, or that replaces it.
	changed stretch
}

// part is a hunk, named by its "@@" line, or without one a whole file.
type part struct{ path, hunk string }

// diff is a patch arranged for reading, and what the user has picked of it.
type diff struct {
	lines []diffLine
	// files are the indexes of the lines that begin a file or a group of them, and stats has each file's counts.
	files  []int
	stats  map[string]record.FileStat
	cursor int
	// left is how many columns are scrolled out of sight.
	left   int
	window window
	// filesWindow is that of the list of files.
	filesWindow window
	picked      map[part]bool
}

// newDiff reads a patch in git's format. The files with test edits are set apart, and come first if they need review.
func newDiff(patch string, r record.Result) *diff {
	var code, tests []diffLine
	for _, file := range splitFiles(patch) {
		if slices.Contains(r.TestEdits, file[0].part.path) {
			tests = append(append(tests, file...), diffLine{})
		} else {
			code = append(append(code, file...), diffLine{})
		}
	}
	if len(tests) > 0 {
		tests = slices.Insert(tests, 0, diffLine{kind: headingLine, text: "Test edits"})
		if len(code) > 0 {
			code = slices.Insert(code, 0, diffLine{kind: headingLine, text: "Code"})
		}
	}
	d := &diff{lines: slices.Concat(code, tests), picked: map[part]bool{}, stats: map[string]record.FileStat{}}
	if r.Status == record.NeedsReview {
		d.lines = slices.Concat(tests, code)
	}
	if len(d.lines) == 0 {
		return nil
	}
	d.lines = d.lines[:len(d.lines)-1]
	markChanges(d.lines)
	for i := range d.lines {
		if kind := d.lines[i].kind; kind == fileLine || kind == headingLine {
			d.files = append(d.files, i)
		}
	}
	for _, file := range r.Files {
		d.stats[file.Path] = file
	}
	return d
}

// splitFiles returns the lines of each file in a patch. The first of them is always a fileLine.
func splitFiles(patch string) [][]diffLine {
	var files []*fileReader
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		if names, found := strings.CutPrefix(line, "diff --git "); found {
			whole := part{path: pathIn(names)}
			file := &fileReader{part: whole, language: syntax.ForFile(whole.path)}
			file.add(fileLine, whole.path)
			files = append(files, file)
		} else if len(files) > 0 {
			files[len(files)-1].read(line)
		}
	}
	var lines [][]diffLine
	for _, file := range files {
		lines = append(lines, file.lines)
	}
	return lines
}

// pathIn returns the path in "a/PATH b/PATH". A patch has no renames, so both halves name the same file.
func pathIn(names string) string {
	name := names[:len(names)/2]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, "a/")
}

// fileReader turns the lines after one "diff --git" into lines of the view.
type fileReader struct {
	lines []diffLine
	part  part
	// onlyWhole is true for a file whose hunks cannot be applied one by one.
	onlyWhole bool
	binary    bool
	inHunks   bool
	// oldNumber and newNumber are those of the next line on each side.
	oldNumber, newNumber int
	// oldState and newState are those in which the next line of code begins on each side.
	language           *syntax.Language
	oldState, newState syntax.State
}

func (f *fileReader) read(line string) {
	switch {
	case f.binary:
	case strings.HasPrefix(line, "@@"):
		f.beginHunk(line)
	case !f.inHunks:
		f.readHeader(line)
	case strings.HasPrefix(line, "+"):
		f.newState = f.addCode(addedLine, line[1:], f.newNumber, f.newState)
		f.newNumber++
	case strings.HasPrefix(line, "-"):
		f.oldState = f.addCode(removedLine, line[1:], f.oldNumber, f.oldState)
		f.oldNumber++
	case strings.HasPrefix(line, " "):
		f.newState = f.addCode(contextLine, line[1:], f.newNumber, f.newState)
		f.oldState = f.newState
		f.oldNumber++
		f.newNumber++
	default:
		f.add(noteLine, line)
	}
}

func (f *fileReader) readHeader(line string) {
	const linkMode = " 120000"
	if strings.Contains(line, " file mode ") || strings.HasSuffix(line, linkMode) {
		f.onlyWhole = true
	}
	switch first, _, _ := strings.Cut(line, " "); first {
	case "index", "---", "+++":
	case "GIT":
		f.binary = true
		f.add(noteLine, "binary content")
	default:
		f.add(noteLine, line)
	}
}

func (f *fileReader) beginHunk(header string) {
	f.inHunks = true
	f.oldState = 0
	f.newState = 0
	var oldRange, newRange string
	// A header that cannot be read only leaves its lines with wrong numbers.
	_, _ = fmt.Sscanf(header, "@@ -%s +%s", &oldRange, &newRange)
	_, _ = fmt.Sscanf(oldRange, "%d", &f.oldNumber)
	_, _ = fmt.Sscanf(newRange, "%d", &f.newNumber)
	if !f.onlyWhole {
		f.part.hunk = header
	}
	f.add(hunkLine, header)
}

// add adds a line that is about the file, and not of it.
func (f *fileReader) add(kind lineKind, text string) {
	f.lines = append(f.lines, diffLine{kind: kind, text: text, part: f.part})
}

// addCode adds a line of the file that begins in a state, and returns the state after it.
func (f *fileReader) addCode(kind lineKind, code string, number int, state syntax.State) syntax.State {
	f.lines = append(f.lines, diffLine{kind: kind, text: code, number: number, part: f.part, language: f.language, state: state})
	_, after := f.language.Scan(code[:min(len(code), longestLine)], state)
	return after
}

// find returns the index of the line that is most like one from an earlier diff of the same run, or -1 if none is.
func (d *diff) find(wanted diffLine) int {
	best := -1
	distance := func(i int) int { return max(d.lines[i].number-wanted.number, wanted.number-d.lines[i].number) }
	for i := range d.lines {
		line := &d.lines[i]
		same := line.kind == wanted.kind && line.text == wanted.text && line.part.path == wanted.part.path
		if same && (best < 0 || distance(i) < distance(best)) {
			best = i
		}
	}
	return best
}

// takePlaceOf looks at the same place as an earlier diff of the run did.
func (d *diff) takePlaceOf(earlier *diff) {
	d.left = earlier.left
	d.window = earlier.window
	d.cursor = d.find(earlier.here())
	if d.cursor < 0 || earlier.here().kind == gapLine {
		d.cursor = min(earlier.cursor, len(d.lines)-1)
	}
	d.window.top = max(d.window.top+d.cursor-earlier.cursor, 0)
}

func (d *diff) here() diffLine { return d.lines[d.cursor] }

func (d *diff) move(lines int) { d.cursor = max(min(d.cursor+lines, len(d.lines)-1), 0) }

// jump moves to the next line of a kind, or with a step of -1 to the one before.
func (d *diff) jump(kind lineKind, step int) {
	for i := d.cursor + step; i >= 0 && i < len(d.lines); i += step {
		if d.lines[i].kind == kind {
			d.cursor = i
			d.window.top = i
			return
		}
	}
}

func (d *diff) isPicked(p part) bool { return d.picked[p] || d.picked[part{path: p.path}] }

// toggle picks the hunk or the file at the cursor, or lets go of it. Letting go of one hunk of a picked file keeps the others.
func (d *diff) toggle() {
	here := d.here().part
	whole := part{path: here.path}
	wasPicked := d.isPicked(here)
	if here == whole || d.picked[whole] {
		for _, line := range d.lines {
			if line.kind == hunkLine && line.part.path == here.path {
				d.picked[line.part] = here != whole
			}
		}
		d.picked[whole] = false
	}
	d.picked[here] = !wasPicked
}

// picks returns what is picked, in the order in which it is shown.
func (d *diff) picks() []record.Pick {
	var picks []record.Pick
	for _, line := range d.lines {
		switch {
		case line.kind == fileLine && d.picked[line.part]:
			picks = append(picks, record.Pick{Path: line.part.path})
		case line.kind == hunkLine && line.part.hunk != "" && d.picked[line.part]:
			picks = append(picks, record.Pick{Path: line.part.path, Hunks: []string{line.part.hunk}})
		}
	}
	return picks
}
