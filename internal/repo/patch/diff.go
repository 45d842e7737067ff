package patch

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // Git names blobs by SHA-1.
	"fmt"
	"io"
	"strings"
)

// A file past either limit is written to the diff as binary, which streams. Lines are compared in memory.
const (
	maxTextBytes = 8 << 20
	maxTextLines = 250_000
)

const binaryMark = "GIT binary patch\n"

// sections returns c as the diff spells it. Git has no word for a file that becomes a symlink: it is deleted, then added.
func (c Change) sections() []Change {
	if c.Old != nil && c.New != nil && c.Old.isLink() != c.New.isLink() {
		return []Change{{Path: c.Path, Old: c.Old}, {Path: c.Path, New: c.New}}
	}
	return []Change{c}
}

// onlyMode reports whether the content stays as it is.
func (c Change) onlyMode() bool { return c.Old != nil && c.New != nil && c.Old.Hash == c.New.Hash }

// header is the lines that name a section's file and modes.
func (c Change) header() string {
	first := fmt.Sprintf("diff --git %s %s\n", quote("a/"+c.Path), quote("b/"+c.Path))
	switch {
	case c.Old == nil:
		return fmt.Sprintf("%snew file mode %o\n", first, c.New.Mode)
	case c.New == nil:
		return fmt.Sprintf("%sdeleted file mode %o\n", first, c.Old.Mode)
	case c.Old.Mode != c.New.Mode:
		return fmt.Sprintf("%sold mode %o\nnew mode %o\n", first, c.Old.Mode, c.New.Mode)
	}
	return first
}

// labels is the two lines that precede a section's hunks.
func (c Change) labels() string {
	label := func(prefix string, img *Image) string {
		switch {
		case img == nil:
			return "/dev/null"
		case strings.Contains(c.Path, " "):
			return quote(prefix+c.Path) + "\t"
		}
		return quote(prefix + c.Path)
	}
	return fmt.Sprintf("--- %s\n+++ %s\n", label("a/", c.Old), label("b/", c.New))
}

// quote spells a name as git does by default.
func quote(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); {
		case i >= 0:
			b.WriteString(`\` + `abtnvfr"\`[i:i+1])
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}

// writeDiff writes the patch in git's format, and counts its lines.
func (p *Patch) writeDiff(ctx context.Context, out io.Writer) error {
	w := bufio.NewWriterSize(out, 64<<10) // It keeps its first error for Flush.
	for _, c := range p.Changes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var n lineCount
		for _, section := range c.sections() {
			if err := p.writeSection(w, section, &n); err != nil {
				return err
			}
		}
		p.lines[c.Path] = n
	}
	return w.Flush()
}

func (p *Patch) writeSection(w io.Writer, c Change, n *lineCount) error {
	fmt.Fprint(w, c.header())
	if c.onlyMode() {
		return nil
	}
	before, err := p.readSide(c.Old)
	if err != nil {
		return err
	}
	after, err := p.readSide(c.New)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "index %s..%s", before.id, after.id)
	if c.Old != nil && c.New != nil && c.Old.Mode == c.New.Mode {
		fmt.Fprintf(w, " %o", c.New.Mode)
	}
	fmt.Fprintln(w)
	if before.binary || after.binary {
		n.Binary = true
		fmt.Fprint(w, binaryMark)
		if err := p.writeLiteral(w, c.New); err != nil || c.Old.size() > maxTextBytes {
			return err // The reverse literal is optional, and the images hold a large one already.
		}
		return p.writeLiteral(w, c.Old)
	}
	n.LineEnds = flippedLineEnds(before.text, after.text)
	hunks := findHunks(before.text, after.text)
	if len(hunks) == 0 {
		return nil
	}
	n.Added += bytes.Count(hunks, []byte("\n+"))
	n.Removed += bytes.Count(hunks, []byte("\n-"))
	_, err = fmt.Fprintf(w, "%s%s", c.labels(), hunks)
	return err
}

// side is what a section needs of one image.
type side struct {
	id     string // git's name for the blob, which git apply demands of a binary file
	text   []byte
	binary bool
}

func (p *Patch) readSide(img *Image) (side, error) {
	if img == nil {
		return side{id: strings.Repeat("0", 2*sha1.Size)}, nil
	}
	sum := sha1.New() //nolint:gosec // As above.
	fmt.Fprintf(sum, "blob %d\x00", img.Size)
	if img.Size > maxTextBytes {
		err := p.copyImage(sum, img)
		return side{id: hexSum(sum), binary: true}, err
	}
	content, err := p.Content(img)
	sum.Write(content)
	return side{id: hexSum(sum), text: content, binary: isBinary(content) || bytes.Count(content, []byte("\n")) > maxTextLines}, err
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }
