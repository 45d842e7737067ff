package patch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Hunk is one stretch of changed lines in a file, with its context, as the patch's diff shows it.
type Hunk struct {
	// Header is its "@@" line, without the line end. It names the hunk in a record.Pick.
	Header string
	// Lines are the diff's, each with its mark and its line end.
	Lines []string
}

// Hunks returns the hunks of the file at path. It returns none for a change that can only be taken whole:
// one that adds or deletes a file, or changes a symlink, a binary file or only a mode.
func (p *Patch) Hunks(path string) ([]Hunk, error) {
	c, found := p.Find(path)
	if !found {
		return nil, fmt.Errorf("the patch does not change %s", text.Name(path))
	}
	if !c.Old.isFile() || !c.New.isFile() || c.onlyMode() {
		return nil, nil
	}
	before, err := p.readSide(c.Old)
	if err != nil {
		return nil, err
	}
	after, err := p.readSide(c.New)
	if err != nil || before.binary || after.binary {
		return nil, err
	}
	var hunks []Hunk
	for line := range strings.Lines(string(findHunks(before.text, after.text))) {
		if strings.HasPrefix(line, "@") {
			hunks = append(hunks, Hunk{Header: strings.TrimSuffix(line, "\n")})
			continue
		}
		last := &hunks[len(hunks)-1]
		last.Lines = append(last.Lines, line)
	}
	return hunks, nil
}

// Part stores in dir the patch that makes only the picked changes. A file changes its mode only if all its hunks are picked.
func (p *Patch) Part(ctx context.Context, dir string, picks []record.Pick) (*Patch, error) {
	b, err := NewBuilder(dir)
	if err != nil {
		return nil, fmt.Errorf("store a part of the patch: %w", err)
	}
	var changes []Change
	picked := joinPicks(picks)
	for _, pick := range picked {
		if p.onlyMoves(pick.Path) {
			continue
		}
		c, err := p.pick(b, pick)
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	for _, pin := range p.Pins {
		_, named := picked[pin.Path]
		if named || (!p.onlyMoves(pin.Path) && p.takesAllUnder(pin.Path, changes)) {
			b.Pins = append(b.Pins, pin)
		}
	}
	return b.Finish(ctx, changes)
}

// onlyMoves reports whether path is a submodule that moves with no change to its files. It is picked by its own name.
func (p *Patch) onlyMoves(path string) bool {
	moves := slices.ContainsFunc(p.Pins, func(pin record.Pin) bool { return pin.Path == path })
	return moves && len(p.within(path).Changes) == 0
}

// takesAllUnder reports whether the changes hold all that p does in a folder. Only then does a submodule there move.
func (p *Patch) takesAllUnder(dir string, changes []Change) bool {
	return !slices.ContainsFunc(p.Changes, func(c Change) bool {
		return strings.HasPrefix(c.Path, dir+"/") && !slices.ContainsFunc(changes, c.Equal)
	})
}

// CoveredBy reports whether the picks together leave nothing of the patch out.
func (p *Patch) CoveredBy(picks []record.Pick) (bool, error) {
	picked := joinPicks(picks)
	for _, pin := range p.Pins {
		if _, named := picked[pin.Path]; !named && p.onlyMoves(pin.Path) {
			return false, nil
		}
	}
	for _, c := range p.Changes {
		pick, found := picked[c.Path]
		if !found {
			return false, nil
		}
		if len(pick.Hunks) == 0 {
			continue
		}
		if c.Old.isFile() && c.New.isFile() && c.Old.Mode != c.New.Mode {
			// Hunks that were picked at different times have not brought the change of mode.
			return false, nil
		}
		hunks, err := p.Hunks(c.Path)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(hunks, func(h Hunk) bool { return !slices.Contains(pick.Hunks, h.Header) }) {
			return false, nil
		}
	}
	return true, nil
}

// joinPicks returns one pick for each path. A pick of a whole file takes in any of its hunks.
func joinPicks(picks []record.Pick) map[string]record.Pick {
	joined := map[string]record.Pick{}
	for _, pick := range picks {
		earlier, seen := joined[pick.Path]
		if seen && (len(earlier.Hunks) == 0 || len(pick.Hunks) == 0) {
			pick.Hunks = nil
		} else {
			pick.Hunks = slices.Concat(earlier.Hunks, pick.Hunks)
		}
		joined[pick.Path] = pick
	}
	return joined
}

// pick returns the picked change, and gives the builder its images.
func (p *Patch) pick(b *Builder, pick record.Pick) (Change, error) {
	c, found := p.Find(pick.Path)
	if !found {
		return c, fmt.Errorf("the patch does not change %s", text.Name(pick.Path))
	}
	for _, img := range []*Image{c.Old, c.New} {
		if err := b.share(p, img, func() (io.ReadCloser, error) { return p.Open(img) }); err != nil {
			return c, err
		}
	}
	if len(pick.Hunks) == 0 {
		return c, nil
	}

	all, err := p.Hunks(c.Path)
	if err != nil {
		return c, err
	}
	for _, header := range pick.Hunks {
		if !slices.ContainsFunc(all, func(h Hunk) bool { return h.Header == header }) {
			return c, fmt.Errorf("the patch has no hunk %q in %s", header, text.Name(c.Path))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(h Hunk) bool { return !slices.Contains(pick.Hunks, h.Header) })
	if len(chosen) == len(all) {
		return c, nil
	}
	before, err := p.Content(c.Old)
	if err != nil {
		return c, err
	}
	after, err := withHunks(before, chosen)
	if err != nil {
		return c, fmt.Errorf("%s: %w", text.Name(c.Path), err)
	}
	c.New, err = b.Store(c.Old.Mode, bytes.NewReader(after))
	return c, err
}

// withHunks returns a text as some of its own hunks, in order, leave it.
func withHunks(before []byte, hunks []Hunk) ([]byte, error) {
	old := slices.Collect(bytes.Lines(before))
	var after []byte
	next := 0
	for _, h := range hunks {
		var start, count, newStart, newCount int
		if _, err := fmt.Sscanf(h.Header+"\n", hunkHeader, &start, &count, &newStart, &newCount); err != nil {
			return nil, fmt.Errorf("read the hunk %q: %w", h.Header, err)
		}
		// A hunk without old lines names the line before it, and any other its own first line.
		if count > 0 {
			start--
		}
		after = append(after, bytes.Join(old[next:start], nil)...)
		after = append(after, h.result()...)
		next = start + count
	}
	return append(after, bytes.Join(old[next:], nil)...), nil
}

// result is the text that the hunk puts in the place of its old lines.
func (h Hunk) result() []byte {
	var result []byte
	for i, line := range h.Lines {
		if line[0] != ' ' && line[0] != '+' {
			continue
		}
		lacksLineEnd := i+1 < len(h.Lines) && h.Lines[i+1][0] == '\\'
		if lacksLineEnd {
			line = strings.TrimSuffix(line, "\n")
		}
		result = append(result, line[1:]...)
	}
	return result
}
