package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/util/dirs"
)

// Size returns about how many bytes the store takes. Walking every run would slow each new one, so it is a running
// total of the bundles that have been sealed and removed since the last Measure.
func (s Store) Size() int64 {
	if size, known := s.readSize(); known {
		return size
	}
	return s.Measure()
}

// Measure walks the store, and starts the running total afresh.
func (s Store) Measure() int64 {
	// A bundle that is not yet sealed will be added when it is.
	size := dirs.Size(s.Dir)
	ids, _ := names(filepath.Join(s.Dir, "live")) // Without the list, a live run counts twice until the next Measure.
	for _, name := range ids {
		if id, isLock := strings.CutSuffix(name, ".lock"); isLock {
			size = max(size-dirs.Size(s.Bundle(id)), 0)
		}
	}
	s.changeSize(func() { s.writeSize(size) })
	return size
}

// addSize changes the running total, if there is one.
func (s Store) addSize(bytes int64) {
	s.changeSize(func() {
		if size, known := s.readSize(); known {
			s.writeSize(max(size+bytes, 0))
		}
	})
}

// changeSize runs change under the total's lock. The total only guides trimming, so a failure leaves it as it was.
func (s Store) changeSize(change func()) {
	lock := flock.New(s.sizeFile())
	if lock.Lock() == nil {
		defer lock.Close()
		change()
	}
}

func (s Store) sizeFile() string { return filepath.Join(s.Dir, "size") }

func (s Store) readSize() (size int64, known bool) {
	data, _ := os.ReadFile(s.sizeFile()) // A missing file holds no number.
	size, err := strconv.ParseInt(string(data), 10, 64)
	return size, err == nil
}

// writeSize writes 19 digits in place, so that a reader never finds the file empty.
func (s Store) writeSize(size int64) {
	file, err := os.OpenFile(s.sizeFile(), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = fmt.Fprintf(file, "%019d", size) // A torn number is measured again.
}
