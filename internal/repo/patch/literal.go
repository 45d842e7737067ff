package patch

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// A literal is git's form for a binary file: a zlib stream in base 85.
// Each line starts with a letter that counts its bytes, and an empty line ends the literal.
const (
	lineLengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits85    = "0123456789" + lineLengths + "!#$%&()*+-;<=>?@^_`{|}~"
	lineBytes   = len(lineLengths)
)

// compressors are reused because each holds a megabyte of tables.
var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // It fails only for an unknown level.
	return z
}}

func (p *Patch) writeLiteral(w io.Writer, img *Image) error {
	fmt.Fprintf(w, "literal %d\n", img.size())
	lines := &encoder85{w: w}
	z, _ := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(lines)
	if err := errors.Join(p.copyImage(z, img), z.Close(), lines.flush()); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

// readLiteral decodes the literal at the start of r into w.
func readLiteral(w io.Writer, r *bufio.Reader) error {
	var size int64
	if _, err := fmt.Fscanf(r, "literal %d\n", &size); err != nil {
		return fmt.Errorf("want a literal: %w", err)
	}
	lines := &decoder85{r: r}
	z, err := zlib.NewReader(lines)
	if err != nil {
		return err
	}
	n, err := io.Copy(w, io.LimitReader(z, size+1))
	if err != nil {
		return err
	}
	if n != size {
		return fmt.Errorf("a literal of %d bytes claims %d", n, size)
	}
	_, err = io.Copy(io.Discard, lines)
	return err
}

type encoder85 struct {
	w    io.Writer
	held [lineBytes]byte
	n    int
	line []byte
}

func (e *encoder85) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := copy(e.held[e.n:], rest)
		e.n, rest = e.n+n, rest[n:]
		if e.n == lineBytes {
			if err := e.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (e *encoder85) flush() error {
	if e.n == 0 {
		return nil
	}
	clear(e.held[e.n:])
	line := e.line[:0]
	line = append(line, lineLengths[e.n-1])
	for i := 0; i < e.n; i += 4 {
		v := binary.BigEndian.Uint32(e.held[i:])
		line = append(line, digits85[v/(85*85*85*85)], digits85[v/(85*85*85)%85], digits85[v/(85*85)%85], digits85[v/85%85], digits85[v%85])
	}
	line = append(line, '\n')
	e.line, e.n = line, 0
	_, err := e.w.Write(line)
	return err
}

var values85 = sync.OnceValue(func() *[256]uint32 {
	var values [256]uint32
	for i := range uint32(len(digits85)) {
		values[digits85[i]] = i
	}
	return &values
})

// decoder85 leaves wrong digits for the checksums to catch.
type decoder85 struct {
	r    *bufio.Reader
	held [lineBytes]byte
	rest []byte
	done bool
}

func (d *decoder85) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		if len(d.rest) == 0 {
			err = d.next()
		}
		copied := copy(p[n:], d.rest)
		n, d.rest = n+copied, d.rest[copied:]
	}
	return n, err
}

func (d *decoder85) next() error {
	if d.done {
		return io.EOF
	}
	line, err := d.r.ReadSlice('\n')
	if err != nil {
		return errors.New("a literal is cut short")
	}
	if d.done = len(line) == 1; d.done {
		return io.EOF
	}
	size := strings.IndexByte(lineLengths, line[0]) + 1
	if size == 0 || len(line) != (size+3)/4*5+2 {
		return errors.New("a line of a literal has the wrong length")
	}
	values := values85()
	for i := 0; i < size; i += 4 {
		g := line[1+i/4*5:][:5]
		binary.BigEndian.PutUint32(d.held[i:], (((values[g[0]]*85+values[g[1]])*85+values[g[2]])*85+values[g[3]])*85+values[g[4]])
	}
	d.rest = d.held[:size]
	return nil
}
