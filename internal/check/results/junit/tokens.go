package junit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These bound the time and the memory that a report can take. The decoder holds a whole tag or text at once.
const (
	maxReport = 128 << 20
	maxToken  = 8 << 20
	maxDepth  = 100
)

var errTooLarge = errors.New("it is too large")

// tokens is an XML decoder that stops at the bounds.
type tokens struct {
	decoder *xml.Decoder
	// input is limited afresh for each token.
	input *io.LimitedReader
	depth int
	// entities says that the document declares some. They are never expanded.
	entities bool
}

func newTokens(r io.Reader) *tokens {
	input := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	decoder := xml.NewDecoder(input)
	decoder.CharsetReader = declaredEncoding
	return &tokens{decoder: decoder, input: input}
}

func declaredEncoding(label string, r io.Reader) (io.Reader, error) {
	// A declaration of UTF-16 can only have been read after its byte order mark was followed.
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return r, nil
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, fmt.Errorf("find the encoding: %w", err)
	}
	return encoding.NewDecoder().Reader(r), nil
}

// next returns the next token. It gives io.EOF only where no element is open.
func (t *tokens) next() (xml.Token, error) {
	t.input.N = maxToken
	token, err := t.decoder.Token()
	if t.input.N == 0 || t.decoder.InputOffset() > maxReport {
		return nil, errTooLarge
	}
	switch token := token.(type) {
	case xml.StartElement:
		t.depth++
	case xml.EndElement:
		t.depth--
	case xml.Directive:
		t.entities = t.entities || bytes.Contains(token, []byte("ENTITY"))
	}
	if t.depth > maxDepth {
		return nil, errors.New("it is nested too deeply")
	}
	return token, err
}

// children calls visit for each element inside the one that was last opened. visit must read up to the child's end tag.
func (t *tokens) children(visit func(xml.StartElement) error) error {
	for depth := t.depth; t.depth >= depth; {
		token, err := t.next()
		if start, ok := token.(xml.StartElement); ok {
			err = visit(start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// text reads to the end of the element that was last opened, and returns its first bytes of text.
func (t *tokens) text(limit int) ([]byte, error) {
	var text []byte
	for depth := t.depth; t.depth >= depth; {
		token, err := t.next()
		if err != nil {
			return nil, err
		}
		if data, ok := token.(xml.CharData); ok {
			text = append(text, data[:min(len(data), limit-len(text))]...)
		}
	}
	return text, nil
}

// skip reads to the end of the element that was last opened.
func (t *tokens) skip() error {
	_, err := t.text(0)
	return err
}
