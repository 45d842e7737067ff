package audit

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// window is how much of a string is held at once, and overlap how much of it is seen again, so that no path is split.
	window   = 128 << 10
	overlap  = 5 << 10
	maxDepth = 1000
)

// special marks the bytes that end a run of plain characters in a string.
var special = [256]bool{'"': true, '\\': true, '\n': true}

// scanner walks JSON values, one a line, in constant memory. JSON libraries hold a whole string, and one can be most of a file.
// After a syntax error every method returns at once, until nextLine.
type scanner struct {
	source io.Reader
	// data is the latest read, of which the first at bytes are consumed.
	data []byte
	at   int
	// err ends the input.
	err     error
	invalid bool
	depth   int
	text    []byte
	// look sees every string that is a value, in pieces. What starts at or past limit will come again in the next piece.
	look func(piece []byte, limit int)
}

func newScanner(source io.Reader, look func([]byte, int)) *scanner {
	return &scanner{source: source, data: make([]byte, 0, 32<<10), look: look}
}

// peek returns the next byte. The end of input reads as the end of a line.
func (s *scanner) peek() byte {
	if s.at < len(s.data) {
		return s.data[s.at]
	}
	return s.refill()
}

func (s *scanner) refill() byte {
	for s.err == nil {
		var n int
		n, s.err = s.source.Read(s.data[:cap(s.data)])
		if s.data, s.at = s.data[:n], 0; n > 0 {
			return s.data[0]
		}
	}
	return '\n'
}

// take consumes a byte, but never a line's end.
func (s *scanner) take() byte {
	c := s.peek()
	if c == '\n' {
		s.invalid = true
	} else {
		s.at++
	}
	return c
}

// next is peek, past blanks.
func (s *scanner) next() byte {
	for ; !s.invalid; s.at++ {
		if c := s.peek(); c > ' ' || (c != ' ' && c != '\t' && c != '\r') {
			return c
		}
	}
	return '\n'
}

func (s *scanner) accept(c byte) bool {
	if s.next() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expect(c byte) { s.invalid = !s.accept(c) }

// nextLine drops the rest of the line, and reports whether the input goes on.
func (s *scanner) nextLine() bool {
	for s.invalid = false; ; s.at = len(s.data) {
		if s.peek(); s.at == len(s.data) {
			return false
		}
		if i := bytes.IndexByte(s.data[s.at:], '\n'); i >= 0 {
			s.at += i + 1
			return true
		}
	}
}

func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// object calls member, which must consume the value, for each key. The key is good until then. Any other value is skipped.
func (s *scanner) object(member func(key []byte)) {
	s.sequence('{', '}', func() {
		s.expect('"')
		key, _ := s.characters(nil)
		if s.expect(':'); !s.invalid {
			member(key)
		}
	})
}

// array calls item, which must consume a value, for each. Any other value is skipped.
func (s *scanner) array(item func()) { s.sequence('[', ']', item) }

func (s *scanner) sequence(opener, closer byte, item func()) {
	if !s.accept(opener) {
		s.skip()
		return
	}
	if s.accept(closer) {
		return
	}
	s.depth++
	s.invalid = s.invalid || s.depth > maxDepth
	for more := true; more && !s.invalid; more = s.accept(',') {
		item()
	}
	s.depth--
	s.expect(closer)
}

func (s *scanner) skip() {
	switch s.next() {
	case '"':
		s.take()
		s.characters(s.look)
	case '{':
		s.object(s.other)
	case '[':
		s.array(s.skip)
	default:
		s.literal()
	}
}

// other consumes the value of a key that the caller has no use for.
func (s *scanner) other(key []byte) {
	if string(key) != "bundle_path" {
		s.skip()
	} else if path, whole := s.str(); whole {
		piece := []byte(bundleMark + path)
		s.look(piece, len(piece))
	}
}

// str returns a string, and whether it was short enough to keep. Any other value is skipped.
func (s *scanner) str() (value string, whole bool) {
	if !s.accept('"') {
		s.skip()
		return "", true
	}
	text, whole := s.characters(s.look)
	return string(text), whole
}

func (s *scanner) literal() {
	word := s.text[:0]
	for c := s.next(); c > ' ' && c != ',' && c != '}' && c != ']' && len(word) < overlap; c = s.peek() {
		word = append(word, s.take())
	}
	s.text = word
	number := len(word) > 0 && (word[0] == '-' || word[0]-'0' < 10) && word[len(word)-1]-'0' < 10
	s.invalid = s.invalid || (!number && string(word) != "true" && string(word) != "false" && string(word) != "null")
}

// characters decodes a string up to its closing quote. It returns nothing for one that is longer than the window.
func (s *scanner) characters(look func([]byte, int)) (text []byte, whole bool) {
	text, whole = s.text[:0], true
	for !s.invalid {
		rest, n := s.data[s.at:], 0
		for n < len(rest) && !special[rest[n]] {
			n++
		}
		text, s.at = append(text, rest[:n]...), s.at+n
		if len(text) > window {
			if look != nil {
				look(text, len(text)-overlap)
			}
			text, whole = append(text[:0], text[len(text)-overlap:]...), false
		}
		c := s.take()
		if c == '"' {
			break
		}
		if c == '\\' {
			text = s.unescape(text)
		} else {
			text = append(text, c)
		}
	}
	if s.text = text; look != nil {
		look(text, len(text))
	}
	if !whole {
		return nil, false
	}
	return text, true
}

func (s *scanner) unescape(text []byte) []byte {
	switch c := s.take(); c {
	case '"', '\\', '/':
		return append(text, c)
	case 'n':
		return append(text, '\n')
	case 't':
		return append(text, '\t')
	case 'r', 'b', 'f':
		return append(text, "\r\b\f"[bytes.IndexByte([]byte("rbf"), c)])
	case 'u':
		r := s.codeUnit()
		if utf16.IsSurrogate(r) && s.peek() == '\\' {
			if s.take(); s.peek() != 'u' {
				return s.unescape(utf8.AppendRune(text, r))
			}
			s.take()
			r = utf16.DecodeRune(r, s.codeUnit())
		}
		return utf8.AppendRune(text, r)
	}
	s.invalid = true
	return text
}

func (s *scanner) codeUnit() rune {
	var unit [2]byte
	_, err := hex.Decode(unit[:], []byte{s.take(), s.take(), s.take(), s.take()})
	s.invalid = s.invalid || err != nil
	return rune(unit[0])<<8 | rune(unit[1])
}
