// Package gitindex reads git's index in all its forms, and writes it in the plainest.
package gitindex

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"io"
	"sort"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// NewHash returns the hash that gives object names of the size.
func NewHash(size int) hash.Hash {
	if size == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

// Index is a list of entries sorted by name, then stage.
type Index struct {
	Entries []Entry
	// extensions holds, encoded, those that stay true when stat data changes: the cached trees and the sparse mark.
	extensions string
}

// The words of an entry's stat data.
const (
	ctimeSec = iota
	ctimeNsec
	mtimeSec
	mtimeNsec
	device
	inode
	mode
	uid
	gid
	size
	statWords
)

const (
	nameMask     = 0x0fff
	stageMask    = 0x3000
	extendedFlag = 0x4000
	assumeValid  = 0x8000
	intentToAdd  = 0x2000
	skipWorktree = 0x4000
)

// Entry is one tracked path. In a sparse index it may be a whole folder, whose name ends in a slash.
type Entry struct {
	Name string
	// OID is the object's name in raw bytes.
	OID             string
	stat            [statWords]uint32
	flags, extended uint16
}

// NewEntry returns an entry without stat data.
func NewEntry(name, oid string, gitMode uint32) Entry {
	return Entry{Name: name, OID: oid, stat: [statWords]uint32{mode: gitMode}}
}

// Mode returns the mode as git spells it.
func (e *Entry) Mode() uint32 { return e.stat[mode] }

// Staged reports whether the entry names content: it is neither in conflict nor only announced with "add -N".
func (e *Entry) Staged() bool { return e.flags&stageMask == 0 && e.extended&intentToAdd == 0 }

// Sparse reports whether the path is left out of the work tree on purpose.
func (e *Entry) Sparse() bool { return e.extended&skipWorktree != 0 }

// Hidden reports whether the user has told git to overlook changes to the file.
func (e *Entry) Hidden() bool { return e.Sparse() || e.flags&assumeValid != 0 }

// SetStat makes git take the file with status s as unchanged.
func (e *Entry) SetStat(s *fsys.Stat) {
	e.stat = [statWords]uint32{
		uint32(s.Ctim.Sec), uint32(s.Ctim.Nsec), uint32(s.Mtim.Sec), uint32(s.Mtim.Nsec),
		uint32(s.Dev), uint32(s.Ino), e.stat[mode], s.Uid, s.Gid, uint32(s.Size),
	}
}

// Describes reports whether the entry was made from the file as it is now. written is the index's mtime.
func (e *Entry) Describes(s *fsys.Stat, written int64) bool {
	now := *e
	now.SetStat(s)
	now.stat[device] = e.stat[device]
	return now.stat == e.stat && s.Mtim.Nano() < written
}

// Span is the entries below one folder.
type Span struct {
	index *Index
	// prefix is the length of the folder's path and its slash.
	lo, hi, prefix int
}

// All returns the span of the top folder.
func (x *Index) All() Span { return Span{index: x, hi: len(x.Entries)} }

// Empty reports whether nothing in the folder is tracked.
func (s Span) Empty() bool { return s.lo == s.hi }

// rest returns entry i's name from the folder on. The bound guards against an index that is out of order.
func (s Span) rest(i int) string {
	name := s.index.Entries[i].Name
	return name[min(s.prefix, len(name)):]
}

func (s Span) search(name string) int {
	return s.lo + sort.Search(s.hi-s.lo, func(i int) bool { return s.rest(s.lo+i) >= name })
}

// Find returns the position of the first entry for a path below the folder, or -1. guess is tried first.
func (s Span) Find(name string, guess int) int {
	if s.lo <= guess && guess < s.hi && s.rest(guess) == name {
		return guess
	}
	if i := s.search(name); i < s.hi && s.rest(i) == name {
		return i
	}
	return -1
}

// Below returns the span of a folder below this one.
func (s Span) Below(name string) Span {
	if s.Empty() {
		return s
	}
	s.lo = s.search(name + "/")
	s.hi = s.search(name + "0") // the byte after the slash
	s.prefix += len(name) + 1
	return s
}

// LeftOut reports whether git overlooks it when the path is missing.
func (x *Index) LeftOut(path string) bool {
	i := x.All().search(path)
	if i < len(x.Entries) && x.Entries[i].Name == path {
		return x.Entries[i].Hidden()
	}
	return i > 0 && strings.HasSuffix(x.Entries[i-1].Name, "/") && strings.HasPrefix(path, x.Entries[i-1].Name)
}

// Encode writes the index whole, as version 2, or 3 where an entry needs it.
func (x *Index) Encode(w io.Writer, hashSize int) error {
	sum := NewHash(hashSize)
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 128<<10) // keeps its first error for Flush
	be := binary.BigEndian
	version := uint32(2)
	for i := range x.Entries {
		if x.Entries[i].extended != 0 {
			version = 3
		}
	}
	b := be.AppendUint32(be.AppendUint32([]byte(signature), version), uint32(len(x.Entries)))
	_, _ = out.Write(b)
	for i := range x.Entries {
		e := &x.Entries[i]
		b = b[:0]
		for _, word := range e.stat {
			b = be.AppendUint32(b, word)
		}
		b = append(b, e.OID...)
		if flags := e.flags | uint16(min(len(e.Name), nameMask)); e.extended == 0 {
			b = be.AppendUint16(b, flags)
		} else {
			b = be.AppendUint16(be.AppendUint16(b, flags|extendedFlag), e.extended)
		}
		b = append(b, e.Name...)
		b = append(b, "\x00\x00\x00\x00\x00\x00\x00\x00"[len(b)%8:]...)
		_, _ = out.Write(b)
	}
	_, _ = out.WriteString(x.extensions)
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}
