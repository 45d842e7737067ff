package gitindex

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	signature = "DIRC"
	// longestName bounds what version 4's shared prefixes can expand to.
	longestName = 16 << 10
)

var errDamaged = errors.New("it is cut short or damaged")

// reader takes fields from the front of data. After an overrun it gives zeros.
type reader struct {
	data    string
	overrun bool
}

func (r *reader) take(n int) string {
	if n < 0 || n > len(r.data) {
		r.data, r.overrun = "", true
		return ""
	}
	field := r.data[:n]
	r.data = r.data[n:]
	return field
}

func (r *reader) number(bytes int) (v uint64) {
	for _, b := range []byte(r.take(bytes)) {
		v = v<<8 | uint64(b)
	}
	return v
}

// offset reads git's variable-length number.
func (r *reader) offset() (v int) {
	for v <= longestName {
		b := int(r.number(1))
		if v = v<<7 | b&0x7f; b&0x80 == 0 {
			break
		}
		v++
	}
	return v
}

// Parse reads an index of version 2, 3 or 4. For a split index it asks shared for the file that holds the rest.
func Parse(data string, hashSize int, shared func(name string) (string, error)) (*Index, error) {
	x, link, err := parse(data, hashSize)
	if err != nil || link == "" {
		return x, err
	}
	r := reader{data: link}
	id := r.take(hashSize)
	if strings.Trim(id, "\x00") == "" {
		return x, nil
	}
	if data, err = shared("sharedindex." + hex.EncodeToString([]byte(id))); err != nil {
		return nil, err
	}
	base, _, err := parse(data, hashSize)
	if err != nil {
		return nil, err
	}
	x.Entries, err = unsplit(base.Entries, x.Entries, &r)
	return x, err
}

func parse(data string, hashSize int) (x *Index, link string, err error) {
	r := reader{data: data[:max(len(data)-hashSize, 0)]}
	magic, version, count := r.take(4), r.number(4), r.number(4)
	if magic != signature || count > uint64(len(data)/(4*statWords+hashSize)) {
		return nil, "", errDamaged
	}
	if version < 2 || version > 4 {
		return nil, "", fmt.Errorf("it has version %d, not 2, 3 or 4", version)
	}
	x = &Index{Entries: make([]Entry, count)}
	previous := ""
	for i := range x.Entries {
		if !r.entry(&x.Entries[i], hashSize, version == 4, previous) {
			return nil, "", errDamaged
		}
		previous = x.Entries[i].Name
	}
	var kept strings.Builder
	for r.data != "" {
		start := r.data
		name := r.take(4)
		body := r.take(int(r.number(4)))
		switch {
		case r.overrun:
		case name == "link":
			link = body
		case name == "TREE", name == "sdir":
			kept.WriteString(start[:8+len(body)])
		case name[0] < 'A' || name[0] > 'Z':
			return nil, "", fmt.Errorf("it needs the unknown extension %q", name)
		}
	}
	if r.overrun {
		return nil, "", errDamaged
	}
	x.extensions = kept.String()
	return x, link, nil
}

func (r *reader) entry(e *Entry, hashSize int, compressed bool, previous string) bool {
	start := len(r.data)
	stat := r.take(4 * statWords)
	for i := 0; len(stat) >= 4; i, stat = i+1, stat[4:] {
		e.stat[i] = uint32(stat[0])<<24 | uint32(stat[1])<<16 | uint32(stat[2])<<8 | uint32(stat[3])
	}
	e.OID = r.take(hashSize)
	flags := uint16(r.number(2))
	e.flags = flags &^ (nameMask | extendedFlag)
	if flags&extendedFlag != 0 {
		e.extended = uint16(r.number(2))
	}
	if compressed {
		keep := len(previous) - r.offset()
		if keep < 0 {
			return false
		}
		e.Name = previous[:keep] + r.take(strings.IndexByte(r.data, 0))
		r.take(1)
	} else {
		e.Name = r.take(strings.IndexByte(r.data, 0))
		r.take(8 - (start-len(r.data))%8)
	}
	return !r.overrun && len(e.Name) <= longestName
}

// unsplit lays a split index's own entries over the shared ones. The first of them replace, the rest add.
func unsplit(base, own []Entry, r *reader) ([]Entry, error) {
	deleted, replaced := r.bitmap(len(base)), r.bitmap(len(base))
	entries := make([]Entry, 0, len(base)+len(own))
	for i, e := range base {
		if replaced[i] {
			if len(own) == 0 {
				return nil, errDamaged
			}
			own[0].Name = e.Name
			e, own = own[0], own[1:]
		}
		if !deleted[i] {
			entries = append(entries, e)
		}
	}
	if r.overrun {
		return nil, errDamaged
	}
	order := func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.flags&stageMask, b.flags&stageMask))
	}
	entries = slices.Concat(own, entries) // of two equal entries the first stays
	slices.SortStableFunc(entries, order)
	return slices.CompactFunc(entries, func(a, b Entry) bool { return order(a, b) == 0 }), nil
}

// bitmap reads the first n bits of an EWAH bitmap: runs of equal words, each followed by some literal words.
func (r *reader) bitmap(n int) []bool {
	bits := make([]bool, n)
	if r.data == "" {
		return bits
	}
	r.take(4)
	words := reader{data: r.take(8 * int(r.number(4)))}
	r.take(4)
	for rest := bits; len(rest) > 0 && words.data != ""; {
		marker := words.number(8)
		run := min(64*(marker>>1&0xffffffff), uint64(len(rest)))
		for i := range run {
			rest[i] = marker&1 != 0
		}
		rest = rest[run:]
		for literals := marker >> 33; literals > 0 && words.data != ""; literals-- {
			word, width := words.number(8), min(64, len(rest))
			for i := range width {
				rest[i] = word>>i&1 != 0
			}
			rest = rest[width:]
		}
	}
	return bits
}
