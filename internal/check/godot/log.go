package godot

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/locum/locum/integrations/godot/probe"

	"github.com/locum/locum/internal/util/text"
)

// What a Log keeps, however much is written to it.
const (
	lineLimit    = 4 << 10
	messageLimit = 500
	issueLimit   = 50
	outputLimit  = 50_000
)

// Issue is one error or warning of Godot's.
type Issue struct {
	// File starts with res://. It is empty, and Line is 0, when Godot does not say.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Count is how often it came.
	Count int `json:"count"`
}

// entry is an issue whose lines are still arriving.
type entry struct {
	Issue
	warning bool
	// source is the function and place in the engine's own code.
	source string
	// traced is true when the engine raised the issue itself, and only a backtrace names a script.
	traced bool
	// loading is the file that the probe was loading.
	loading string
}

// Log takes Godot's output as it comes, and keeps its end and its issues. It is safe for concurrent use.
type Log struct {
	mu               sync.Mutex
	partial, output  []byte
	clipped          bool
	previous         string
	open             *entry
	errors, warnings []Issue
	// loading is the file that the probe last named, and probed says that it has been heard at all.
	loading string
	probed  bool
	// repeats keeps an entry out of the output if its message is among those heard.
	repeats entryFilter
	heard   []string
}

var (
	header = text.Pattern(`^\s*(?:USER )?(?:SCRIPT |SHADER )?(ERROR|WARNING):\s*(.*)$`)
	// Up to Godot 3.2: "At: res://a.gd:3.", with the function in the line before.
	oldPlace = text.Pattern(`^\s+At: (.+):(-?\d+)\.?$`)
	// Later: "at: _ready (res://a.gd:3)", and in a backtrace "[0] _ready (res://a.gd:3)".
	newPlace = text.Pattern(`^\s+(?:at:|\[\d+\]) [^(]*\((.+):(-?\d+)\)$`)
	// The editor, and any text resource: "res://a.tscn:3 - message".
	inlinePlace = text.Pattern(`^(res://.+?):(-?\d+) - (.*)$`)
	loadedFile  = text.Pattern(`["'](res://[^"']+)["']|(res://\S*\w)`)
	// Healthy runs print these: about the locale, a fresh home and what is not freed at exit.
	noise = text.Pattern(`(?i)^(?:invalid|unsupported) locale|(?:still in use|leaked|in use exists?) at exit|orphan (?:node|stringname)|unclaimed string names|attempted to free a null rid`)
	// These come from the parts of the engine that stand in for a screen, or make Godot's own folders.
	noisySource = text.Pattern(`/dummy/|make_dir_recursive .*core/os/dir_access\.cpp`)
	// These only repeat that a file did not load.
	echo = text.Pattern(`^(?:Method failed\. Returning: ERR_PARSE_ERROR|Failed to load script |Failed to load resource |Failed loading resource: |Condition "err" is true)`)
)

// Write implements io.Writer.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		// Of a long line the end stays too, since an error may follow text that had no line end.
		if l.partial = append(l.partial, piece...); len(l.partial) > lineLimit {
			l.partial = append(l.partial[:lineLimit/2], l.partial[len(l.partial)-lineLimit/2:]...)
		}
		if piece[len(piece)-1] == '\n' {
			l.endLine()
		}
	}
	return len(p), nil
}

// Flush takes a last line that had no end.
func (l *Log) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.partial) > 0 {
		l.endLine()
	}
	l.closeEntry()
}

func (l *Log) endLine() {
	line := strings.TrimRight(string(l.partial), " \t\r\n")
	l.partial = l.partial[:0]
	line = text.StripEscapes(line)
	if before, file, found := strings.Cut(line, probe.Mark); found {
		if l.loading, l.probed, line = strings.TrimSpace(file), true, before; line == "" {
			return
		}
	}
	// An error on every frame would soon push out all that the game printed.
	if !l.repeats.drops(line, l.heardBefore) {
		l.keep(line)
	}
	l.parse(line)
	l.previous = line
}

func (l *Log) keep(line string) {
	l.output = append(append(l.output, line...), '\n')
	if len(l.output) > 2*outputLimit {
		l.output = slices.Clone(l.output[len(l.output)-outputLimit:])
		l.clipped = true
	}
}

func (l *Log) parse(line string) {
	if l.begin(line) || !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") {
		return
	}
	place := oldPlace().FindStringSubmatch(line)
	old := place != nil
	if !old {
		if place = newPlace().FindStringSubmatch(line); place == nil {
			return
		}
	}
	if at := strings.LastIndex(l.previous, "ERROR: "); at > 0 && !header().MatchString(l.previous) {
		l.begin(l.previous[at:])
	}
	e := l.open
	if e == nil {
		return
	}
	function := ""
	if name, message, found := strings.Cut(e.Message, ": "); old && found && e.source == "" && e.File == "" {
		function, e.Message = name, message
	}
	switch {
	case e.File == "" && strings.HasPrefix(place[1], "res://"):
		e.place(place[1], place[2])
		e.traced = e.source != "" && !strings.Contains(e.source, "push_")
	case e.source == "":
		if e.source = function + line; strings.Trim(place[1], "<>") == "built-in" {
			e.Message += " (line " + place[2] + " of a built-in script)"
		}
	}
}

// begin opens an entry if line starts one.
func (l *Log) begin(line string) bool {
	if !strings.Contains(line, "ERROR:") && !strings.Contains(line, "WARNING:") {
		return false
	}
	m := header().FindStringSubmatch(line)
	if m != nil {
		l.closeEntry()
		l.open = &entry{Issue: Issue{Message: m[2], Count: 1}, warning: m[1] == "WARNING", loading: l.loading}
	}
	return m != nil
}

func (e *entry) place(file, line string) {
	n, _ := strconv.Atoi(line) // a number too large to hold is no line
	e.File, e.Line = text.Name(file), max(n, 0)
}

func (l *Log) closeEntry() {
	l.errors, l.warnings = l.open.addTo(l.errors, l.warnings)
	l.open = nil
}

// addTo files e, which may be nil, unless it is harmless.
func (e *entry) addTo(errors, warnings []Issue) (_, _ []Issue) {
	if e == nil {
		return errors, warnings
	}
	done := *e
	if m := inlinePlace().FindStringSubmatch(done.Message); m != nil {
		done.place(m[1], m[2])
		done.Message = m[3]
	}
	if done.harmless() {
		return errors, warnings
	}
	if done.File == "" {
		if m := loadedFile().FindStringSubmatch(done.Message); m != nil {
			done.place(m[1]+m[2], "")
		} else if done.loading != "" && !echo().MatchString(done.Message) {
			done.place(done.loading, "")
		}
	}
	done.Message = text.Line(done.Message, messageLimit)
	if done.warning {
		return errors, add(warnings, done.Issue)
	}
	return add(errors, done.Issue), warnings
}

// harmless reports whether healthy runs print this too. What a script raises, by a fault or with push_error, never is.
func (e *entry) harmless() bool {
	fromEngine := e.File == "" || e.traced
	return fromEngine && (noise().MatchString(e.Message) || noisySource().MatchString(e.source))
}

func add(list []Issue, issue Issue) []Issue {
	same := func(i Issue) bool { return i.File == issue.File && i.Line == issue.Line && i.Message == issue.Message }
	if i := slices.IndexFunc(list, same); i >= 0 {
		list[i].Count++
	} else if len(list) < issueLimit {
		list = append(list, issue)
	}
	return list
}

// Issues returns the first distinct errors and warnings, in the order in which they came.
func (l *Log) Issues() (errors, warnings []Issue) {
	l.mu.Lock()
	defer l.mu.Unlock()
	errors, warnings = l.open.addTo(append([]Issue{}, l.errors...), append([]Issue{}, l.warnings...))
	all := slices.Clone(errors)
	return slices.DeleteFunc(errors, func(i Issue) bool {
		return i.Line == 0 && echo().MatchString(i.Message) && slices.ContainsFunc(all, func(cause Issue) bool {
			return cause.Line > 0 && (i.File == "" || i.File == cause.File)
		})
	}), warnings
}

// Output returns the last whole lines.
func (l *Log) Output() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.clipped && len(l.output) <= outputLimit {
		return string(l.output)
	}
	_, rest, _ := bytes.Cut(l.output[len(l.output)-outputLimit:], []byte("\n"))
	return "[… earlier output left out …]\n" + string(rest)
}
