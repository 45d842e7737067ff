package patch

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Prove checks that the images are whole and that the diff text turns the old ones into the new.
func (p *Patch) Prove(ctx context.Context) error {
	file, err := os.Open(p.DiffFile())
	if err != nil {
		return fmt.Errorf("prove the patch: %w", err)
	}
	defer file.Close()
	return p.proveText(ctx, file)
}

func (p *Patch) proveText(ctx context.Context, diff io.Reader) error {
	r := bufio.NewReaderSize(diff, 64<<10)
	for _, c := range p.Changes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, section := range c.sections() {
			if err := p.proveSection(r, section); err != nil {
				return fmt.Errorf("the diff does not rebuild %q: %w", c.Path, err)
			}
		}
	}
	if _, err := r.ReadByte(); !errors.Is(err, io.EOF) {
		return errors.New("the diff holds more than the patch's changes")
	}
	return nil
}

func (p *Patch) proveSection(r *bufio.Reader, c Change) error {
	if !skip(r, c.header()) {
		return errors.New("its header is wrong")
	}
	if err := p.copyImage(io.Discard, c.New); err != nil || c.onlyMode() {
		return err
	}
	if line, _ := r.ReadString('\n'); !strings.HasPrefix(line, "index ") {
		return errors.New("its index line is missing")
	}
	if skip(r, binaryMark) {
		if err := rebuilds(c.New, func(w io.Writer) error { return readLiteral(w, r) }); err != nil {
			return err
		}
		if startsWith(r, "literal ") {
			if err := rebuilds(c.Old, func(w io.Writer) error { return readLiteral(w, r) }); err != nil {
				return err
			}
		}
		return p.copyImage(io.Discard, c.Old)
	}
	old, err := p.Content(c.Old)
	if err != nil {
		return err
	}
	if c.Old.size()+c.New.size() > 0 && !skip(r, c.labels()) {
		return errors.New("its file names are wrong")
	}
	return rebuilds(c.New, func(w io.Writer) error { return applyHunks(w, old, r) })
}

// rebuilds checks that produce writes the content of img, or nothing when img is nil.
func rebuilds(img *Image, produce func(io.Writer) error) error {
	sum := sha256.New()
	want := hexSum(sum)
	if img != nil {
		want = img.Hash
	}
	if err := produce(sum); err != nil {
		return err
	}
	if hexSum(sum) != want {
		return errors.New("the result is different")
	}
	return nil
}

// applyHunks writes old, changed by the hunks at the start of r. Every position and count must be exact.
func applyHunks(w io.Writer, old []byte, r *bufio.Reader) error {
	var oldLine, newLine int // lines done on each side
	for startsWith(r, "@@ ") {
		var oldStart, oldCount, newStart, newCount int
		if _, err := fmt.Fscanf(r, hunkHeader, &oldStart, &oldCount, &newStart, &newCount); err != nil {
			return fmt.Errorf("want a hunk's header: %w", err)
		}
		// An empty range names the line before it.
		oldStart, newStart = oldStart-min(oldCount, 1), newStart-min(newCount, 1)
		kept := 0
		for ; oldLine < oldStart; oldLine, newLine = oldLine+1, newLine+1 {
			end := bytes.IndexByte(old[kept:], '\n') + 1
			if end == 0 {
				break
			}
			kept += end
		}
		if _, err := w.Write(old[:kept]); err != nil {
			return err
		}
		old = old[kept:]
		if oldLine != oldStart || newLine != newStart {
			return errors.New("a hunk is out of place")
		}
		for oldLine < oldStart+oldCount || newLine < newStart+newCount {
			kind, line, err := hunkLine(r)
			if err != nil {
				return err
			}
			if kind != '+' {
				var matches bool
				if old, matches = bytes.CutPrefix(old, line); !matches {
					return fmt.Errorf("line %d does not match", oldLine+1)
				}
				oldLine++
			}
			if kind != '-' {
				fmt.Fprintf(w, "%s", line)
				newLine++
			}
		}
		if oldLine != oldStart+oldCount || newLine != newStart+newCount {
			return errors.New("a hunk has the wrong length")
		}
	}
	_, err := w.Write(old)
	return err
}

func hunkLine(r *bufio.Reader) (kind byte, line []byte, err error) {
	line, err = r.ReadBytes('\n')
	if err != nil || strings.IndexByte(" +-", line[0]) < 0 {
		return 0, nil, errors.New("a hunk is cut short")
	}
	if skip(r, "\\ No newline at end of file\n") {
		line = line[:len(line)-1]
	}
	return line[0], line[1:], nil
}

func startsWith(r *bufio.Reader, prefix string) bool {
	next, _ := r.Peek(len(prefix))
	return string(next) == prefix
}

// skip consumes prefix if r starts with it.
func skip(r *bufio.Reader, prefix string) bool {
	if !startsWith(r, prefix) {
		return false
	}
	_, err := r.Discard(len(prefix))
	return err == nil
}
