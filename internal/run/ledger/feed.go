package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/locum/locum/internal/record"
)

// A feed looks at the store more often while a run is going.
const (
	busyInterval = 50 * time.Millisecond
	idleInterval = 250 * time.Millisecond
)

// Feed gives a listing again whenever it has changed. Between changes it reads only sizes and times.
// Its calls must not overlap.
type Feed struct {
	ledger  *Ledger
	options ListOptions

	listing Listing
	// The marks are what the store and the live runs looked like before the listing was read.
	storeMark string
	liveMark  string
}

// Feed returns a feed of the runs that List would return.
func (l *Ledger) Feed(o ListOptions) *Feed { return &Feed{ledger: l, options: o} }

// Next returns the first listing at once, and each later one when something has changed or ctx has ended.
// While a run is going, one comes at least every second. A listing is never changed after it is returned.
func (f *Feed) Next(ctx context.Context) (Listing, error) {
	for {
		storeMark := f.markStore()
		liveMark := f.markLive()
		switch {
		case storeMark != f.storeMark:
			return f.readAll(ctx, storeMark)
		case liveMark != f.liveMark:
			f.liveMark = liveMark
			return f.readLive(ctx), nil
		}
		interval := idleInterval
		if liveMark != "" {
			interval = busyInterval
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return f.listing, ctx.Err()
		}
	}
}

// markStore changes when a run comes or goes, and when a listed project's log of applies grows.
func (f *Feed) markStore() string {
	var applies int64
	seen := map[string]bool{}
	for i := range f.listing.Runs {
		if root := f.listing.Runs[i].Project; !seen[root] {
			seen[root] = true
			applies += f.ledger.Store.AppliesSize(root)
		}
	}
	// A file's time is coarse, so a second change could leave it as it is. The mark changes again once that cannot be.
	changed := f.ledger.Store.RunsChanged()
	settled := time.Since(changed) > 50*time.Millisecond
	return fmt.Sprintln(changed.UnixNano(), settled, applies)
}

// markLive changes with each event of a live run, with its end, and with each second. It is empty if none is going.
func (f *Feed) markLive() string {
	mark := ""
	for i := range f.listing.Runs {
		if r := &f.listing.Runs[i]; r.Status.Live() {
			// Reading the run reports whatever fails here.
			alive, _ := f.ledger.Store.Alive(r.ID)
			mark += fmt.Sprintln(alive, f.ledger.Store.EventsSize(r.ID), time.Now().Unix())
		}
	}
	return mark
}

func (f *Feed) readAll(ctx context.Context, mark string) (Listing, error) {
	f.storeMark = mark
	listing, err := f.ledger.List(ctx, f.options)
	if err == nil {
		f.listing = listing
	}
	return f.listing, err
}

func (f *Feed) readLive(ctx context.Context) Listing {
	f.listing.Runs = slices.Clone(f.listing.Runs)
	for i, old := range f.listing.Runs {
		if !old.Status.Live() {
			continue
		}
		r, err := f.ledger.Load(ctx, old.ID)
		if err != nil {
			// The next listing is read whole, and so drops the run or names its damage.
			f.storeMark = ""
			continue
		}
		f.listing.Runs[i] = r.Whole()
	}
	return f.listing
}

// EventsFrom calls each for a run's events from an offset on, and returns the offset after them. The first is at 0.
func (l *Ledger) EventsFrom(id string, offset int64, each record.Watcher) (int64, error) {
	return l.Store.ReadEvents(id, offset, each)
}

// LastEvents returns a run's newest events, and reads no more of a long log than those.
func (l *Ledger) LastEvents(id string) []record.Event { return l.Store.LastEvents(id) }
