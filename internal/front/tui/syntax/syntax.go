// Package syntax tells the comments, strings, numbers and keywords in a line of code from the rest.
//
// It knows a language only by a few marks and words, which suits a diff, whose hunks begin anywhere. It sets nothing up
// until it is used. The usual highlighter, chroma, reads all its languages when a program starts, which takes 9 ms or more.
package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Class says what a piece of code is.
type Class int

// The classes.
const (
	Plain Class = iota
	Comment
	String
	Number
	Keyword
	// Call is a name before a bracket: a function that is called or declared.
	Call
)

// Span is a piece of a line that ends before the byte End. It begins where the one before it ends.
type Span struct {
	End   int
	Class Class
}

// State says which comment or string is open where a line begins. Zero means none.
type State uint8

// Scan divides a line, which begins in a state, into spans. It also returns the state in which the next line begins.
// A nil language makes the whole line plain.
func (l *Language) Scan(line string, state State) ([]Span, State) {
	if l == nil {
		return []Span{{End: len(line)}}, 0
	}
	var spans []Span
	for at := 0; at < len(line); {
		var size int
		var class Class
		if state != 0 {
			open := l.enclosures[state-1]
			class = open.class
			size, state = open.rest(line[at:], state)
		} else {
			size, class, state = l.token(line, at)
		}
		at += size
		if last := len(spans) - 1; last >= 0 && spans[last].Class == class {
			spans[last].End = at
		} else {
			spans = append(spans, Span{End: at, Class: class})
		}
	}
	if state != 0 && !l.enclosures[state-1].spansLines {
		state = 0
	}
	return spans, state
}

// token reads what begins at a byte of the line. Of a comment or a string that has an end, it reads only the opening.
func (l *Language) token(line string, at int) (size int, class Class, state State) {
	rest := line[at:]
	first, size := utf8.DecodeRuneInString(rest)
	if inWord(first) {
		size, class = l.word(rest, first)
		return size, class, 0
	}
	for i, e := range l.enclosures {
		if strings.HasPrefix(rest, e.open) && (!e.oneCharacter || isCharacter(rest)) {
			return len(e.open), e.class, State(i + 1)
		}
	}
	for _, mark := range l.lineComments {
		// Inside a word, as in $# or a URL, "#" begins nothing.
		afterSpace := at == 0 || line[at-1] == ' ' || line[at-1] == '\t'
		if strings.HasPrefix(rest, mark) && (mark != "#" || afterSpace) {
			return len(rest), Comment, 0
		}
	}
	return size, Plain, 0
}

// word reads the name or the number at the start of code.
func (l *Language) word(code string, first rune) (size int, class Class) {
	isNumber := unicode.IsDigit(first)
	after := strings.TrimLeftFunc(code, func(r rune) bool { return inWord(r) || (isNumber && r == '.') })
	word := code[:len(code)-len(after)]
	if l.anyCase {
		word = strings.ToLower(word)
	}
	_, isKeyword := slices.BinarySearch(l.keywords, word)
	switch {
	case isNumber:
		class = Number
	case isKeyword:
		class = Keyword
	case strings.HasPrefix(after, "("):
		class = Call
	}
	return len(code) - len(after), class
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isCharacter tells 'a' and '\n' from a lifetime or a label, such as 'a.
func isCharacter(code string) bool {
	_, size := utf8.DecodeRuneInString(code[1:])
	return strings.HasPrefix(code[1:], `\`) || strings.HasPrefix(code[1+size:], "'")
}

// enclosure is a kind of comment or string that has a mark at each end.
type enclosure struct {
	open, close string
	class       Class
	// escapes says that a backslash hides the character after it.
	escapes      bool
	spansLines   bool
	oneCharacter bool
}

// rest reads up to the end of the enclosure, which is open in that state. The state stays if code does not hold that end.
func (e enclosure) rest(code string, state State) (size int, after State) {
	for at := 0; at < len(code); at++ {
		if strings.HasPrefix(code[at:], e.close) {
			return at + len(e.close), 0
		}
		if e.escapes && code[at] == '\\' {
			at++
		}
	}
	return len(code), state
}
