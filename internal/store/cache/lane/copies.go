package lane

import (
	"encoding/binary"
	"os"

	"github.com/locum/locum/internal/repo/workspace/fsys"
)

// copies says, for the stamp of a file in a lane, which blob it is a copy of.
// Any change to a file gives it another stamp, so an old record is never wrong.
type copies map[fsys.Stamp]blob

// pairSize is the bytes that a stamp and a blob's name take on disk.
const pairSize = 16

func (l *Lane) copiesPath() string { return l.Dir + ".copies" }

func (l *Lane) loadCopies() copies {
	// Without a record, every file is copied again.
	data, _ := os.ReadFile(l.copiesPath())
	known := make(copies, len(data)/pairSize)
	for ; len(data) >= pairSize; data = data[pairSize:] {
		stamp := fsys.Stamp(binary.LittleEndian.Uint64(data))
		known[stamp] = blob(binary.LittleEndian.Uint64(data[pairSize/2:]))
	}
	return known
}

// saveCopies records the lane's files, once the clock has moved on so far that a change would show in their stamps.
func (l *Lane) saveCopies() error {
	if err := fsys.Tick(l.Lock); err != nil {
		return err
	}
	data := make([]byte, 0, len(l.copies)*pairSize)
	for stamp, name := range l.copies {
		data = binary.LittleEndian.AppendUint64(data, uint64(stamp))
		data = binary.LittleEndian.AppendUint64(data, uint64(name))
	}
	return replaceFile(l.copiesPath(), data)
}
